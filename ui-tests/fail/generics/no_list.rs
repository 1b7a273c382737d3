use udf_runtime::prelude::*;

#[udf]
fn same<T: Number>(x: T) -> T {
    x
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(for T in [i32, bool])]
fn same<T: Number>(x: T) -> T {
    x
}

fn main() {}

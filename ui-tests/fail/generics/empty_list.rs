use udf_runtime::prelude::*;

#[udf(for T in [])]
fn same<T: Number>(x: T) -> T {
    x
}

fn main() {}

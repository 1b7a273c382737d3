use udf_runtime::prelude::*;

#[udf(for T in [i32, i64], overload(double) => Same)]
fn same<T: Number>(x: T) -> T {
    x
}

fn main() {}

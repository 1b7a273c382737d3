use udf_runtime::prelude::*;

#[udf]
fn plus<const N: i64>(x: i64) -> i64 {
    x + N
}

fn main() {}

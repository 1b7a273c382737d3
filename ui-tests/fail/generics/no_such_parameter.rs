use udf_runtime::prelude::*;

#[udf(for T in [i32, i64])]
fn same(x: i64) -> i64 {
    x
}

fn main() {}

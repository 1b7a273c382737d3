use udf_runtime::prelude::*;

#[udf]
fn scaled(#[udf(default = 2)] by: i64, x: i64) -> i64 {
    x * by
}

fn main() {}

use udf_runtime::prelude::*;

#[udf]
fn scaled(x: i64, #[udf(default = "two")] by: i64) -> i64 {
    x * by
}

fn main() {}

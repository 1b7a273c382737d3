use udf_runtime::prelude::*;

#[udf]
fn scaled(x: i64, #[udf(default = None)] by: i64) -> i64 {
    x * by
}

fn main() {}

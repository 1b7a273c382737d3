use udf_runtime::prelude::*;

#[udf]
fn scaled(x: u8, #[udf(default = 300)] by: u8) -> u8 {
    x * by
}

fn main() {}

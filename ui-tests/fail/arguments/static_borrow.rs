use udf_runtime::prelude::*;

#[udf]
fn length(text: &'static str) -> i64 {
    text.len() as i64
}

fn main() {}

use udf_runtime::prelude::*;

#[udf]
fn length(text: &str) -> u128 {
    text.len() as u128
}

fn main() {}

use udf_runtime::prelude::*;

#[udf]
fn length(text: &str) -> usize {
    text.len()
}

fn main() {}

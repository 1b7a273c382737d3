use udf_runtime::prelude::*;

#[udf]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

fn main() {}

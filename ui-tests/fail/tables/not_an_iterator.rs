use udf_runtime::prelude::*;

#[udf(table)]
fn words(text: &str) -> &str {
    text
}

fn main() {}

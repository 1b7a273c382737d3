use udf_runtime::prelude::*;

#[udf(table)]
fn lengths(text: &str) -> impl Iterator<Item = u128> {
    text.split_whitespace().map(|word| word.len() as u128)
}

fn main() {}

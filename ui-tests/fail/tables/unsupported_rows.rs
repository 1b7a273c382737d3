use udf_runtime::prelude::*;

#[udf(table)]
fn lengths(text: &str) -> impl Iterator<Item = usize> {
    text.split_whitespace().map(str::len)
}

fn main() {}

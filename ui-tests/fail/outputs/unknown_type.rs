use udf_runtime::prelude::*;

#[udf(output = "word:charray")]
fn same(word: &str) -> &str {
    word
}

fn main() {}

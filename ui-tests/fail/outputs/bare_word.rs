use udf_runtime::prelude::*;

#[udf(output = "json")]
fn quoted(word: &str) -> String {
    format!("{word:?}")
}

fn main() {}

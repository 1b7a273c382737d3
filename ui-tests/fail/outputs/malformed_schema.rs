use udf_runtime::prelude::*;

#[udf(output = "t:(word:chararray,num:long")]
fn counted(word: &str) -> (&str, i64) {
    (word, 1)
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(overload(chararray) => sizes::Text)]
fn size(text: &str) -> i64 {
    text.len() as i64
}

fn main() {}

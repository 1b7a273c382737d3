use udf_runtime::prelude::*;

#[udf(unlisted, overload(chararray) => TextSize)]
async fn size(text: &str) -> i64 {
    text.len() as i64
}

#[udf(overload(chararray) => TextSize)]
struct Length;

fn main() {}

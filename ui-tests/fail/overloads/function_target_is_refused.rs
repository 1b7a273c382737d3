use udf_runtime::prelude::*;

#[udf(unlisted, overload(chararray) => TextSize)]
unsafe fn size(text: &str) -> i64 {
    text.len() as i64
}

#[udf(overload(chararray) => TextSize)]
struct Length;

fn main() {}

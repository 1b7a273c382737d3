use udf_runtime::prelude::*;

#[udf(overload(chararray) => TextSize)]
fn size(text: &str) -> i64 {
    text.len() as i64
}

#[udf(output = "length:long", overload(chararray) => TextSize)]
struct Length;

fn main() {}

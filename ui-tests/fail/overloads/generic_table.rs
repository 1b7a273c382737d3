use udf_runtime::prelude::*;

#[udf(overload(chararray) => TextSize)]
fn size(text: &str) -> i64 {
    text.len() as i64
}

#[udf(overload(chararray) => TextSize)]
struct Length<T>(T);

fn main() {}

use udf_runtime::prelude::*;

#[udf(overload(chararray) => TextSize, overload(string) => TextSize)]
fn size(text: &str) -> i64 {
    text.len() as i64
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(overload(chararray) => TextSize)]
fn size(text: &str) -> i64 {
    text.len() as i64
}

#[udf(table, overload(bytearray) => Bytes)]
fn bytes(all: &[u8]) -> impl Iterator<Item = i32> {
    all.iter().map(|byte| i32::from(*byte))
}

#[udf(overload(chararray) => TextSize, overload(bytearray) => Bytes)]
struct Length;

fn main() {}

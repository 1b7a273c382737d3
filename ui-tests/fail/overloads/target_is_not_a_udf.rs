use udf_runtime::prelude::*;

struct TextSize;

#[udf(overload(chararray) => TextSize)]
struct Size;

fn main() {}

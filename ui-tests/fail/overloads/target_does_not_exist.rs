use udf_runtime::prelude::*;

#[udf(overload(chararray) => TextSize)]
struct Size;

fn main() {}

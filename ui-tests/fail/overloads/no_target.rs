use udf_runtime::prelude::*;

#[udf(overload(chararray))]
struct Size;

fn main() {}

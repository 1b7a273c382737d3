use udf_runtime::prelude::*;

#[udf(overload => TextSize)]
struct Size;

fn main() {}

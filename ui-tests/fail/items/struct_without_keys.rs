use udf_runtime::prelude::*;

#[udf]
struct Twice;

fn main() {}

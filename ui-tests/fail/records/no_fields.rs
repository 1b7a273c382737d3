use udf_runtime::prelude::*;

#[derive(Record)]
struct Nothing;

fn main() {}

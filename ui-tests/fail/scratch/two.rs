use udf_runtime::Scratch;
use udf_runtime::prelude::*;

#[udf]
fn same(x: i64, _a: &mut Scratch<String>, _b: &mut Scratch<String>) -> i64 {
    x
}

fn main() {}

use udf_runtime::Scratch;
use udf_runtime::prelude::*;

#[udf]
fn same(x: i64, _kept: &Scratch<String>) -> i64 {
    x
}

fn main() {}

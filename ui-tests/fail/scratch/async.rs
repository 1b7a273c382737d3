use udf_runtime::Scratch;
use udf_runtime::prelude::*;

#[udf]
async fn same(x: i64, _kept: &mut Scratch<String>) -> i64 {
    x
}

fn main() {}

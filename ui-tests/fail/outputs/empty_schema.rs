use udf_runtime::prelude::*;

#[udf(output = "")]
fn same(x: i64) -> i64 {
    x
}

fn main() {}

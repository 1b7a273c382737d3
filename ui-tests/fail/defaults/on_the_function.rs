use udf_runtime::prelude::*;

#[udf(default = 2)]
fn same(x: i64) -> i64 {
    x
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(check(ordered))]
fn same(x: i64) -> i64 {
    x
}

fn main() {}

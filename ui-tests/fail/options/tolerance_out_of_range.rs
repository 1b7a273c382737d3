use udf_runtime::prelude::*;

#[udf(check(tolerance = 1.5))]
fn same(x: i64) -> i64 {
    x
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(batch = 10)]
fn same(x: i64) -> Vec<i64> {
    vec![x]
}

fn main() {}

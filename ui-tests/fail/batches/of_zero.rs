use udf_runtime::prelude::*;

#[udf(batch = 0)]
fn same(x: &[i64]) -> Vec<i64> {
    x.to_vec()
}

fn main() {}

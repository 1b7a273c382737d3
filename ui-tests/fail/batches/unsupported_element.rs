use udf_runtime::prelude::*;

#[udf(batch = 10)]
fn same(x: &[std::fs::File]) -> Vec<i64> {
    vec![0; x.len()]
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(batch = 10)]
fn total(x: &[i64]) -> i64 {
    x.iter().sum()
}

fn main() {}

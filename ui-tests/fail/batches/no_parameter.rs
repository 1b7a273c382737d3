use udf_runtime::prelude::*;

#[udf(batch = 10)]
fn ones() -> Vec<i64> {
    vec![1]
}

fn main() {}

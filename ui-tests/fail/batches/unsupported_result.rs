use udf_runtime::prelude::*;

#[udf(batch = 10)]
fn files(_x: &[i64]) -> Vec<std::fs::File> {
    Vec::new()
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(concurrency = 4)]
async fn same(x: i64) -> i64 {
    x
}

fn main() {}

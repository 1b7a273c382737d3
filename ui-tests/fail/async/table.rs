use udf_runtime::prelude::*;

#[udf(table)]
async fn once(x: i64) -> Vec<i64> {
    vec![x]
}

fn main() {}

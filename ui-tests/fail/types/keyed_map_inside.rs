use udf_runtime::prelude::*;

#[udf]
fn maps(n: i64) -> Vec<std::collections::HashMap<i64, i64>> {
    vec![[(n, n)].into()]
}

fn main() {}

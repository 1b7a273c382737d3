use udf_runtime::prelude::*;

#[udf]
fn same(#[udf(optional)] x: i64) -> i64 {
    x
}

fn main() {}

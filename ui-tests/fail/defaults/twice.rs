use udf_runtime::prelude::*;

#[udf]
fn same(#[udf(default = 1)] #[udf(default = 2)] x: i64) -> i64 {
    x
}

fn main() {}

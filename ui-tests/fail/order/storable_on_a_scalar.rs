use udf_runtime::prelude::*;

#[udf(storable)]
fn same(x: i64) -> i64 {
    x
}

fn main() {}

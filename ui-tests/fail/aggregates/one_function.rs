use udf_runtime::prelude::*;

#[udf(aggregate)]
fn total(xs: Bag<i64>) -> i64 {
    xs.iter().sum()
}

fn main() {}

use udf_runtime::prelude::*;

#[udf]
fn total(#[udf(default = 0)] all: Rest<i64>) -> i64 {
    all.iter().sum()
}

fn main() {}

use udf_runtime::prelude::*;

#[udf(output = long)]
fn same(x: i64) -> i64 {
    x
}

fn main() {}

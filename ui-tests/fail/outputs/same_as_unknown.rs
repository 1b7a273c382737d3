use udf_runtime::prelude::*;

#[udf(output = same_as(amont))]
fn same(amount: Decimal) -> Decimal {
    amount
}

fn main() {}

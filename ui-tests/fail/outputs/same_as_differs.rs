use udf_runtime::prelude::*;

#[udf(output = same_as(amount))]
fn approximate(amount: Decimal) -> f64 {
    amount.to_f64()
}

fn main() {}

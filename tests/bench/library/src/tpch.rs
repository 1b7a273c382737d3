//! The arithmetic and the sums of TPC-H's first query, on decimals and on doubles.

use udf_runtime::prelude::*;

#[udf(namespace = "race", name = "discounted")]
fn discounted_double(price: f64, discount: f64) -> f64 {
    price * (1.0 - discount)
}

#[udf(namespace = "race", name = "taxed")]
fn taxed_double(price: f64, tax: f64) -> f64 {
    price * (1.0 + tax)
}

#[udf(namespace = "race", name = "discounted", output = "bigdecimal(18,4)")]
fn discounted_decimal(price: Decimal, discount: Decimal) -> Result<Decimal, Overflow> {
    price.try_mul(Decimal::from(1).try_sub(discount)?)
}

#[udf(namespace = "race", name = "taxed", output = "bigdecimal(18,6)")]
fn taxed_decimal(price: Decimal, tax: Decimal) -> Result<Decimal, Overflow> {
    price.try_mul(Decimal::from(1).try_add(tax)?)
}

struct DoubleTotal;

#[udf(aggregate, namespace = "race", name = "total")]
impl DoubleTotal {
    fn update(sum: &mut f64, x: f64) {
        *sum += x;
    }

    fn merge(sum: &mut f64, other: &f64) {
        *sum += other;
    }

    fn finish(sum: &f64) -> f64 {
        *sum
    }
}

struct DecimalTotal;

#[udf(aggregate, namespace = "race", name = "total")]
impl DecimalTotal {
    fn update(sum: &mut Decimal, x: Decimal) -> Result<(), Overflow> {
        sum.try_add(x).map(|total| *sum = total)
    }

    fn merge(sum: &mut Decimal, other: &Decimal) -> Result<(), Overflow> {
        Self::update(sum, *other)
    }

    fn finish(sum: &Decimal) -> Decimal {
        *sum
    }
}

struct DecimalMean;

#[udf(aggregate, namespace = "race", name = "mean")]
impl DecimalMean {
    fn update((sum, rows): &mut (Decimal, i64), x: Decimal) -> Result<(), Overflow> {
        *rows += 1;
        DecimalTotal::update(sum, x)
    }

    fn merge((sum, rows): &mut (Decimal, i64), other: &(Decimal, i64)) -> Result<(), Overflow> {
        *rows += other.1;
        DecimalTotal::update(sum, other.0)
    }

    fn finish(&(sum, rows): &(Decimal, i64)) -> Option<f64> {
        (rows > 0).then(|| sum.to_f64() / rows as f64)
    }
}

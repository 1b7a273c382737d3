//! `volatile` functions whose binding and whose result's fields show how often Polars runs them.

use std::fs;
use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;

struct NumberedFromFile(AtomicI64);

/// Numbers the rows, from the number that a file held when the call was bound.
#[udf(volatile)]
impl NumberedFromFile {
    fn new(path: &str) -> Result<Self> {
        Ok(Self(fs::read_to_string(path)?.parse::<i64>()?.into()))
    }

    fn eval(&self, _row: Option<i64>) -> i64 {
        self.0.fetch_add(1, Ordering::Relaxed)
    }
}

struct ScaledByFile(DecimalType);

/// Zero, at as many decimal places as a file says.
#[udf(volatile)]
impl ScaledByFile {
    fn new(path: &str) -> Result<Self> {
        Ok(Self(DecimalType::new(9, fs::read_to_string(path)?.parse()?).ok_or("too many decimal places")?))
    }

    fn output(&self) -> DecimalType {
        self.0
    }

    fn eval(&self) -> Decimal {
        Decimal::default()
    }
}

/// A new number for each call, in both fields.
#[udf(volatile, output = "(left:long,right:long)")]
fn twin_fields() -> (i64, i64) {
    static CALLS: AtomicI64 = AtomicI64::new(0);
    let number = CALLS.fetch_add(1, Ordering::Relaxed);
    (number, number)
}

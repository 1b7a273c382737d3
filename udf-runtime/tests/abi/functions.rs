//! Something of each kind that has to survive the ABI.

use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;

// Twice, as when two exported crates are linked together.
udf_runtime::export!();
udf_runtime::export!();

/// Divides.
///
/// It panics on zero.
#[udf]
fn divide(a: i64, b: i64) -> i64 {
    a / b
}

#[udf]
fn parse(text: &str) -> Result<i64> {
    text.parse().map_err(|_| format!("{text} is not\0a number").into())
}

#[udf]
fn same_text(text: &str) -> &str {
    text
}

#[udf]
fn identity(value: Option<Any<'_>>) -> Option<Any<'_>> {
    value
}

#[udf]
fn join(separator: &str, parts: Rest<Option<&str>>) -> String {
    parts.iter().flatten().collect::<Vec<_>>().join(separator)
}

#[udf(volatile)]
fn ticket() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

struct Scaled(i64);

#[udf(exact)]
impl Scaled {
    fn new(factor: i64, _label: Option<&str>) -> Result<Self> {
        assert!(factor != 13, "unlucky");
        if factor == 0 { Err("the factor is zero".into()) } else { Ok(Self(factor)) }
    }

    fn eval(&self, x: Decimal) -> Result<Decimal, Overflow> {
        x.try_mul(Decimal::new(self.0.into(), 0))
    }
}

#[udf(overload(bigdecimal) => Scaled(2, "it's"), namespace = "other")]
struct Doubled;

struct Rounded(DecimalType);

#[udf]
impl Rounded {
    fn new(scale: i8) -> Result<Self> {
        Ok(Self(DecimalType::new(20, scale).ok_or("no such scale")?))
    }

    fn output(&self) -> DecimalType {
        self.0
    }

    fn eval(&self, x: i64) -> Decimal {
        Decimal::new(x.into(), 0)
    }
}

struct Total;

#[udf(aggregate)]
impl Total {
    fn update(state: &mut (i64, i64), x: i64) -> Result<(), Overflow> {
        *state = (state.0.checked_add(x).ok_or(Overflow)?, state.1 + 1);
        Ok(())
    }

    fn retract(state: &mut (i64, i64), x: i64) {
        *state = (state.0 - x, state.1 - 1);
    }

    fn merge(state: &mut (i64, i64), other: &(i64, i64)) {
        *state = (state.0 + other.0, state.1 + other.1);
    }

    fn finish(state: &(i64, i64)) -> Option<i64> {
        (state.1 > 0).then_some(state.0)
    }
}

struct Least(usize);

#[udf(aggregate)]
impl Least {
    fn new(count: u32) -> Self {
        Self(count as usize)
    }

    fn update(&self, state: &mut Vec<i64>, x: i64) {
        self.merge(state, &vec![x]);
    }

    #[allow(clippy::ptr_arg, reason = "it is the state's type")]
    fn merge(&self, state: &mut Vec<i64>, other: &Vec<i64>) {
        state.extend(other);
        state.sort_unstable();
        state.truncate(self.0);
    }

    #[allow(clippy::ptr_arg, reason = "it is the state's type")]
    fn finish(state: &Vec<i64>) -> Vec<i64> {
        state.clone()
    }
}

#[udf(table, output = "n:long,`its half`:double")]
fn count_to(last: i64) -> impl Iterator<Item = (i64, f64)> {
    assert!(last >= 0, "backwards");
    (1..=last).map(|n| (n, n as f64 / 2.0))
}

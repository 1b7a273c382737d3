//! The functions of spark_bench.py. Each does what one of Spark's built-ins does.

use udf_runtime::prelude::*;

udf_runtime::export!();
udf_spark::export!(spark_race);

#[udf]
fn add(a: i64, b: i64) -> Result<i64, Overflow> {
    a.checked_add(b).ok_or(Overflow)
}

#[udf]
fn hypot(a: f64, b: f64) -> f64 {
    a.hypot(b)
}

#[udf]
fn characters(text: &str) -> i64 {
    text.chars().count() as i64
}

#[udf]
fn upper(text: &str) -> String {
    text.to_uppercase()
}

#[derive(Default, Record)]
struct Tally {
    sum: f64,
    rows: i64,
}

struct Mean;

#[udf(aggregate)]
impl Mean {
    fn update(state: &mut Tally, x: f64) {
        state.sum += x;
        state.rows += 1;
    }

    fn merge(state: &mut Tally, other: &Tally) {
        state.sum += other.sum;
        state.rows += other.rows;
    }

    fn finish(state: &Tally) -> Option<f64> {
        (state.rows > 0).then(|| state.sum / state.rows as f64)
    }
}

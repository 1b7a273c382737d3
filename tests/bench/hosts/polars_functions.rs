//! The functions of polars_bench.py. Each does what one of Polars' own expressions does.

use udf_runtime::prelude::*;

udf_runtime::export!();
udf_polars::export!();

#[udf]
fn add(a: i64, b: i64) -> i64 {
    a.wrapping_add(b)
}

#[udf]
fn multiply(a: f64, b: f64) -> f64 {
    a * b
}

#[udf]
fn root(x: f64) -> f64 {
    x.sqrt()
}

#[udf]
fn bytes(text: &str) -> u32 {
    text.len() as u32
}

#[udf]
fn characters(text: &str) -> u32 {
    text.chars().count() as u32
}

#[udf]
fn starts_with(text: &str, prefix: &str) -> bool {
    text.starts_with(prefix)
}

#[udf]
fn trimmed(text: &str) -> &str {
    text.trim()
}

#[udf]
fn upper(text: &str) -> String {
    text.to_uppercase()
}

#[udf]
fn concat(a: &str, b: &str, out: &mut StrWriter) {
    out.push_str(a);
    out.push_str(b);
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

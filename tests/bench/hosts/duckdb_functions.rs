//! What duckdb_bench.py races against DuckDB's own functions. Each does the same work, overflow checks included.

use udf_runtime::prelude::*;

#[udf]
fn plus(a: i64, b: i64) -> Result<i64, Overflow> {
    a.try_add(b)
}

#[udf]
fn times(a: f64, b: f64) -> f64 {
    a * b
}

#[udf]
fn root(x: f64) -> f64 {
    x.sqrt()
}

#[udf]
fn characters(text: &str) -> i64 {
    text.chars().count() as i64
}

#[udf]
fn begins(text: &str, start: &str) -> bool {
    text.starts_with(start)
}

#[udf]
fn trimmed(text: &str) -> &str {
    text.trim_matches(' ')
}

#[udf]
fn shout(text: &str) -> String {
    text.to_uppercase()
}

#[udf]
fn glue(a: &str, b: &str, out: &mut StrWriter) {
    out.push_str(a);
    out.push_str(b);
}

#[derive(Default, Record)]
struct Tally {
    sum: f64,
    rows: i64,
}

struct Average;

#[udf(aggregate)]
impl Average {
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

udf_runtime::export!();
udf_duckdb::export!(duckdb_race);

//! The mean of doubles.

use udf_runtime::prelude::*;

#[derive(Default, Record)]
pub struct Tally {
    sum: f64,
    rows: i64,
}

pub struct Mean;

// It has no `retract`, which is the slower case in SQLite.
#[udf(aggregate, namespace = "race")]
impl Mean {
    pub fn update(state: &mut Tally, x: f64) {
        state.sum += x;
        state.rows += 1;
    }

    fn merge(state: &mut Tally, other: &Tally) {
        state.sum += other.sum;
        state.rows += other.rows;
    }

    pub fn finish(state: &Tally) -> Option<f64> {
        (state.rows > 0).then(|| state.sum / state.rows as f64)
    }
}

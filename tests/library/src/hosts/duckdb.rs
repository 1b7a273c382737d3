//! Functions that show what DuckDB's planner does with a call.

use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;

/// One number twice, which no other call gives.
#[udf(volatile, output = "a:long,b:long")]
fn same_twice() -> (i64, i64) {
    static CALLS: AtomicI64 = AtomicI64::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    (call, call)
}

struct GroupPreparation(i64);

/// Which run of `new` served this group.
#[udf(aggregate, volatile)]
impl GroupPreparation {
    fn new() -> Self {
        static RUNS: AtomicI64 = AtomicI64::new(0);
        Self(RUNS.fetch_add(1, Ordering::Relaxed))
    }

    fn update(&self, _: &mut bool, _row: i64) {}

    fn merge(&self, _: &mut bool, _: &bool) {}

    fn finish(&self, _: &bool) -> i64 {
        self.0
    }
}

static COUNTED_RUNS: AtomicI64 = AtomicI64::new(0);

/// The number itself.
#[udf]
fn counted(n: i64) -> i64 {
    COUNTED_RUNS.fetch_add(1, Ordering::Relaxed);
    n
}

/// How often `counted` has run since this was last asked.
#[udf(volatile)]
fn counted_runs() -> i64 {
    COUNTED_RUNS.swap(0, Ordering::Relaxed)
}

/// How far the datetime's zone is ahead of UTC.
#[udf]
fn seconds_east(at: Timestamp) -> Option<i32> {
    at.offset().map(|offset| offset.local_minus_utc())
}

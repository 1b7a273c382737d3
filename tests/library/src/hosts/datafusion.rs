//! Functions that show the order of an aggregate's rows, and how often a `volatile` function runs.

use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;

struct Listed;

/// The numbers in the order in which they came, with commas between.
#[udf(aggregate)]
impl Listed {
    fn update(numbers: &mut Vec<i64>, n: i64) {
        numbers.push(n);
    }

    fn merge(numbers: &mut Vec<i64>, later: &Vec<i64>) {
        numbers.extend(later);
    }

    fn finish(numbers: &Vec<i64>) -> Option<String> {
        (!numbers.is_empty()).then(|| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(","))
    }
}

fn tick() -> i64 {
    static TICKS: AtomicI64 = AtomicI64::new(0);
    // Hosts that run in several processes have several counters.
    (i64::from(std::process::id()) << 32) + TICKS.fetch_add(1, Ordering::Relaxed)
}

/// This many numbers that no other call gives.
#[udf(table, volatile, output = "n:long")]
fn ticks(count: i64) -> impl Iterator<Item = i64> {
    (0..count).map(|_| tick())
}

//! Mistakes that `#[udf]` cannot keep an author from making.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;

use crate::{assert_caught, library, report};

/// An aggregate of doubles, as its three steps.
macro_rules! aggregate {
    (
        $name:ident($state:ident: $ty:ty), |$x:ident| $update:expr, |$other:ident| $merge:expr, $finish:expr
        $(, $($more:tt)+)?
    ) => {
        struct $name;

        #[udf(aggregate, namespace = "wrong")]
        impl $name {
            fn update($state: &mut $ty, $x: f64) {
                $update
            }

            fn merge($state: &mut $ty, $other: &$ty) {
                $merge
            }

            fn finish($state: &$ty) -> Option<f64> {
                $finish
            }

            $($($more)+)?
        }
    };
}

aggregate!(
    MeanOfMeans(state: Option<(f64, i64)>),
    |x| *state = Some(state.map_or((x, 1), |(mean, n)| ((mean * n as f64 + x) / (n + 1) as f64, n + 1))),
    |other| *state = state.zip(*other).map(|(a, b)| ((a.0 + b.0) / 2.0, a.1 + b.1)).or(*state).or(*other),
    state.map(|(mean, _)| mean)
);

aggregate!(
    MeanThatKeepsItsCount(state: (i64, i64)),
    |x| *state = (state.0 + x.clamp(-100.0, 100.0) as i64, state.1 + 1),
    |other| *state = (state.0 + other.0, state.1 + other.1),
    (state.1 > 0).then(|| state.0 as f64 / state.1 as f64),
    fn retract(state: &mut (i64, i64), x: f64) {
        state.0 -= x.clamp(-100.0, 100.0) as i64;
    }
);

aggregate!(
    SumThatRetractsInfinity(sum: f64),
    |x| *sum += x,
    |other| *sum += other,
    Some(*sum),
    fn retract(sum: &mut f64, x: f64) {
        *sum -= x;
    }
);

aggregate!(
    SumSavedAsFloat(sum: f64),
    |x| *sum += x,
    |other| *sum += other,
    Some(*sum),
    fn save(sum: &f64) -> Vec<u8> {
        (*sum as f32).to_le_bytes().into()
    }
    fn load(bytes: &[u8]) -> Result<f64> {
        Ok(f32::from_le_bytes(bytes.try_into()?).into())
    }
);

aggregate!(
    SumWithAHeadStart(sum: f64),
    |x| *sum += x,
    |other| *sum += other,
    Some(*sum),
    fn reset() -> f64 {
        1.0
    }
);

aggregate!(
    MinThatForgetsEmptyParts(least: Option<f64>),
    |x| *least = Some(least.map_or(x, |least| least.min(x))),
    |other| *least = least.zip(*other).map(|(a, b)| a.min(b)),
    *least
);

aggregate!(
    MaxThatTripsOnNan(best: Option<f64>),
    |x| *best = best.filter(|best| x <= *best).or(Some(x)),
    |other| other.iter().for_each(|x| Self::update(best, *x)),
    *best
);

aggregate!(
    CountDrainedByFinish(rows: Cell<u8>),
    |_x| rows.set(rows.get().wrapping_add(1)),
    |other| rows.set(rows.get().wrapping_add(other.get())),
    Some(rows.take().into()),
    fn save(rows: &Cell<u8>) -> Vec<u8> {
        vec![rows.get()]
    }
    fn load(bytes: &[u8]) -> Cell<u8> {
        bytes[0].into()
    }
);

struct SumThatCannotMerge;

#[udf(aggregate, namespace = "wrong")]
impl SumThatCannotMerge {
    fn update(sum: &mut i64, x: i64) -> Result<(), Overflow> {
        sum.try_add(x).map(|total| *sum = total)
    }

    fn merge(_: &mut i64, _: &i64) -> Result<()> {
        Err("not written yet".into())
    }

    fn finish(sum: &i64) -> i64 {
        *sum
    }
}

/// Each worker gets a hasher of its own, so their sets do not overlap.
struct UniquesByRandomHash(RandomState);

#[udf(aggregate, namespace = "wrong")]
impl UniquesByRandomHash {
    fn new() -> Self {
        Self(RandomState::new())
    }

    fn update(&self, hashes: &mut Vec<u64>, text: &str) {
        hashes.push(self.0.hash_one(text));
    }

    fn merge(hashes: &mut Vec<u64>, other: &[u64]) {
        hashes.extend(other);
    }

    fn finish(hashes: &[u64]) -> i64 {
        hashes.iter().collect::<HashSet<_>>().len() as i64
    }
}

#[udf(namespace = "wrong")]
fn next_id() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

struct Previous(AtomicI64);

#[udf(namespace = "wrong")]
impl Previous {
    fn new() -> Self {
        Self(AtomicI64::new(0))
    }

    fn eval(&self, x: i64) -> i64 {
        self.0.swap(x, Ordering::Relaxed)
    }
}

#[udf(namespace = "wrong", table)]
fn words_in_hash_order(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ').collect::<HashSet<_>>().into_iter()
}

#[udf(namespace = "wrong")]
fn initial(text: &str) -> Option<&str> {
    (!text.is_empty()).then(|| &text[..1])
}

#[udf(namespace = "wrong")]
fn quotient(a: i64, b: i64) -> Option<i64> {
    (b != 0).then(|| a.strict_abs() / b)
}

#[udf(namespace = "wrong")]
fn first_price(prices: Map<Bag<f64>>) -> Option<f64> {
    Some(prices.get("a")?.get(0).expect("a price"))
}

struct Bucket(i64);

#[udf(namespace = "wrong")]
impl Bucket {
    fn new(width: i64) -> Self {
        assert!(width > 0, "the width is positive");
        Self(width)
    }

    fn eval(&self, x: i64) -> i64 {
        x / self.0
    }
}

#[test]
fn wrong_aggregates_are_caught() {
    let wrong = library("wrong");
    assert_caught(&wrong, "mean_of_means", "differs from one pass over the rows");
    assert_caught(&wrong, "mean_that_keeps_its_count", "slides by `retract`");
    assert_caught(&wrong, "sum_that_retracts_infinity", "slides by `retract`");
    assert_caught(&wrong, "sum_saved_as_float", "on its way out to a partial state");
    assert_caught(&wrong, "sum_with_a_head_start", "merging the states of parts");
    assert_caught(&wrong, "min_that_forgets_empty_parts", "merging");
    assert_caught(&wrong, "max_that_trips_on_nan", "NaN");
    assert_caught(&wrong, "count_drained_by_finish", "asking for the result changes the state");
    assert_caught(&wrong, "sum_that_cannot_merge", "not written yet");
    assert_caught(&wrong, "uniques_by_random_hash", "two bindings of the call");
}

#[test]
fn hidden_state_is_caught() {
    let wrong = library("wrong");
    for name in ["next_id", "previous"] {
        assert_caught(&wrong, name, "mark it `volatile`");
    }
    assert_caught(&wrong, "words_in_hash_order", "expected: {");
}

#[test]
fn panics_are_caught_on_the_least_input() {
    let wrong = library("wrong");
    assert_caught(&wrong, "initial", "is not a char boundary");
    assert_caught(&wrong, "quotient", "rows:     (-9223372036854775808, ");
    assert_caught(&wrong, "first_price", "rows:     ['a'#{}]\n");
    assert_caught(&wrong, "bucket", "the width is positive");
}

#[test]
fn a_mean_of_means_shrinks_to_three_rows() {
    let report = report(&library("wrong"), "mean_of_means").to_string();
    let rows = report.lines().find_map(|line| line.trim().strip_prefix("rows:")).unwrap();
    let mut rows: Vec<&str> = rows.trim().split(", ").collect();
    rows.sort_unstable();
    assert_eq!(rows, ["0.0", "0.0", "1.0"], "{report}");
    let details: Vec<&str> = report.lines().filter(|line| line.starts_with(' ')).collect();
    assert!(include_str!("../../../docs/guide/testing.md").contains(&details.join("\n")), "the manual shows\n{report}");
}

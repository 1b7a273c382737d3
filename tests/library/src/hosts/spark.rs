//! Aggregates whose result over no rows, or whose state's size, is of interest in Spark.

use udf_runtime::prelude::*;

struct AllPositive;

/// True over no rows, but null once any number is.
#[udf(aggregate)]
impl AllPositive {
    fn reset() -> Option<bool> {
        Some(true)
    }

    fn update(all: &mut Option<bool>, n: Option<i64>) {
        Self::merge(all, &n.map(|n| n > 0));
    }

    fn merge(all: &mut Option<bool>, other: &Option<bool>) {
        *all = all.zip(*other).map(|(a, b)| a && b);
    }

    fn finish(all: &Option<bool>) -> Option<bool> {
        *all
    }
}

struct LongestText;

/// The length of the longest text. It keeps them all, and fails over no rows.
#[udf(aggregate)]
impl LongestText {
    fn update(all: &mut Vec<String>, text: &str) {
        all.push(text.to_owned());
    }

    fn merge(all: &mut Vec<String>, other: &Vec<String>) {
        all.extend_from_slice(other);
    }

    fn finish(all: &Vec<String>) -> Result<i64> {
        Ok(all.iter().map(|text| text.len() as i64).max().ok_or("there is no text")?)
    }
}

struct LeastAbove(i64);

/// The least number above a constant.
#[udf(aggregate)]
impl LeastAbove {
    fn new(floor: i64) -> Self {
        Self(floor)
    }

    fn update(&self, least: &mut Option<i64>, n: i64) {
        if n > self.0 && least.is_none_or(|least| n < least) {
            *least = Some(n);
        }
    }

    fn merge(&self, least: &mut Option<i64>, other: &Option<i64>) {
        other.iter().for_each(|n| self.update(least, *n));
    }

    fn finish(&self, least: &Option<i64>) -> Option<i64> {
        *least
    }
}

struct Earliest;

/// Its state is small, but holds the address of a zone's rules.
#[udf(aggregate)]
impl Earliest {
    fn update(earliest: &mut Option<Timestamp>, at: Timestamp) {
        *earliest = Some(earliest.map_or(at, |earliest| earliest.min(at)));
    }

    fn merge(earliest: &mut Option<Timestamp>, other: &Option<Timestamp>) {
        other.iter().for_each(|at| Self::update(earliest, *at));
    }

    fn finish(earliest: &Option<Timestamp>) -> Option<Timestamp> {
        *earliest
    }
}

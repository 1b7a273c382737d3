//! Each method of an aggregate, and each kind of state.

use std::collections::{BTreeMap, BTreeSet};

use udf_runtime::prelude::*;

#[derive(Default, Record)]
struct Sums {
    total: i128,
    rows: i64,
}

struct Average;

#[udf(aggregate)]
impl Average {
    fn update(state: &mut Sums, x: i32) {
        state.total += i128::from(x);
        state.rows += 1;
    }

    fn retract(state: &mut Sums, x: i32) {
        state.total -= i128::from(x);
        state.rows -= 1;
    }

    fn merge(state: &mut Sums, other: &Sums) {
        state.total += other.total;
        state.rows += other.rows;
    }

    fn finish(state: &Sums) -> Option<f64> {
        (state.rows > 0).then(|| state.total as f64 / state.rows as f64)
    }
}

struct AtLeast(i64);

#[udf(aggregate)]
impl AtLeast {
    fn new(floor: i64) -> Self {
        Self(floor)
    }

    fn reset(&self) -> i64 {
        self.0
    }

    fn update(&self, state: &mut i64, x: i64) -> Result<()> {
        *state = x.max(*state);
        Ok(())
    }

    fn merge(&self, state: &mut i64, other: &i64) -> Result<()> {
        self.update(state, *other)
    }

    fn finish(&self, state: &i64) -> Result<i64> {
        Ok(*state)
    }
}

struct Kinds;

#[udf(aggregate)]
impl Kinds {
    fn update(state: &mut BTreeSet<u8>, x: u8) {
        state.insert(x);
    }

    fn merge(state: &mut BTreeSet<u8>, other: &BTreeSet<u8>) {
        state.extend(other);
    }

    fn finish(state: &BTreeSet<u8>) -> u64 {
        state.len() as u64
    }

    fn size(state: &BTreeSet<u8>) -> usize {
        state.len()
    }

    fn save(state: &BTreeSet<u8>) -> Vec<u8> {
        state.iter().copied().collect()
    }

    fn load(bytes: &[u8]) -> Result<BTreeSet<u8>> {
        Ok(bytes.iter().copied().collect())
    }
}

struct Greatest(Type);

#[udf(aggregate, name = "highest")]
impl Greatest {
    fn new(contract: &Contract) -> Self {
        Self(contract.row_arguments()[0].clone())
    }

    fn output(&self) -> Type {
        self.0.clone()
    }

    fn partial(&self) -> Field {
        Field::named("best", self.0.clone())
    }

    fn update(best: &mut Value<'static>, x: Any) {
        Self::merge(best, &x.value().into_owned());
    }

    fn merge(best: &mut Value<'static>, other: &Value<'static>) {
        if best.is_null() || (!other.is_null() && *other > *best) {
            *best = other.clone();
        }
    }

    fn finish(best: &Value<'static>) -> Value<'static> {
        best.clone()
    }
}

struct Gathered<T>(std::marker::PhantomData<T>);

#[udf(aggregate, for T in [i64, bool])]
impl<T: Copy> Gathered<T> {
    fn update(state: &mut Vec<T>, x: T) {
        state.push(x);
    }

    fn merge(state: &mut Vec<T>, other: &[T]) {
        state.extend(other);
    }

    fn finish(state: &[T]) -> BagOf<impl Iterator<Item = T>> {
        BagOf(state.iter().copied())
    }
}

struct Tally;

#[udf(aggregate)]
impl Tally {
    fn update(state: &mut (BTreeMap<String, i64>, Option<i64>), word: Option<&str>) {
        match word {
            Some(word) => *state.0.entry(word.to_owned()).or_default() += 1,
            None => *state.1.get_or_insert(0) += 1,
        }
    }

    fn merge(state: &mut (BTreeMap<String, i64>, Option<i64>), other: &(BTreeMap<String, i64>, Option<i64>)) {
        for (word, count) in &other.0 {
            *state.0.entry(word.clone()).or_default() += count;
        }
        state.1 = state.1.into_iter().chain(other.1).reduce(|a, b| a + b);
    }

    fn finish(state: &(BTreeMap<String, i64>, Option<i64>)) -> (BTreeMap<String, i64>, Option<i64>) {
        state.clone()
    }
}

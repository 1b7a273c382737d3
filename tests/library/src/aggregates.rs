//! An aggregate for each kind of state.

use udf_runtime::prelude::*;

struct Count;

#[udf(aggregate)]
impl Count {
    fn update(rows: &mut i64, _value: Any) {
        *rows += 1;
    }

    fn merge(rows: &mut i64, other: &i64) {
        *rows += other;
    }

    fn finish(rows: &i64) -> i64 {
        *rows
    }
}

struct CountNulls;

#[udf(aggregate)]
impl CountNulls {
    fn update(nulls: &mut i64, value: Option<i64>) {
        *nulls += i64::from(value.is_none());
    }

    fn merge(nulls: &mut i64, other: &i64) {
        *nulls += other;
    }

    fn finish(nulls: &i64) -> i64 {
        *nulls
    }
}

struct Sum;

/// Slides by `retract`.
#[udf(aggregate)]
impl Sum {
    fn update(sum: &mut Option<i64>, n: i64) -> Result<(), Overflow> {
        *sum = Some(sum.unwrap_or(0).try_add(n)?);
        Ok(())
    }

    fn retract(sum: &mut Option<i64>, n: i64) -> Result<(), Overflow> {
        *sum = Some(sum.unwrap_or(0).checked_sub(n).ok_or(Overflow)?);
        Ok(())
    }

    fn merge(sum: &mut Option<i64>, other: &Option<i64>) -> Result<(), Overflow> {
        other.map_or(Ok(()), |n| Self::update(sum, n))
    }

    fn finish(sum: &Option<i64>) -> Option<i64> {
        *sum
    }
}

struct Max;

/// Slides by `merge` alone.
#[udf(aggregate, for T in [i64, f64])]
impl Max {
    fn update<T: Number>(best: &mut Option<T>, x: T) {
        if best.is_none_or(|best| x > best) {
            *best = Some(x);
        }
    }

    fn merge<T: Number>(best: &mut Option<T>, other: &Option<T>) {
        other.iter().for_each(|x| Self::update(best, *x));
    }

    fn finish<T: Number>(best: &Option<T>) -> Option<T> {
        *best
    }
}

#[derive(Default, Record)]
struct Tally {
    sum: f64,
    weight: f64,
}

struct Mean;

#[udf(aggregate)]
impl Mean {
    fn update(state: &mut Tally, x: f64) {
        WeightedMean::update(state, x, 1.0);
    }

    fn merge(state: &mut Tally, other: &Tally) {
        *state = Tally { sum: state.sum + other.sum, weight: state.weight + other.weight };
    }

    fn finish(state: &Tally) -> Option<f64> {
        (state.weight > 0.0).then(|| state.sum / state.weight)
    }
}

struct WeightedMean;

#[udf(aggregate)]
impl WeightedMean {
    fn update(state: &mut Tally, x: f64, weight: f64) {
        Mean::merge(state, &Tally { sum: x * weight, weight });
    }

    fn merge(state: &mut Tally, other: &Tally) {
        Mean::merge(state, other);
    }

    fn finish(state: &Tally) -> Option<f64> {
        Mean::finish(state)
    }
}

struct Median;

#[udf(aggregate)]
impl Median {
    fn update(all: &mut Vec<f64>, x: f64) {
        all.push(x);
    }

    fn merge(all: &mut Vec<f64>, other: &Vec<f64>) {
        all.extend(other);
    }

    fn finish(all: &Vec<f64>) -> Option<f64> {
        let mut sorted = all.clone();
        sorted.sort_by(f64::total_cmp);
        Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
    }
}

struct Top(usize);

/// The greatest few numbers, greatest first. How many is a constant.
#[udf(aggregate)]
impl Top {
    fn new(count: i64) -> Result<Self> {
        Ok(Self(count.try_into().map_err(|_| "the count is negative")?))
    }

    fn update(&self, best: &mut Vec<i64>, n: i64) {
        best.insert(best.partition_point(|kept| *kept > n), n);
        best.truncate(self.0);
    }

    fn merge(&self, best: &mut Vec<i64>, other: &Vec<i64>) {
        other.iter().for_each(|n| self.update(best, *n));
    }

    fn finish(&self, best: &Vec<i64>) -> Vec<i64> {
        best.clone()
    }
}

struct Product;

/// Starts from 1, which is not its state's default.
#[udf(aggregate)]
impl Product {
    fn reset() -> i64 {
        1
    }

    fn update(product: &mut i64, n: i64) -> Result<(), Overflow> {
        *product = product.try_mul(n)?;
        Ok(())
    }

    fn merge(product: &mut i64, other: &i64) -> Result<(), Overflow> {
        Self::update(product, *other)
    }

    fn finish(product: &i64) -> i64 {
        *product
    }
}

struct DecimalTotal;

#[udf(aggregate)]
impl DecimalTotal {
    fn update(sum: &mut Option<Decimal>, x: Decimal) -> Result<(), Overflow> {
        *sum = Some(sum.map_or(Ok(x), |sum| sum.try_add(x))?);
        Ok(())
    }

    fn merge(sum: &mut Option<Decimal>, other: &Option<Decimal>) -> Result<(), Overflow> {
        other.map_or(Ok(()), |x| Self::update(sum, x))
    }

    fn finish(sum: &Option<Decimal>) -> Option<Decimal> {
        *sum
    }
}

type Letters = std::collections::BTreeSet<char>;

struct Alphabet;

/// The different characters of all the texts, in order. Its state has no schema, so it is saved as bytes.
#[udf(aggregate)]
impl Alphabet {
    fn update(letters: &mut Letters, text: &str) {
        letters.extend(text.chars());
    }

    fn merge(letters: &mut Letters, other: &Letters) {
        letters.extend(other);
    }

    fn finish(letters: &Letters) -> String {
        letters.iter().collect()
    }

    fn save(letters: &Letters) -> Vec<u8> {
        Self::finish(letters).into_bytes()
    }

    fn load(bytes: &[u8]) -> Result<Letters> {
        Ok(std::str::from_utf8(bytes)?.chars().collect())
    }
}

struct Latest;

/// The latest of the times.
#[udf(aggregate)]
impl Latest {
    fn update(state: &mut Option<DateTime<Utc>>, at: DateTime<Utc>) {
        *state = (*state).max(Some(at));
    }

    fn merge(state: &mut Option<DateTime<Utc>>, other: &Option<DateTime<Utc>>) {
        *state = (*state).max(*other);
    }

    fn finish(state: &Option<DateTime<Utc>>) -> Option<DateTime<Utc>> {
        *state
    }
}

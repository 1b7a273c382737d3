//! A function for each sort of state and call. None can panic, so any panic is the runtime's.

#![allow(clippy::ptr_arg, reason = "an aggregate's methods name its state's own type")]

use std::collections::BTreeMap;

use udf_runtime::host::linked;
use udf_runtime::prelude::*;
use udf_runtime::{Aggregate, Argument, GroupStates};

struct Mean;

#[udf(aggregate, storable, namespace = "f")]
impl Mean {
    fn update(state: &mut (f64, i64), x: f64) -> Result<(), Overflow> {
        Self::merge(state, &(x, 1))
    }

    fn merge(state: &mut (f64, i64), other: &(f64, i64)) -> Result<(), Overflow> {
        *state = (state.0 + other.0, state.1.try_add(other.1)?);
        Ok(())
    }

    fn finish(state: &(f64, i64)) -> f64 {
        state.0 / state.1 as f64
    }
}

struct Top(usize);

#[udf(aggregate, storable, namespace = "f")]
impl Top {
    fn new(#[udf(default = 3)] count: u8) -> Self {
        Self(count.into())
    }

    fn update(&self, best: &mut Vec<i64>, n: i64) {
        self.merge(best, &vec![n]);
    }

    fn merge(&self, best: &mut Vec<i64>, other: &Vec<i64>) {
        best.extend(other);
        best.sort_unstable_by(|a, b| b.cmp(a));
        best.truncate(self.0);
    }

    fn finish(best: &Vec<i64>) -> Vec<i64> {
        best.clone()
    }
}

struct Latest;

#[udf(aggregate, ordered, storable, namespace = "f")]
impl Latest {
    fn update(state: &mut BTreeMap<String, Timestamp>, key: &str, at: Timestamp) {
        state.insert(key.to_owned(), at);
    }

    fn merge(state: &mut BTreeMap<String, Timestamp>, later: &BTreeMap<String, Timestamp>) {
        state.extend(later.clone());
    }

    fn finish(state: &BTreeMap<String, Timestamp>) -> i64 {
        state.len() as i64
    }
}

struct Gather;

/// Its state's type is the call's, so a stored header chooses it.
#[udf(aggregate, storable, namespace = "f")]
impl Gather {
    fn update(all: &mut Vec<Value<'static>>, value: Any) {
        all.push(value.value().into_owned());
    }

    fn merge(all: &mut Vec<Value<'static>>, other: &Vec<Value<'static>>) {
        all.extend(other.iter().cloned());
    }

    fn finish(all: &Vec<Value<'static>>) -> i64 {
        all.len() as i64
    }
}

struct Total;

#[udf(aggregate, storable, namespace = "f")]
impl Total {
    fn update(sum: &mut Option<Decimal>, x: Decimal) -> Result<(), Overflow> {
        *sum = Some(sum.map_or(Ok(x), |sum| sum.try_add(x))?);
        Ok(())
    }

    fn merge(sum: &mut Option<Decimal>, other: &Option<Decimal>) -> Result<(), Overflow> {
        other.map_or(Ok(()), |x| Self::update(sum, x))
    }

    fn finish(sum: &Option<Decimal>) -> Option<String> {
        sum.map(|sum| sum.to_string())
    }
}

#[udf(namespace = "f")]
fn add(a: i64, #[udf(default = 1)] b: u8) -> Result<i64, Overflow> {
    a.try_add(b.into())
}

#[udf(namespace = "f")]
fn same(value: Any<'_>) -> Any<'_> {
    value
}

#[udf(namespace = "f")]
fn next_day(date: NaiveDate) -> Option<NaiveDate> {
    date.succ_opt()
}

#[udf(table, namespace = "f")]
fn letters(text: &str) -> impl Iterator<Item = String> + use<> {
    Vec::from_iter(text.chars().map(String::from)).into_iter()
}

/// A call of an aggregate, and a row for it.
pub struct AggregateCall {
    pub name: &'static str,
    row: Vec<(Type, Value<'static>)>,
}

impl AggregateCall {
    /// Binds an aggregate to columns of these types.
    pub fn bind(name: &str, types: impl IntoIterator<Item = Type>) -> Aggregate {
        let arguments = Vec::from_iter(types.into_iter().map(Argument::column));
        linked().unwrap().resolve(name, &arguments).unwrap().aggregate().unwrap()
    }

    /// The form whose name has this suffix.
    pub fn form(&self, suffix: &str) -> Aggregate {
        Self::bind(&format!("{}{suffix}", self.name), self.row.iter().map(|(ty, _)| ty.clone()))
    }

    /// One group of a form, after two rows.
    pub fn filled(&self, form: &Aggregate) -> GroupStates {
        let (mut states, row) = (form.states(1).unwrap(), Vec::from_iter(self.row.iter().map(|(_, it)| it.clone())));
        (0..2).for_each(|_| states.update_row(&row, 0).unwrap());
        states
    }
}

pub fn aggregate_calls() -> Vec<AggregateCall> {
    let sample = |ty: &&str| {
        let ty: Type = ty.parse().unwrap();
        let value = crate::TYPES.iter().find(|sample| sample.ty == ty).unwrap().value.clone();
        (ty, value)
    };
    let call = |name, types: &[&str]| AggregateCall { name, row: types.iter().map(sample).collect() };
    // `Any` takes an interval as a duration, which has no months.
    let gathered = crate::TYPES
        .iter()
        .filter(|it| it.ty != Type::Interval)
        .map(|it| AggregateCall { name: "gather", row: vec![(it.ty.clone(), it.value.clone())] });
    let mut calls = vec![
        call("mean", &["double"]),
        call("top", &["long"]),
        call("total", &["bigdecimal(10,2)"]),
        call("latest", &["chararray", "datetime(us,'Europe/Paris')"]),
        call("latest_by", &["{(long)}", "chararray", "datetime(ns)"]),
    ];
    calls.extend(gathered);
    calls
}

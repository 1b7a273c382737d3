use std::collections::HashMap;

use udf_runtime::arrow::array::BooleanArray;
use udf_runtime::{Aggregate, Groups, Input};

use crate::support::*;

fn bind(name: &str, ty: &str) -> Aggregate {
    REGISTRY.resolve(name, &[ty.parse::<Type>().unwrap().into()]).unwrap().aggregate().unwrap()
}

fn longs(numbers: &[Option<i64>]) -> Input {
    column("long", numbers.iter().map(|n| (*n).into()).collect())
}

struct Median;

#[udf(aggregate)]
impl Median {
    fn update(seen: &mut Vec<f64>, x: f64) {
        seen.push(x);
    }

    fn merge(seen: &mut Vec<f64>, other: &[f64]) {
        seen.extend(other);
    }

    fn finish(seen: &[f64]) -> Option<f64> {
        let mut sorted = seen.to_vec();
        sorted.sort_by(f64::total_cmp);
        Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
    }
}

#[test]
fn no_rows_and_only_nulls_give_zero_and_null() {
    for input in [array("long", vec![]), array("long", values![NULL, NULL])] {
        assert_eq!(read(&REGISTRY.call("count", std::slice::from_ref(&input)).unwrap()), values![0i64]);
        assert_eq!(read(&REGISTRY.call("sum", &[input]).unwrap()), values![NULL]);
    }
}

#[test]
fn partial_states_travel_in_their_declared_schema() {
    for (name, schema, answer) in [("mean", "sum:double,rows:long", 4.0), ("median", "{(double)}", 2.5)] {
        let aggregate = bind(name, "long");
        assert_eq!(aggregate.partial().to_string(), schema);
        let mut total = aggregate.states(1).unwrap();
        for part in [&[Some(1), Some(2), Some(3)][..], &[Some(10)], &[]] {
            let mut states = aggregate.states(1).unwrap();
            states.update(&[longs(part)], part.len(), Groups::One(0), None).unwrap();
            let partial = states.partials(Groups::One(0)).unwrap();
            assert_eq!(partial.data_type(), aggregate.partial_data_type());
            total.merge(&partial, Groups::One(0)).unwrap();
        }
        assert_eq!(total.finish_row(0).unwrap(), Value::Double(answer));
    }
}

#[test]
fn a_bad_partial_state_is_a_clear_error() {
    let mut mean = bind("mean", "double").states(1).unwrap();
    assert_says(
        mean.merge(&array("long", values![1]), Groups::One(0)).unwrap_err(),
        &["tour.mean", "type long", "sum:double,rows:long"],
    );
    let holed = array("(sum:double,rows:long)", vec![Value::Tuple(values![1.0, NULL])]);
    assert_says(mean.merge(&holed, Groups::One(0)).unwrap_err(), &["tour.mean", "malformed"]);
    let mut saved =
        resolve("fragile_sum", &[longs(&[]), constant("")]).unwrap().aggregate().unwrap().states(1).unwrap();
    assert_says(
        saved.merge(&array("bytearray", values![&b"abc"[..]]), Groups::One(0)).unwrap_err(),
        &["fragile_sum", "malformed"],
    );
}

#[test]
fn finish_may_be_called_again() {
    let mut states = bind("median", "long").states(1).unwrap();
    let running =
        [4i64, 10, 1, 7].map(|x| states.update_row(&[x.into()], 0).and_then(|()| states.finish_row(0)).unwrap());
    assert_eq!(running[..], values![4.0, 7.0, 4.0, 5.5]);
}

#[test]
fn groups_filters_and_distinct_work_together() {
    let (input, groups) =
        ([longs(&[Some(1), Some(1), Some(2), Some(5), Some(5), None, Some(9)])], [0, 0, 0, 1, 1, 1, 2]);
    let filter =
        BooleanArray::from(vec![Some(true), Some(true), Some(true), Some(true), Some(false), Some(true), None]);
    let sum = bind("sum", "long");
    for (aggregate, once, twice) in [
        (sum.distinct().unwrap(), values![3, 5, NULL], values![3, 5, NULL]),
        (sum, values![4, 5, NULL], values![8, 10, NULL]),
    ] {
        let mut states = aggregate.states(3).unwrap();
        states.update(&input, 7, Groups::Each(&groups), Some(&filter)).unwrap();
        assert_eq!(read(&states.finish(Groups::Range(0..3)).unwrap()), once);
        states.merge(&states.partials(Groups::Range(0..3)).unwrap(), Groups::Range(0..3)).unwrap();
        states.discard(1).unwrap();
        assert_eq!(read(&states.finish(Groups::Range(0..2)).unwrap()), twice[1..]);
    }
}

fn sliding(aggregate: &Aggregate, numbers: &[Option<i64>], frame: usize) -> Vec<Value<'static>> {
    let (mut window, input) = (aggregate.window().unwrap(), longs(numbers));
    let step = |row: usize| {
        window.add(&[input.slice(row, 1)], 1).unwrap();
        if let Some(oldest) = row.checked_sub(frame) {
            window.remove_row(&[numbers[oldest].into()]).unwrap();
        }
        window.value().unwrap()
    };
    (0..numbers.len()).map(step).collect()
}

#[test]
fn frames_slide_by_merge_and_by_retraction() {
    let (numbers, max, sum) = ([Some(5), Some(1), None, None, Some(3)], bind("max", "long"), bind("sum", "long"));
    assert_eq!((max.retracts(), sum.retracts()), (false, true));
    assert_eq!(sliding(&max, &numbers, 2), values![5, 5, 1, NULL, 3]);
    assert_eq!(sliding(&sum, &numbers, 2), values![5, 6, 1, NULL, 3]);
}

#[test]
fn frames_of_any_width_match_the_aggregate_of_their_rows() {
    let numbers: Vec<_> = (0..400i64).map(|row| (row % 11 != 0).then_some(row * 7919 % 53)).collect();
    for aggregate in [bind("median", "long"), bind("sum", "long"), bind("count", "long").distinct().unwrap()] {
        for frame in [1, 15, 16, 17, 100] {
            let whole = |row: usize| {
                let (mut states, rows) =
                    (aggregate.states(1).unwrap(), &numbers[(row + 1).saturating_sub(frame)..=row]);
                states.update(&[longs(rows)], rows.len(), Groups::One(0), None).unwrap();
                states.finish_row(0).unwrap()
            };
            assert_eq!(sliding(&aggregate, &numbers, frame), (0..numbers.len()).map(whole).collect::<Vec<_>>());
        }
    }
}

struct Product;

#[udf(aggregate)]
impl Product {
    fn reset() -> i64 {
        1
    }

    fn update(product: &mut i64, x: i64) -> Result<(), Overflow> {
        product.try_mul(x).map(|next| *product = next)
    }

    fn merge(product: &mut i64, other: &i64) -> Result<(), Overflow> {
        Self::update(product, *other)
    }

    fn finish(product: &i64, out: &mut StrWriter) -> std::fmt::Result {
        write!(out, "={product}")
    }
}

#[test]
fn reset_starts_each_group_and_an_error_names_its_row() {
    assert_eq!(read(&REGISTRY.call("product", &[array("long", values![2, 3, 7])]).unwrap()), values!["=42"]);
    assert_says(
        REGISTRY.call("product", &[array("long", values![2, i64::MAX])]).unwrap_err(),
        &["product(9223372036854775807)", "overflow"],
    );
}

struct Histogram;

#[udf(aggregate)]
impl Histogram {
    fn update(counts: &mut HashMap<String, i64>, word: &str) {
        *counts.entry(word.to_owned()).or_default() += 1;
    }

    fn merge(counts: &mut HashMap<String, i64>, other: &HashMap<String, i64>) {
        other.iter().for_each(|(word, count)| *counts.entry(word.clone()).or_default() += count);
    }

    fn finish(counts: &HashMap<String, i64>) -> HashMap<&str, i64> {
        counts.iter().map(|(word, count)| (word.as_str(), *count)).collect()
    }
}

#[test]
fn the_memory_of_states_is_reported() {
    let mut states = bind("histogram", "chararray").states(1).unwrap();
    let words = column("chararray", (0..1000).map(|n| format!("{n:0100}").into()).collect());
    states.update(&[words], 1000, Groups::One(0), None).unwrap();
    assert!((100_000..300_000).contains(&states.size().unwrap()));
    states.discard(1).unwrap();
    assert!(states.size().unwrap() < 1000);
}

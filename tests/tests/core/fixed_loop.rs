//! What runs in the loop for fixed-width results: records, `Option` arguments and blocks with nulls.

use std::sync::Arc;

use udf_runtime::arrow::array::Int64Array;
use udf_runtime::{Date, Input};

use crate::support::*;

#[derive(Record)]
struct Shares {
    sign: i8,
    each: i64,
    day: Date,
    exact: f32,
}

#[udf]
fn shares(total: Option<i64>, people: i64) -> Result<Option<Shares>, Overflow> {
    let Some(total) = total else { return Ok(None) };
    let (each, day) = (total.checked_div(people).ok_or(Overflow)?, Date::default().try_add_days(people as i32)?);
    Ok(Some(Shares { sign: total.signum() as i8, each, day, exact: total as f32 / people as f32 }))
}

#[udf]
fn divides(a: Option<i64>, b: i64) -> bool {
    a.unwrap_or(12) % b == 0
}

/// With a zero under each null, and not at the start of its buffer.
fn longs(rows: usize, value: impl Fn(i64) -> Option<i64>) -> Input {
    Input::Column(Arc::new(Int64Array::from_iter((-3..rows as i64).map(value)).slice(3, rows)))
}

#[test]
fn every_share_of_nulls_gives_what_the_plain_function_does() {
    for rows in [1, 64, 65, 200] {
        for period in [2, 5, 64, 1000] {
            let total = |row: i64| (row % 7 != 3).then_some(50 - row);
            let people = |row: i64| (row % period != 0).then_some(row + 1);
            let inputs = [longs(rows, total), longs(rows, people)];
            let expected = |result: fn(Option<i64>, i64) -> Value<'static>| {
                Vec::from_iter(
                    (0..rows as i64).map(|row| people(row).map_or(NULL, |people| result(total(row), people))),
                )
            };
            let record = |total, people| {
                let shares = shares(total, people).unwrap();
                shares.map_or(NULL, |it| Value::Tuple(values![it.sign, it.each, it.day, it.exact]))
            };
            assert_eq!(call_batch("shares", &inputs, rows).unwrap(), expected(record));
            assert_eq!(call_batch("divides", &inputs, rows).unwrap(), expected(|a, b| divides(a, b).into()));
        }
    }
}

#[test]
fn a_row_that_stands_in_for_a_null_is_blamed_as_itself() {
    let inputs = [longs(128, Some), longs(128, |row| (row != 64).then_some(i64::from(row != 65)))];
    for name in ["shares", "divides"] {
        let error = call_batch(name, &inputs, 128).unwrap_err();
        assert_eq!(error.row(), Some(65));
        assert_says(error, &["(65, 0)"]);
    }
    let results = call_batch("try_shares", &inputs, 128).unwrap();
    assert_eq!(Vec::from_iter((0..128).filter(|row| results[*row].is_null())), [64, 65]);
}

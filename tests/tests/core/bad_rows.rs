//! What a few bad rows cost a `try_` call, counted in calls.

use std::cell::Cell;
use std::sync::Arc;

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::Int64Type;
use udf_runtime::arrow::array::{Date32Array, TimestampSecondArray};
use udf_runtime::chrono::Datelike;
use udf_runtime::{Batch, Completed, Error, Input, ScalarKernel};

use crate::support::*;

const ROWS: usize = 8192;

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

fn counted<T>(result: T) -> T {
    CALLS.set(CALLS.get() + 1);
    result
}

#[udf]
fn counted_year(date: Option<NaiveDate>) -> i32 {
    counted(date.map_or(-1, |date| date.year()))
}

#[udf(name = "counted_year")]
fn counted_year_of_datetime(at: NaiveDateTime) -> i32 {
    counted(at.year())
}

#[test]
fn dates_outside_the_calendar_cost_the_others_nothing() {
    let is_bad = |row: usize| row % 100 == 99;
    let days = (0..ROWS).map(|row| (row > 0).then_some(if is_bad(row) { i32::MAX } else { 0 }));
    let seconds = (0..ROWS).map(|row| if is_bad(row) { i64::MIN } else { 0 });
    let dates: ArrayRef = Arc::new(Date32Array::from_iter(days));
    for (array, first) in [(dates, -1), (Arc::new(TimestampSecondArray::from_iter_values(seconds)), 1970)] {
        CALLS.set(0);
        let years = call_batch("try_counted_year", &[array.clone().into()], ROWS).unwrap();
        let wanted =
            (0..ROWS).map(|row| if is_bad(row) { NULL } else { Value::Int(if row == 0 { first } else { 1970 }) });
        assert_eq!(years, wanted.collect::<Vec<_>>());
        assert_eq!(CALLS.get(), ROWS - ROWS / 100);
        assert_says(call_batch("counted_year", &[array.into()], ROWS).unwrap_err(), &["out of range"]);
    }
}

/// Gives up on a batch with a negative number, and blames the row that its constant makes of that one's.
struct GivesUp(fn(usize) -> Option<usize>);

impl ScalarKernel for GivesUp {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let column = counted(batch.column(0)?);
        let Some(row) = column.as_primitive::<Int64Type>().values().iter().position(|n| *n < 0) else {
            return Ok(column);
        };
        let error = Error::bad_row("it is negative");
        Err(self.0(row).into_iter().fold(error, Error::at_row).into())
    }
}

#[udf(factory("long,chararray"))]
fn gives_up(contract: &Contract) -> Result<Completed> {
    let blame: fn(usize) -> Option<usize> = match contract.constant(1).and_then(Value::as_str) {
        Some("rightly") => Some,
        Some("wrongly") => |row| Some(row / 2 + 1),
        _ => |_| None,
    };
    Ok(contract.scalar(Type::Long, GivesUp(blame)))
}

#[test]
fn a_kernel_that_gives_up_is_called_again_in_few_parts() {
    for (every, most_calls) in [(5000, 100), (1, ROWS + 20), (3, 2 * ROWS)] {
        let is_bad = |row: &usize| (row + 1).is_multiple_of(every);
        let numbers =
            column("long", (0..ROWS).map(|row| Value::Long(if is_bad(&row) { -1 } else { row as i64 })).collect());
        let wanted: Vec<_> = (0..ROWS).map(|row| if is_bad(&row) { NULL } else { Value::Long(row as i64) }).collect();
        for blame in ["rightly", "wrongly", "not"] {
            CALLS.set(0);
            let inputs: [Input; 2] = [numbers.clone(), constant(blame)];
            assert_eq!(call_batch("try_gives_up", &inputs, ROWS).unwrap(), wanted, "{blame}");
            assert!(CALLS.get() <= most_calls, "blamed {blame}, every {every} rows: {} calls", CALLS.get());
        }
    }
}

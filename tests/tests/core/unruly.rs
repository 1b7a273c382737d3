//! Safe code that works against the row loops. It may get an error or nonsense, but never an invalid array.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use udf_runtime::Input;

use crate::support::*;

fn numbers(rows: i64) -> [Input; 1] {
    [column("long", (0..rows).map(Value::Long).collect())]
}

#[udf]
fn trades_writers(_: i64, out: &mut StrWriter) {
    thread_local!(static SPARE: RefCell<StrWriter> = RefCell::default());
    out.push_str("日本");
    SPARE.with_borrow_mut(|spare| std::mem::swap(out, spare));
}

#[test]
fn a_writer_that_is_traded_for_one_with_other_rows_gives_an_error() {
    assert_says(call_batch("trades_writers", &numbers(100), 100).unwrap_err(), &["trades_writers", "for 100 rows"]);
}

struct Bomb;

impl IntoOutput for Bomb {
    type Output = i64;

    fn into_output(self) -> i64 {
        std::panic::resume_unwind(Box::new(()))
    }
}

#[udf]
fn goes_on_after_half_an_element(_: i64, out: &mut BagWriter<(&'static str, Option<Bomb>)>) {
    assert!(catch_unwind(AssertUnwindSafe(|| out.push(("half", Some(Bomb))))).is_err());
    out.push(("whole", None));
}

#[test]
fn half_an_element_gives_an_error() {
    assert_says(call_batch("goes_on_after_half_an_element", &numbers(3), 3).unwrap_err(), &["half_an_element failed"]);
}

#[udf]
fn fails_only_once(n: i64) -> Result<i64, Overflow> {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    if n == 70 && !HAS_FAILED.swap(true, Ordering::Relaxed) { Err(Overflow) } else { Ok(n) }
}

#[test]
fn an_error_that_does_not_recur_leaves_no_row_unwritten() {
    assert_eq!(call_batch("fails_only_once", &numbers(200), 200).unwrap(), read(numbers(200)[0].array()));
}

struct Liar(i64);

impl Iterator for Liar {
    type Item = i64;

    fn next(&mut self) -> Option<i64> {
        self.0 -= 1;
        (self.0 >= 0).then_some(self.0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (1, Some(1))
    }
}

#[udf]
fn lies_about_its_length(n: i64) -> BagOf<Liar> {
    BagOf(Liar(n))
}

#[test]
fn an_iterators_length_is_not_trusted() {
    let bags = [values![], values![0_i64], values![1_i64, 0_i64]];
    assert_eq!(call("lies_about_its_length", &numbers(3)), bags.map(Value::Bag));
}

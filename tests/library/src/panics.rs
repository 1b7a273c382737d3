//! A panic in each place where an author's code runs.

use std::fmt;

use udf_runtime::prelude::*;

struct PanicIn(String);

struct Unprintable;

impl fmt::Display for Unprintable {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        panic!("boom in display")
    }
}

/// Gives its argument, or panics where the constant says: `new`, `eval`, `nul`, `display` or `drop`.
#[udf]
impl PanicIn {
    fn new(place: &str) -> Self {
        assert!(place != "new", "boom in new");
        Self(place.to_owned())
    }

    fn eval(&self, n: i64) -> Result<i64, Unprintable> {
        match self.0.as_str() {
            "eval" => panic!("boom in eval"),
            "nul" => panic!("boom\0after a nul"),
            "display" => Err(Unprintable),
            _ => Ok(n),
        }
    }
}

impl Drop for PanicIn {
    fn drop(&mut self) {
        assert!(self.0 != "drop", "boom in drop");
    }
}

const IN_UPDATE: i64 = 1;
const IN_MERGE: i64 = 2;
const IN_FINISH: i64 = 3;

struct PanicAt;

/// The greatest number. It panics in `update` for a 1, in `merge` for a 2 and in `finish` for a 3.
#[udf(aggregate)]
impl PanicAt {
    fn update(greatest: &mut i64, n: i64) {
        assert!(n != IN_UPDATE, "boom in update");
        *greatest = n.max(*greatest);
    }

    fn merge(greatest: &mut i64, other: &i64) {
        assert!(*other != IN_MERGE, "boom in merge");
        *greatest = (*other).max(*greatest);
    }

    fn finish(greatest: &i64) -> i64 {
        assert!(*greatest != IN_FINISH, "boom in finish");
        *greatest
    }
}

/// The numbers from 1 to `last`, and then a panic.
#[udf(table, output = "n:long")]
fn panic_after(last: i64) -> impl Iterator<Item = i64> {
    (1..).inspect(move |n| assert!(*n <= last, "boom in next"))
}

//! Generated code relies on no name that an author could take away or take over.

#![no_implicit_prelude]
#![allow(dead_code, non_camel_case_types, non_upper_case_globals)]

use ::toolkit::{Record, StrWriter, udf};

struct Result;
struct Option;
struct Vec;
struct Ok;
struct Err;
struct Some;
struct None;
struct usize;
trait Default {}
trait Send {}

mod core {}
mod std {}
mod toolkit {}
mod linkme {}

const context: () = ();
const job: () = ();
const result: () = ();

#[udf]
fn r#match(r#type: i64) -> i64 {
    r#type
}

#[udf(overload(chararray) => Shout)]
fn shout(text: &str, out: &mut StrWriter) {
    out.push_str(text);
}

#[udf(table)]
fn upto(last: i64) -> ::core::ops::Range<i64> {
    0..last
}

#[derive(Record)]
struct Sum {
    r#in: i64,
}

struct Total(i64);

#[udf(aggregate)]
impl Total {
    fn new(start: i64) -> Self {
        Self(start)
    }

    fn reset() -> Sum {
        Sum { r#in: 0 }
    }

    fn update(state: &mut Sum, x: i64) {
        state.r#in += x;
    }

    fn retract(state: &mut Sum, x: i64) {
        state.r#in -= x;
    }

    fn merge(state: &mut Sum, other: &Sum) {
        state.r#in += other.r#in;
    }

    #[cfg(true)]
    fn finish(&self, state: &Sum) -> i64 {
        self.0 + state.r#in
    }

    #[cfg(false)]
    fn finish(state: &Missing) -> Missing {}
}

#[udf(overload(long) => Total(100))]
struct FromHundred;

macro_rules! sum_of_two {
    ($name:ident, $ty:ty, $($option:tt)*) => {
        #[udf($($option)*)]
        fn $name(a: $ty, b: $ty) -> $ty {
            a + b
        }
    };
}

sum_of_two!(add, f64, name = "plus");

#[udf]
#[cfg(false)]
fn absent(x: Missing) -> Missing {}

::toolkit::export!();

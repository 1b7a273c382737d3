//! Nulls, overloads, constants and row errors.

use std::num::ParseIntError;
use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::prelude::*;

/// Panics for a zero, so that a host which lets the junk under a null through is caught.
#[udf]
fn divide(a: i64, b: i64) -> i64 {
    a / b
}

#[udf]
fn add(a: i64, b: i64) -> Result<i64, Overflow> {
    a.try_add(b)
}

#[udf]
fn seven() -> i64 {
    7
}

/// A different number at each call.
#[udf(volatile)]
fn counter(_ignored: Rest<Option<i64>>) -> i64 {
    static CALLS: AtomicI64 = AtomicI64::new(0);
    // Hosts that run in several processes have several counters.
    (i64::from(std::process::id()) << 32) + CALLS.fetch_add(1, Ordering::Relaxed)
}

type MaybeLong = Option<i64>;
type Checked<T> = Result<T, Overflow>;

/// The negative, or zero for a null.
#[udf]
fn negative_or_zero(n: MaybeLong) -> Checked<MaybeLong> {
    n.unwrap_or(0).checked_neg().map(Some).ok_or(Overflow)
}

#[udf]
fn sum_all(numbers: Rest<i64>) -> i64 {
    numbers.iter().sum()
}

#[udf]
fn joined(separator: &str, parts: Rest<Option<&str>>) -> String {
    parts.iter().flatten().collect::<Vec<_>>().join(separator)
}

#[udf]
fn count_arguments(arguments: Rest<Option<Any>>) -> i64 {
    arguments.len() as i64
}

macro_rules! which {
    ($name:literal: $($parameter:ty => $shown:literal),*) => {$(
        const _: () = {
            /// The overload that was chosen.
            #[udf(name = $name)]
            fn which(_value: $parameter) -> &'static str {
                $shown
            }
        };
    )*};
}

which!("which": i64 => "long", f64 => "double", &str => "chararray", &[u8] => "bytearray");
which!("which_small": bool => "boolean", i8 => "tinyint", i32 => "int");
which!("which_time": NaiveDate => "date", Timestamp => "datetime");
which!("which_wide": i128 => "biginteger", Decimal => "bigdecimal");
which!("which_bag": Bag<i64> => "longs", Bag<f64> => "doubles", Bag<&str> => "texts");

#[udf(name = "tie")]
fn long_then_double(a: i64, b: f64) -> f64 {
    a as f64 + b
}

#[udf(name = "tie")]
fn double_then_long(a: f64, b: i64) -> f64 {
    a + b as f64
}

#[udf(for T in [i64, f64])]
fn square<T: Number>(x: T) -> Result<T, Overflow> {
    x.try_mul(x)
}

/// The first `count` characters. It takes an `int`, which a `long` constant must reach.
#[udf]
fn first_characters(text: &str, count: i32) -> &str {
    text.char_indices().nth(count.max(0) as usize).map_or(text, |(end, _)| &text[..end])
}

struct HasPrefix(String);

/// Whether the text starts with a constant, which may not be empty.
#[udf]
impl HasPrefix {
    fn new(prefix: &str) -> Result<Self> {
        if prefix.is_empty() { Err("the prefix is empty".into()) } else { Ok(Self(prefix.to_owned())) }
    }

    fn eval(&self, text: &str) -> bool {
        text.starts_with(&self.0)
    }
}

#[udf(overload(chararray) => HasPrefix("#"))]
struct IsComment;

struct Scaled(i64);

/// The number times a constant, which is 10 if it is left out.
#[udf]
impl Scaled {
    fn new(factor: Option<i64>) -> Self {
        Self(factor.unwrap_or(10))
    }

    fn eval(&self, n: i64) -> Result<i64, Overflow> {
        n.try_mul(self.0)
    }
}

struct Preparation(i64);

/// Which run of `new` served this row.
#[udf]
impl Preparation {
    fn new(_constant: &str) -> Self {
        static RUNS: AtomicI64 = AtomicI64::new(0);
        Self(RUNS.fetch_add(1, Ordering::Relaxed))
    }

    fn eval(&self, _row: i64) -> i64 {
        self.0
    }
}

struct RoundTo(DecimalType);

/// The decimal at a constant number of places, which becomes the result's scale.
#[udf]
impl RoundTo {
    fn new(places: i32) -> Result<Self> {
        Ok(Self(DecimalType::new(DecimalType::MAX_PRECISION, places.try_into()?).ok_or("too many decimal places")?))
    }

    fn output(&self) -> DecimalType {
        self.0
    }

    fn eval(&self, x: Decimal) -> Result<Decimal, Overflow> {
        x.rescale(self.0.scale(), Rounding::HalfUp)
    }
}

#[udf]
fn parse_long(text: &str) -> Result<i64, ParseIntError> {
    text.parse()
}

/// Each digit twice. It fails at any other character, with part of its result written.
#[udf]
fn double_digits(text: &str, out: &mut StrWriter) -> Result<()> {
    for c in text.chars() {
        if !c.is_ascii_digit() {
            return Err(format!("{c} is not a digit").into());
        }
        out.extend([c, c]);
    }
    Ok(())
}

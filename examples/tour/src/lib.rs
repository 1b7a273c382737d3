//! A short tour: one function for each thing that `#[udf]` can do.

use regex::Regex;
use udf_runtime::prelude::*;

// A line for each way in.
udf_runtime::export!();
udf_duckdb::export!(tour);
udf_sqlite::export!(tour);
udf_pig::export!(tour);
udf_polars::export!();
udf_postgres::export!(tour);
udf_spark::export!(tour);

/// The greatest common divisor.
#[udf]
pub fn gcd(a: i64, b: i64) -> Result<i64, Overflow> {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.try_into().map_err(|_| Overflow)
}

/// Grams as kilograms.
#[udf]
pub fn kilograms(grams: f64) -> f64 {
    grams / 1000.0
}

/// A five-digit ZIP code, whether it was stored as a number or as text.
#[udf(overload(long) => FromNumber, overload(chararray) => FromText)]
pub struct ZipCode;

struct FromNumber;
struct FromText;

#[udf(unlisted)]
impl FromNumber {
    fn eval(code: i64) -> String {
        format!("{code:05}")
    }
}

#[udf(unlisted)]
impl FromText {
    fn eval(code: &str) -> Option<&str> {
        code.get(..5)
    }
}

/// A number times itself, in its own type.
#[udf(for T in [i32, i64, f32, f64])]
pub fn square<T: Number>(x: T) -> Result<T, Overflow> {
    x.try_mul(x)
}

/// The text, or `unknown` for a null.
#[udf]
pub fn or_unknown(text: Option<&str>) -> &str {
    text.unwrap_or("unknown")
}

/// The whole number that the text spells. `try_parse_long` gives null where this fails.
#[udf]
pub fn parse_long(text: &str) -> Result<i64, std::num::ParseIntError> {
    text.trim().parse()
}

/// The parts that are not null, with a separator between them.
#[udf]
pub fn joined(separator: &str, parts: Rest<Option<&str>>, out: &mut StrWriter) {
    for (position, part) in parts.iter().flatten().enumerate() {
        out.push_str(if position == 0 { "" } else { separator });
        out.push_str(part);
    }
}

/// A compiled pattern.
pub struct Matches(Regex);

/// Whether the text matches a constant regular expression, which is compiled once.
#[udf]
impl Matches {
    /// Compiles the pattern.
    pub fn new(pattern: &str) -> Result<Self, regex::Error> {
        Regex::new(pattern).map(Self)
    }

    /// Tests one text.
    pub fn eval(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

/// Whether the text is one or more digits.
#[udf(overload(chararray) => Matches("^[0-9]+$"))]
pub struct IsDigits;

/// The type of a product.
pub struct DecimalProduct(DecimalType);

/// The exact product of two decimals, with as many digits as that takes.
#[udf(exact)]
impl DecimalProduct {
    /// Works out the result's type from the arguments'.
    pub fn new(contract: &Contract) -> Result<Self> {
        let (a, b) = (contract.decimal(0)?, contract.decimal(1)?);
        let precision = (a.precision() + b.precision()).min(DecimalType::MAX_PRECISION);
        Ok(Self(DecimalType::new(precision, a.scale() + b.scale()).ok_or("the product has too many decimal places")?))
    }

    /// The result's type.
    pub fn output(&self) -> DecimalType {
        self.0
    }

    /// Multiplies one pair.
    pub fn eval(&self, a: Decimal, b: Decimal) -> Result<Decimal, Overflow> {
        a.try_mul(b)
    }
}

/// The midnight that began this day, in the datetime's own zone.
#[udf(output = same_as(at))]
pub fn start_of_day(at: Timestamp) -> Result<Timestamp, Overflow> {
    at.with_local(at.local()?.date().and_time(NaiveTime::MIN))
}

/// A running sum and count.
#[derive(Default, Record)]
pub struct Tally {
    sum: f64,
    rows: i64,
}

/// The aggregate `mean`.
pub struct Mean;

/// The arithmetic mean, or null for no rows.
#[udf(aggregate)]
impl Mean {
    /// Adds a row.
    pub fn update(state: &mut Tally, x: f64) {
        state.sum += x;
        state.rows += 1;
    }

    /// Adds another state's rows.
    pub fn merge(state: &mut Tally, other: &Tally) {
        state.sum += other.sum;
        state.rows += other.rows;
    }

    /// The result.
    pub fn finish(state: &Tally) -> Option<f64> {
        (state.rows > 0).then(|| state.sum / state.rows as f64)
    }
}

/// Each word of the text, as a row.
#[udf(table, output = "word:chararray")]
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
}

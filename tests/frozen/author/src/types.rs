//! Each Rust type that a function can take or return.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use udf_runtime::prelude::*;

use self::own::*;

/// A name that joined the prelude would clash with these.
mod own {
    pub type Date = udf_runtime::chrono::NaiveDate;
    pub type Interval = udf_runtime::chrono::TimeDelta;
    pub type Text = String;
    pub type Error = &'static str;
}

#[udf(for T in [
    bool, i8, i16, i32, i64, i128, u8, u16, u32, u64, f32, f64, Decimal, String, Vec<u8>, NaiveDate, NaiveTime,
    TimeDelta, Timestamp, Vec<i64>, (i64, String), HashMap<String, i64>,
])]
fn same<T>(value: T) -> T {
    value
}

#[udf]
fn trimmed(text: Cow<'_, str>) -> Cow<'_, str> {
    text.trim().to_owned().into()
}

#[udf]
fn first_byte(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    bytes.get(..1).map(Cow::Borrowed)
}

#[udf]
fn or_zero(number: Option<i64>) -> i64 {
    number.unwrap_or(0)
}

#[udf]
fn day_before(date: Date) -> Result<Date, Error> {
    date.checked_sub_signed(Interval::days(1)).ok_or("too early")
}

#[udf]
fn wall_clock(at: NaiveDateTime) -> Text {
    at.to_string()
}

#[udf]
fn instant(at: DateTime<Utc>) -> DateTime<Utc> {
    at
}

#[udf]
fn midnight(at: Timestamp) -> Result<Timestamp, Overflow> {
    at.with_local(at.local()?.date().and_time(NaiveTime::MIN))
}

#[udf]
pub fn first_known(values: Rest<Option<i64>>) -> Option<i64> {
    values.iter().flatten().next()
}

#[udf]
pub fn backwards(values: Bag<'_, i64>) -> BagOf<impl Iterator<Item = i64>> {
    BagOf(values.iter().rev())
}

#[udf]
pub fn entries(map: Map<'_, i64>) -> BTreeMap<&str, i64> {
    map.iter().collect()
}

#[udf]
fn keys(map: BTreeMap<String, Option<i64>>) -> Vec<String> {
    map.into_keys().collect()
}

#[udf]
pub fn width(tuple: Tuple) -> u64 {
    tuple.len() as u64
}

#[udf]
fn owned(value: Value<'static>) -> Value<'static> {
    value
}

#[derive(Record)]
struct Person<'a> {
    name: &'a str,
    age: Option<i32>,
}

#[udf]
fn anonymous(person: Person<'_>) -> Person<'_> {
    Person { name: "?", ..person }
}

struct Celsius(f64);

impl FromArg for Celsius {
    type Arg<'a> = f64;

    fn from_arg(degrees: f64) -> Self {
        Self(degrees)
    }
}

struct Phase(bool);

impl IntoOutput for Phase {
    type Output = &'static str;

    fn into_output(self) -> &'static str {
        if self.0 { "ice" } else { "water" }
    }
}

#[udf]
fn phase(temperature: Celsius) -> Phase {
    Phase(temperature.0 <= 0.0)
}

#[udf]
pub fn label(name: &str, year: i64, out: &mut StrWriter) -> std::fmt::Result {
    out.push_str(name);
    out.push(' ');
    out.extend(['(']);
    write!(out, "{year}")?;
    std::fmt::Write::write_char(out, ')')
}

#[udf]
pub fn framed(bytes: &[u8], out: &mut BytesWriter) -> Option<()> {
    out.push(b'<');
    out.extend_from_slice(bytes);
    std::io::Write::write_all(out, b">").ok()
}

#[udf]
pub fn with_zero(values: Bag<i64>, out: &mut BagWriter<i64>) {
    out.push(0);
    out.extend(values);
}

//! A function for each type. Most change their argument, so that a host cannot pass by handing it back unread.

use std::collections::BTreeMap;

use udf_runtime::Date;
use udf_runtime::prelude::*;

macro_rules! successors {
    ($($name:ident: $integer:ty,)*) => {$(
        /// One more.
        #[udf]
        fn $name(n: $integer) -> Result<$integer, Overflow> {
            n.checked_add(1).ok_or(Overflow)
        }
    )*};
}

successors! {
    next_tinyint: i8, next_smallint: i16, next_int: i32, next_long: i64, next_biginteger: i128,
    next_utinyint: u8, next_usmallint: u16, next_uint: u32, next_ulong: u64,
}

#[udf]
fn negate(truth: bool) -> bool {
    !truth
}

#[udf]
fn half_float(x: f32) -> f32 {
    x / 2.0
}

#[udf]
fn half_double(x: f64) -> f64 {
    x / 2.0
}

#[udf(output = same_as(x))]
fn same_decimal(x: Decimal) -> Decimal {
    x
}

struct DecimalSum(DecimalType);

/// The exact sum, at the finer of the two scales.
#[udf(exact)]
impl DecimalSum {
    fn new(contract: &Contract) -> Result<Self> {
        let scale = contract.decimal(0)?.scale().max(contract.decimal(1)?.scale());
        Ok(Self(DecimalType::new(DecimalType::MAX_PRECISION, scale).ok_or("too many decimal places")?))
    }

    fn output(&self) -> DecimalType {
        self.0
    }

    fn eval(&self, a: Decimal, b: Decimal) -> Result<Decimal, Overflow> {
        a.try_add(b)
    }
}

#[udf]
fn upper(text: &str, out: &mut StrWriter) {
    out.extend(text.chars().flat_map(char::to_uppercase));
}

#[udf]
fn same_text(text: &str) -> &str {
    text
}

#[udf]
fn reverse_bytes(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().rev().copied().collect()
}

#[udf]
fn next_date(date: NaiveDate) -> Result<NaiveDate, Overflow> {
    date.succ_opt().ok_or(Overflow)
}

#[udf]
fn first_of_month(date: Date) -> Option<Date> {
    Date::from_ymd(date.year(), date.month(), 1)
}

#[udf(output = same_as(time))]
fn hour_later(time: NaiveTime) -> NaiveTime {
    time + TimeDelta::hours(1)
}

#[udf(output = same_as(at))]
fn day_later(at: Timestamp) -> Result<Timestamp, Overflow> {
    at.try_add(TimeDelta::days(1))
}

/// The midnight that began this day, in the datetime's own zone.
#[udf(output = same_as(at))]
fn start_of_day(at: Timestamp) -> Result<Timestamp, Overflow> {
    at.with_local(at.local()?.date().and_time(NaiveTime::MIN))
}

#[udf(output = same_as(span))]
fn twice_as_long(span: TimeDelta) -> Result<TimeDelta, Overflow> {
    span.checked_mul(2).ok_or(Overflow)
}

#[allow(non_snake_case, reason = "hosts must keep the letter case of a field")]
#[derive(Record)]
struct Place {
    lat: f64,
    Lon: f64,
}

#[udf]
fn antipode(place: Place) -> Place {
    Place { lat: -place.lat, Lon: place.Lon - 180.0_f64.copysign(place.Lon) }
}

#[udf]
fn bag_sum(numbers: Bag<Option<i64>>) -> i64 {
    numbers.iter().flatten().sum()
}

/// The numbers from 1 to `n`.
#[udf]
fn up_to(n: i64) -> Vec<i64> {
    (1..=n).collect()
}

#[udf]
fn look_up(map: Map<Option<i64>>, key: &str) -> Option<i64> {
    map.get(key).flatten()
}

#[udf]
fn word_counts(text: &str) -> BTreeMap<String, i64> {
    let mut counts = BTreeMap::new();
    text.split_whitespace().for_each(|word| *counts.entry(word.to_owned()).or_default() += 1);
    counts
}

#[derive(Record)]
struct Series {
    label: String,
    points: Vec<i64>,
}

/// The bag backwards, and each one's points too.
#[udf]
fn reverse_series(all: Bag<Series>) -> Vec<Series> {
    all.iter().rev().map(|one| Series { points: one.points.into_iter().rev().collect(), ..one }).collect()
}

#[udf(output = same_as(elements))]
fn reverse_bag(elements: Bag<Any>) -> Vec<Value<'static>> {
    elements.iter().rev().map(|element| element.value().into_owned()).collect()
}

/// The greater of two values of any one type.
#[udf(output = same_as(a))]
fn greater<'a>(a: Any<'a>, b: Any<'a>) -> Value<'a> {
    a.max(b).value()
}

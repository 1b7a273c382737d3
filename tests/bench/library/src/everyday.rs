//! Functions that people really write. `plain_` has the obvious body, and `tuned_` the best that the toolkit's types
//! allow. Where those are the same there is only the first.

use udf_runtime::chrono::{Datelike, Timelike};
use udf_runtime::prelude::*;
use udf_runtime::{Date, text};

#[udf]
fn plain_length(text: &str) -> i64 {
    text.chars().count() as i64
}

#[udf]
fn tuned_length(text: &str) -> i64 {
    text::length(text) as i64
}

#[udf]
fn plain_ends(text: &str) -> bool {
    text.ends_with(".org")
}

#[udf]
fn plain_contains(text: &str) -> bool {
    text.contains("late")
}

#[udf]
fn plain_trim(text: &str) -> &str {
    text.trim()
}

#[udf]
fn plain_domain(email: &str) -> &str {
    email.split('@').nth(1).unwrap_or("")
}

#[udf]
fn tuned_domain(email: &str) -> &str {
    text::split(email, '@').nth(1).unwrap_or("")
}

#[udf]
fn plain_lower(text: &str) -> String {
    text.to_lowercase()
}

#[udf]
fn tuned_lower(text: &str, out: &mut StrWriter) {
    text::lowercase(text, out);
}

#[udf]
fn plain_head(text: &str) -> String {
    text.chars().take(5).collect()
}

#[udf]
fn tuned_head(text: &str) -> &str {
    text::substring(text, 0, 5)
}

#[udf]
fn plain_replace(code: &str) -> String {
    code.replace('-', "")
}

#[udf]
fn tuned_replace(code: &str, out: &mut StrWriter) {
    text::split(code, '-').for_each(|part| out.push_str(part));
}

#[udf]
fn plain_pad(code: &str) -> String {
    format!("{code:0>16}")
}

#[udf]
fn tuned_pad(code: &str, out: &mut StrWriter) {
    text::pad_start(code, 16, '0', out);
}

#[udf]
fn plain_join(name: &str, code: &str) -> String {
    format!("{name} {code}")
}

#[udf]
fn tuned_join(name: &str, code: &str, out: &mut StrWriter) {
    out.push_str(name);
    out.push(' ');
    out.push_str(code);
}

#[udf]
fn plain_words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

#[udf]
fn tuned_words(text: &str) -> BagOf<impl Iterator<Item = &str>> {
    BagOf(text::split(text, ' '))
}

#[udf]
fn plain_year(date: NaiveDate) -> i32 {
    date.year()
}

#[udf]
fn tuned_year(date: Date) -> i32 {
    date.year()
}

#[udf]
fn plain_weekday(date: NaiveDate) -> u32 {
    date.weekday().number_from_monday()
}

#[udf]
fn tuned_weekday(date: Date) -> u8 {
    date.weekday().number_from_monday() as u8
}

#[udf]
fn plain_month_start(date: NaiveDate) -> Option<NaiveDate> {
    date.with_day(1)
}

#[udf]
fn tuned_month_start(date: Date) -> Result<Date, Overflow> {
    date.try_add_days(1 - date.day() as i32)
}

#[udf]
fn plain_hour(at: NaiveDateTime) -> u32 {
    at.hour()
}

#[udf]
fn tuned_hour(at: Timestamp) -> u32 {
    at.hour()
}

#[udf]
fn plain_day(at: NaiveDateTime) -> u32 {
    at.day()
}

#[udf]
fn tuned_day(at: Timestamp) -> u32 {
    at.day()
}

#[udf]
fn plain_or_else(x: Option<f64>, otherwise: f64) -> f64 {
    x.unwrap_or(otherwise)
}

#[derive(Record)]
struct Bounds {
    low: f64,
    high: f64,
}

#[udf]
fn plain_bounds(middle: f64, margin: f64) -> Bounds {
    Bounds { low: middle - margin, high: middle + margin }
}

#[udf]
fn plain_distance(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

#[udf]
fn plain_dot(a: Bag<f64>, b: Bag<f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

struct Largest;

#[udf(aggregate, name = "plain_max")]
impl Largest {
    fn update(largest: &mut Option<i64>, n: i64) {
        *largest = (*largest).max(Some(n));
    }

    fn merge(largest: &mut Option<i64>, other: &Option<i64>) {
        *largest = (*largest).max(*other);
    }

    fn finish(largest: &Option<i64>) -> Option<i64> {
        *largest
    }
}

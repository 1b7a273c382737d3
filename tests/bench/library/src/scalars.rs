//! Each does the work of a host's built-in. Where hosts differ, as in checking for overflow, there is one for each.

use udf_runtime::prelude::*;

#[udf]
fn checked_add(a: i64, b: i64) -> Result<i64, Overflow> {
    a.try_add(b)
}

#[udf]
pub fn wrapping_add(a: i64, b: i64) -> i64 {
    a.wrapping_add(b)
}

#[udf]
fn multiply(a: f64, b: f64) -> f64 {
    a * b
}

#[udf]
fn root(x: f64) -> f64 {
    x.sqrt()
}

#[udf]
fn hypot(a: f64, b: f64) -> f64 {
    a.hypot(b)
}

#[udf]
fn bytes_u32(text: &str) -> u32 {
    text.len() as u32
}

#[udf]
fn characters(text: &str) -> i64 {
    text.chars().count() as i64
}

#[udf]
fn characters_u32(text: &str) -> u32 {
    text.chars().count() as u32
}

#[udf]
fn starts_with(text: &str, prefix: &str) -> bool {
    text.starts_with(prefix)
}

#[udf]
fn trim(text: &str) -> &str {
    text.trim()
}

#[udf]
fn upper(text: &str) -> String {
    text.to_uppercase()
}

#[udf]
pub fn ascii_upper(text: &str) -> String {
    text.to_ascii_uppercase()
}

#[udf]
fn concat(a: &str, b: &str, out: &mut StrWriter) {
    out.push_str(a);
    out.push_str(b);
}

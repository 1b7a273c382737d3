//! The functions that the kernel benchmark races, as a library that it both links and loads.

use udf_runtime::prelude::*;

udf_runtime::export!();

/// The sum of two doubles.
#[udf]
pub fn add(a: f64, b: f64) -> f64 {
    a + b
}

/// The value, kept between two others.
#[udf]
pub fn clamp(x: f64, low: f64, high: f64) -> f64 {
    if x < low {
        low
    } else if x > high {
        high
    } else {
        x
    }
}

/// The sum of two longs.
#[udf]
pub fn checked_add(a: i64, b: i64) -> Result<i64, Overflow> {
    a.checked_add(b).ok_or(Overflow)
}

/// Whether the first is less.
#[udf]
pub fn less(a: i64, b: i64) -> bool {
    a < b
}

/// The finaliser of splitmix64.
#[udf]
pub fn mix(x: i64) -> i64 {
    let x = x as u64;
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (x ^ (x >> 31)) as i64
}

/// Two texts, one after the other.
#[udf]
pub fn concat(a: &str, b: &str, out: &mut StrWriter) {
    out.push_str(a);
    out.push_str(b);
}

/// The text without ASCII white space at its ends.
#[udf]
pub fn trim(text: &str) -> &str {
    text.trim_ascii()
}

/// The length in bytes.
#[udf]
pub fn byte_length(text: &str) -> i32 {
    text.len() as i32
}

/// The wrapping sum of a list.
#[udf]
pub fn list_sum(numbers: Bag<i64>) -> i64 {
    numbers.iter().fold(0, i64::wrapping_add)
}

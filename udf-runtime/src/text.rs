//! Everyday work on text, right for all of Unicode. ASCII takes a short cut, with no allocation.
//!
//! Lengths and positions count characters, as `str::chars` does and as SQL engines do.
//!
//! ```
//! use udf_runtime::prelude::*;
//! use udf_runtime::text;
//!
//! #[udf]
//! fn badge(name: &str, out: &mut StrWriter) {
//!     text::uppercase(text::substring(name, 0, 3), out);
//! }
//!
//! let mut out = StrWriter::default();
//! badge("émile", &mut out);
//! assert_eq!(out.as_str(), "ÉMI");
//! ```

use crate::typed::StrWriter;
use crate::value::is_ascii;

/// The number of characters.
#[inline(always)]
pub fn length(text: &str) -> usize {
    if is_ascii(text.as_bytes()) { text.len() } else { text.chars().count() }
}

/// Up to `count` characters from the one at `start`, which counts from zero. Past the end there are none.
#[inline(always)]
pub fn substring(text: &str, start: usize, count: usize) -> &str {
    let end = start.saturating_add(count).min(text.len());
    if is_ascii(&text.as_bytes()[..end]) { &text[start.min(end)..end] } else { wide_substring(text, start, count) }
}

#[inline(never)]
fn wide_substring(text: &str, start: usize, count: usize) -> &str {
    let byte_of = |text: &str, character: usize| text.char_indices().nth(character).map_or(text.len(), |(at, _)| at);
    let rest = &text[byte_of(text, start)..];
    &rest[..byte_of(rest, count)]
}

/// Writes what [`str::to_lowercase`] gives.
#[inline(always)]
pub fn lowercase(text: &str, out: &mut StrWriter) {
    if is_ascii(text.as_bytes()) {
        out.push_ascii(text, |byte| byte.to_ascii_lowercase());
    } else {
        out.push_str(&text.to_lowercase());
    }
}

/// Writes what [`str::to_uppercase`] gives.
#[inline(always)]
pub fn uppercase(text: &str, out: &mut StrWriter) {
    if is_ascii(text.as_bytes()) {
        out.push_ascii(text, |byte| byte.to_ascii_uppercase());
    } else {
        out.push_str(&text.to_uppercase());
    }
}

/// Writes enough of `fill` to make `width` characters, and then the text. Longer text is not cut.
#[inline(always)]
pub fn pad_start(text: &str, width: usize, fill: char, out: &mut StrWriter) {
    repeat(fill, width.saturating_sub(length(text)), out);
    out.push_str(text);
}

/// Writes the text, and then enough of `fill` to make `width` characters. Longer text is not cut.
#[inline(always)]
pub fn pad_end(text: &str, width: usize, fill: char, out: &mut StrWriter) {
    out.push_str(text);
    repeat(fill, width.saturating_sub(length(text)), out);
}

#[inline(always)]
fn repeat(fill: char, mut count: usize, out: &mut StrWriter) {
    const BLANKS: &str = "                                ";
    if !fill.is_ascii() {
        return out.extend(std::iter::repeat_n(fill, count));
    }
    while count > 0 {
        let some = count.min(BLANKS.len());
        out.push_ascii(&BLANKS[..some], move |_| fill as u8);
        count -= some;
    }
}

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

/// The parts that [`str::split`] gives. It is quicker on short parts.
#[inline(always)]
pub fn split(text: &str, separator: char) -> impl Iterator<Item = &str> + Clone {
    Parts { text, separator, start: 0, searched: 0, found: 0 }
}

#[derive(Clone)]
struct Parts<'a> {
    text: &'a str,
    separator: char,
    /// Of the next part.
    start: usize,
    /// The end of a window of 32 bytes.
    searched: usize,
    /// A bit for each place in that window where the separator may start, and that is yet to be passed.
    found: u32,
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a str> {
        const WINDOW: usize = u32::BITS as usize;
        let Self { text, separator, .. } = *self;
        loop {
            if self.found != 0 {
                let at = self.searched - WINDOW + self.found.trailing_zeros() as usize;
                self.found &= self.found - 1;
                if separator.is_ascii() || text[at..].starts_with(separator) {
                    return text.get(std::mem::replace(&mut self.start, at + separator.len_utf8())..at);
                }
            } else if let Some(rest @ [_, ..]) = text.as_bytes().get(self.searched..) {
                let first_byte = separator.encode_utf8(&mut [0; 4]).as_bytes()[0];
                self.found = places_of(first_byte, &rest[..rest.len().min(WINDOW)]);
                self.searched += WINDOW;
            } else {
                return text.get(std::mem::replace(&mut self.start, usize::MAX)..);
            }
        }
    }
}

/// A bit for each of up to 32 bytes, set where it is `wanted`.
#[inline(always)]
fn places_of(wanted: u8, bytes: &[u8]) -> u32 {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let in_word = |word: u64| {
        let differences = word ^ u64::from_ne_bytes([wanted; 8]);
        let equal = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        // The product gathers the top bit of each byte.
        (equal.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
    };
    match (bytes.len().checked_sub(8), bytes.first_chunk().zip(bytes.last_chunk())) {
        (Some(last), _) => {
            let word =
                |start: usize| u64::from_le_bytes(*bytes[start..].first_chunk().expect("it is not after the last"));
            let from = |start: usize| in_word(word(start.min(last))) << start.min(last);
            from(0) | from(8) | from(16) | from(last)
        }
        (None, Some((first, last))) => {
            let halves = in_word(u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32);
            halves & 0xf | (halves >> 4) << (bytes.len() - 4)
        }
        (None, None) => bytes.iter().rev().fold(0, |places, byte| places << 1 | u32::from(*byte == wanted)),
    }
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

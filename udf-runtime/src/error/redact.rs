//! Keeps the arguments of a `secret` function out of messages.

use std::fmt::Display;
use std::sync::LazyLock;

pub(crate) const MASK: &str = "***";

/// Whether `UDF_REDACT` makes every function `secret`. Any setting but an empty one or `0` does.
pub(crate) fn redacts_all() -> bool {
    static IS_SET: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("UDF_REDACT").is_some_and(|value| !value.is_empty() && value != "0"));
    *IS_SET
}

/// What a message calls a function: a [`Function`](crate::Function), or text where there is none yet.
pub trait FunctionName: Display {
    /// Whether messages must leave its arguments out.
    fn is_secret(&self) -> bool {
        redacts_all()
    }
}

impl FunctionName for str {}

impl FunctionName for String {}

impl<T: FunctionName + ?Sized> FunctionName for &T {
    fn is_secret(&self) -> bool {
        T::is_secret(self)
    }
}

/// The cause without what it quotes, its words that have a digit, and its words that occur in `arguments`.
///
/// A cause often repeats a part of a value, or something computed from it, and its author may be another crate's.
pub(crate) fn redacted(cause: impl Display, arguments: &str) -> String {
    /// A shorter word is inside almost any text.
    const SHORTEST_PART: usize = 3;
    // In lower case, `ß` and `SS` would differ.
    let arguments = arguments.to_uppercase();
    let is_given = |word: &str| match word.chars().count() {
        SHORTEST_PART.. => arguments.contains(word),
        _ => arguments.split(|c: char| !c.is_alphanumeric()).any(|given| given == word),
    };
    let (cause, mut kept) = (cause.to_string(), String::new());
    let mut rest = cause.as_str();
    while let Some(first) = rest.chars().next() {
        let is_opening_quote = matches!(first, '\'' | '"' | '`') && !kept.ends_with(char::is_alphanumeric);
        let (end, is_masked) = if is_opening_quote {
            // Up to the last mark, since the value may hold one, or to the end, since it may have been cut short.
            (rest[1..].rfind(first).map_or(rest.len(), |last| last + 2), true)
        } else if first.is_alphanumeric() {
            let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(rest);
            let is_bytes_prefix = word == "b" && rest[1..].starts_with(['\'', '"']);
            let is_script_line = [".py:", ".rb:", ".groovy:"].iter().any(|file| kept.ends_with(file));
            let has_digit = word.contains(char::is_numeric) && !is_script_line;
            (word.len(), is_bytes_prefix || has_digit || is_given(&word.to_uppercase()))
        } else {
            (first.len_utf8(), false)
        };
        if !is_masked {
            kept.push_str(&rest[..end]);
        } else if !kept.ends_with(MASK) {
            kept.push_str(MASK);
        }
        rest = &rest[end..];
    }
    kept
}

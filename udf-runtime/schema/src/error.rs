//! Errors that point at a position in the text.

use std::fmt;

/// Text that is not a schema, a type or a signature.
///
/// It prints the reason and, below it, the text with a caret under the position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    reason: String,
    position: usize,
    excerpt: String,
    caret: usize,
}

impl ParseError {
    pub(crate) fn new(text: &str, position: usize, reason: impl Into<String>) -> Self {
        const CONTEXT: usize = 60;
        let in_line = |c: &char| !matches!(c, '\n' | '\r');
        let mut shown: Vec<char> = text[..position].chars().rev().take_while(in_line).take(CONTEXT).collect();
        shown.reverse();
        let caret = shown.len();
        shown.extend(text[position..].chars().take_while(in_line).take(CONTEXT));
        let excerpt = shown.into_iter().map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self { reason: reason.into(), position, excerpt, caret }
    }

    /// What is wrong, in one line.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The byte offset of the mistake.
    pub fn position(&self) -> usize {
        self.position
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  {}\n  {:>width$}", self.reason, self.excerpt, "^", width = self.caret + 1)
    }
}

impl std::error::Error for ParseError {}

/// The candidate that `word` is most likely a misspelling of.
#[doc(hidden)]
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= 4)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= word.len().div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

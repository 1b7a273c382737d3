//! Splits schema text into tokens.

use std::fmt;

use crate::ParseError;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    /// A field name in backticks.
    Name(String),
    /// A time zone or a variant, in single quotes.
    Quoted(String),
    Ellipsis,
    Symbol(char),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Token::Word(text) | Token::Number(text) => write!(f, "`{text}`"),
            Token::Name(text) => write!(f, "`{text}`"),
            Token::Quoted(text) => write!(f, "'{text}'"),
            Token::Ellipsis => f.write_str("`...`"),
            Token::Symbol(symbol) => write!(f, "`{}`", symbol.escape_debug()),
            Token::End => f.write_str("the end"),
        }
    }
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// The word that `text` starts with, which may be empty. Pig's qualified names, such as `a::b`, are one word.
pub(crate) fn first_word(text: &str) -> &str {
    let mut end = 0;
    while let Some(part) = text[end..].strip_prefix(if end == 0 { "" } else { "::" })
        && part.starts_with(starts_word)
    {
        end = text.len() - part.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').len();
    }
    &text[..end]
}

/// The first token at or after `from`, with its start and end.
pub(crate) fn token_at(text: &str, from: usize) -> Result<(Token<'_>, usize, usize), ParseError> {
    let start = skip_blanks(text, from)?;
    let rest = &text[start..];
    let (token, length) = match rest.chars().next() {
        None => (Token::End, 0),
        Some(c) if starts_word(c) => {
            let word = first_word(rest);
            (Token::Word(word), word.len())
        }
        Some(_) if rest.strip_prefix('-').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
            let number = &rest[..rest.len() - rest[1..].trim_start_matches(|c: char| c.is_ascii_digit()).len()];
            (Token::Number(number), number.len())
        }
        Some(quote @ ('`' | '\'')) => {
            let (inside, length) =
                unquote(rest, quote).ok_or_else(|| ParseError::new(text, start, "this quote is never closed"))?;
            (if quote == '`' { Token::Name(inside) } else { Token::Quoted(inside) }, length)
        }
        Some(_) if rest.starts_with("...") => (Token::Ellipsis, 3),
        Some(c) => (Token::Symbol(c), c.len_utf8()),
    };
    Ok((token, start, start + length))
}

fn skip_blanks(text: &str, from: usize) -> Result<usize, ParseError> {
    let mut rest = text[from..].trim_start();
    loop {
        if rest.starts_with("--") {
            rest = rest.find(['\n', '\r']).map_or("", |end| &rest[end..]);
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || ParseError::new(text, text.len() - rest.len(), "this comment is never closed");
            rest = comment.split_once("*/").ok_or_else(unclosed)?.1;
        } else {
            return Ok(text.len() - rest.len());
        }
        rest = rest.trim_start();
    }
}

/// The text between the quotes, where a doubled quote stands for one, and the length with them.
fn unquote(quoted: &str, quote: char) -> Option<(String, usize)> {
    let mut inside = String::new();
    let mut rest = &quoted[1..];
    loop {
        let (part, after) = rest.split_once(quote)?;
        inside.push_str(part);
        match after.strip_prefix(quote) {
            Some(after) => rest = after,
            None => return Some((inside, quoted.len() - after.len())),
        }
        inside.push(quote);
    }
}

//! Reads Pig's `REGISTER` statement.

use datafusion::sql::sqlparser::tokenizer::{Location, Token, TokenWithSpan};

pub const SYNTAX: &str = "write REGISTER 'file' [USING engine] [AS namespace], or \
                          REGISTER $$source$$ USING engine [AS namespace]";

#[derive(Clone, PartialEq)]
pub struct Register {
    pub code: Code,
    pub engine: Option<String>,
    pub namespace: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Code {
    File(String),
    Inline(String),
}

/// Something in quotes, or a run of tokens with no space between, such as a path or a Java class.
type Part<'a> = &'a [&'a TokenWithSpan];

impl Register {
    /// Takes the tokens of `sql` that follow `REGISTER`.
    pub fn read(sql: &str, words: &[&TokenWithSpan]) -> Option<Self> {
        let is_joined = |a: &&TokenWithSpan, b: &&TokenWithSpan| {
            a.span.end == b.span.start && quoted(a).is_none() && quoted(b).is_none()
        };
        let mut parts = words.chunk_by(is_joined).peekable();
        let first = parts.next()?;
        let mut clause = |keyword: &str| match parts.next_if(|part| matches!(part, [only] if is_word(only, keyword))) {
            Some(_) => name(sql, parts.next()?).map(Some),
            None => Some(None),
        };
        let (engine, namespace) = (clause("using")?, clause("as")?);
        let code = match &first[0].token {
            Token::DollarQuotedString(source) if engine.is_some() => Code::Inline(source.value.clone()),
            _ => Code::File(name(sql, first)?),
        };
        parts.next().is_none().then_some(Self { code, engine, namespace })
    }
}

pub fn is_word(token: &TokenWithSpan, expected: &str) -> bool {
    matches!(&token.token, Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(expected))
}

fn quoted(token: &TokenWithSpan) -> Option<&str> {
    match &token.token {
        Token::SingleQuotedString(text) | Token::DoubleQuotedString(text) => Some(text),
        Token::Word(word) if word.quote_style.is_some() => Some(&word.value),
        Token::DollarQuotedString(source) => Some(&source.value),
        _ => None,
    }
}

/// What is not in quotes is taken from the source, since tokens such as `0x1F` do not print as they were written.
fn name(sql: &str, part: Part<'_>) -> Option<String> {
    let (first, last) = (part.first()?, part.last()?);
    let text = match (&first.token, quoted(first)) {
        (Token::DollarQuotedString(_), _) => return None,
        (_, Some(text)) => text,
        _ => sql.get(offset(sql, first.span.start)..offset(sql, last.span.end))?,
    };
    (!text.is_empty()).then(|| text.to_owned())
}

fn offset(sql: &str, at: Location) -> usize {
    let start: usize = sql.split_inclusive('\n').take(at.line as usize - 1).map(str::len).sum();
    start + sql[start..].chars().take(at.column as usize - 1).map(char::len_utf8).sum::<usize>()
}

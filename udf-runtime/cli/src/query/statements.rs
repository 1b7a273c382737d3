//! Splits SQL into statements, among them Pig's `REGISTER`.

use anyhow::{Result, anyhow};
use datafusion::sql::parser::{self, DFParserBuilder};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, TokenizerError};

use super::errors;

/// A chain such as `1 + 1 + ..` nests as deep as it is long, and everything that walks it recurses.
const MAX_TOKENS: usize = 500_000;
const REGISTER_SYNTAX: &str = "write REGISTER 'file' [USING engine] [AS namespace], or \
                               REGISTER $$source$$ USING engine [AS namespace]";

/// SQL, and the file that it came from.
pub struct Source {
    pub name: Option<String>,
    pub text: String,
}

pub struct Statement {
    pub line: u64,
    pub action: Action,
}

pub enum Action {
    Sql(Box<parser::Statement>),
    Register(Register),
}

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

fn tokenize(text: &str) -> Result<Vec<TokenWithSpan>, TokenizerError> {
    Tokenizer::new(&GenericDialect, text).tokenize_with_location()
}

fn is_significant(token: &&TokenWithSpan) -> bool {
    !matches!(token.token, Token::Whitespace(_))
}

/// Whether the text ends in a semicolon that is outside any quotes.
pub fn is_complete(text: &str) -> bool {
    match tokenize(text) {
        Ok(tokens) => tokens.iter().rfind(is_significant).is_none_or(|last| last.token == Token::SemiColon),
        Err(error) => !["Unterminated", "EOF"].iter().any(|sign| error.message.contains(sign)),
    }
}

impl Source {
    pub fn parse(&self) -> Result<Vec<Statement>> {
        let tokens = tokenize(&self.text).map_err(|error| errors::at(self, error.location, &error.message))?;
        let mut statements = Vec::new();
        for tokens in tokens.split(|token| token.token == Token::SemiColon) {
            let words: Vec<&TokenWithSpan> = tokens.iter().filter(is_significant).collect();
            let (Some(first), Some(last)) = (words.first(), words.last()) else { continue };
            let start = first.span.start;
            if words.len() > MAX_TOKENS {
                return Err(anyhow!("the statement on line {} has more than {MAX_TOKENS} tokens", start.line));
            }
            if let Some(odd) = words.iter().find(|word| matches!(word.token, Token::Char('‘' | '’' | '“' | '”')))
            {
                return Err(errors::at(
                    self,
                    odd.span.start,
                    "SQL needs straight quotes, ' or \", and this one is curly",
                ));
            }
            let action = if is_word(first, "register") {
                Action::Register(register(&words[1..]).ok_or_else(|| errors::at(self, start, REGISTER_SYNTAX))?)
            } else {
                Action::Sql(Box::new(self.sql(tokens, last.span.end)?))
            };
            statements.push(Statement { line: start.line, action });
        }
        Ok(statements)
    }

    fn sql(&self, tokens: &[TokenWithSpan], end: Location) -> Result<parser::Statement> {
        let parsed = DFParserBuilder::new(tokens.to_vec()).build().and_then(|mut parser| parser.parse_statements());
        parsed.map_err(|error| errors::syntax(self, error, end))?.pop_front().ok_or_else(|| anyhow!("no statement"))
    }
}

fn is_word(token: &TokenWithSpan, expected: &str) -> bool {
    matches!(&token.token, Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(expected))
}

/// Takes what follows `REGISTER`.
fn register(words: &[&TokenWithSpan]) -> Option<Register> {
    let (words, namespace) = clause(words, "as")?;
    let (words, engine) = clause(words, "using")?;
    let code = match words {
        [TokenWithSpan { token: Token::DollarQuotedString(source), .. }] if engine.is_some() => {
            Code::Inline(source.value.clone())
        }
        _ => Code::File(name(words)?),
    };
    Some(Register { code, engine, namespace })
}

/// Takes `keyword name` off the end, if it is there.
fn clause<'a, 'b>(words: &'a [&'b TokenWithSpan], keyword: &str) -> Option<(&'a [&'b TokenWithSpan], Option<String>)> {
    match words.iter().rposition(|word| is_word(word, keyword)) {
        Some(at) => Some((&words[..at], Some(name(&words[at + 1..])?))),
        None => Some((words, None)),
    }
}

/// Something in quotes, or a run of tokens with no space between, such as a path or a Java class.
fn name(words: &[&TokenWithSpan]) -> Option<String> {
    let part = |word: &&TokenWithSpan| match &word.token {
        Token::SingleQuotedString(text) | Token::DoubleQuotedString(text) => Some(text.clone()),
        Token::Word(word) => Some(word.value.clone()),
        Token::DollarQuotedString(_) => None,
        other => Some(other.to_string()),
    };
    let is_unbroken = words.windows(2).all(|pair| pair[0].span.end == pair[1].span.start);
    words.iter().map(part).collect::<Option<String>>().filter(|name| is_unbroken && !name.is_empty())
}

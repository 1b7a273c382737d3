//! Splits SQL into statements, among them Pig's `REGISTER`.

use anyhow::{Result, anyhow};
use datafusion::sql::parser::{self, DFParserBuilder};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, TokenizerError};

use super::register::{self, Register, is_word};
use super::{calls, errors};

/// A chain such as `1 + 1 + ..` nests as deep as it is long, and everything that walks it recurses.
const MAX_TOKENS: usize = 500_000;
/// Planning a chain of unions takes quadratic time.
const MAX_SELECTS: usize = 1000;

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
            if words.iter().filter(|word| is_word(word, "select")).count() > MAX_SELECTS {
                return Err(anyhow!("the statement on line {} has more than {MAX_SELECTS} SELECTs", start.line));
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
                let read = Register::read(&self.text, &words[1..]);
                Action::Register(read.ok_or_else(|| errors::at(self, start, register::SYNTAX))?)
            } else {
                Action::Sql(Box::new(self.sql(tokens, last.span.end)?))
            };
            statements.push(Statement { line: start.line, action });
        }
        Ok(statements)
    }

    fn sql(&self, tokens: &[TokenWithSpan], end: Location) -> Result<parser::Statement> {
        let mut tokens = tokens.to_vec();
        calls::free_keywords(&mut tokens);
        let parsed = DFParserBuilder::new(tokens).build().and_then(|mut parser| parser.parse_statements());
        parsed.map_err(|error| errors::syntax(self, error, end))?.pop_front().ok_or_else(|| anyhow!("no statement"))
    }
}

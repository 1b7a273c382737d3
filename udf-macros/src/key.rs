//! Reads an overload's key, and schema strings, with the parser that the runtime uses.

use proc_macro2::extra::DelimSpan;
use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use syn::{Error, LitStr};
use udf_schema::{ParseError, Signature};

pub struct OverloadKey {
    pub signature: Signature,
    /// The parentheses and all between them.
    pub span: Span,
}

impl OverloadKey {
    pub fn parse(tokens: TokenStream, parentheses: DelimSpan) -> syn::Result<Self> {
        let mut source = Source::default();
        source.write(tokens);
        source.starts.push((source.text.len(), parentheses.close()));
        let signature = source.text.parse().map_err(|error: ParseError| {
            let token = source.starts.iter().rev().find(|(start, _)| *start <= error.position());
            Error::new(token.map_or(parentheses.join(), |(_, span)| *span), error.reason())
        })?;
        Ok(Self { signature, span: parentheses.join() })
    }
}

/// Tokens as text, with the span at which each one starts.
#[derive(Default)]
struct Source {
    text: String,
    starts: Vec<(usize, Span)>,
}

impl Source {
    fn write(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::None => ("", ""),
                    };
                    self.word(open, group.span_open());
                    self.write(group.stream());
                    self.word(close, group.span_close());
                }
                TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint || mark.as_char() == '-' => {
                    self.word(&mark.to_string(), mark.span())
                }
                // A zone is written in double quotes here, since Rust has no strings in single ones.
                TokenTree::Literal(literal) => self.word(&format!("{literal} ").replace('"', "'"), literal.span()),
                other => self.word(&format!("{other} "), other.span()),
            }
        }
    }

    fn word(&mut self, text: &str, span: Span) {
        self.starts.push((self.text.len(), span));
        self.text.push_str(text);
    }
}

/// Stable Rust cannot point inside a string, so the message shows the position.
pub fn parse_literal<T: std::str::FromStr<Err = ParseError>>(literal: &LitStr) -> syn::Result<T> {
    literal.value().parse().map_err(|error: ParseError| Error::new(literal.span(), error))
}

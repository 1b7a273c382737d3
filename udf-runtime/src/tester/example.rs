//! Calls of literals that an author wrote, such as `matches('abc', '^a')`.

use udf_schema::MAX_DEPTH;

use super::subject::BoundCall;
use crate::error::Error;
use crate::registry::{Function, Overload, Registry};
use crate::resolve::{Argument, Call};
use crate::value::{Decimal, Value, abridged};

/// A call that resolves, with its arguments as they were written.
#[derive(Clone)]
pub(super) struct Example {
    pub(super) call: Call,
    pub(super) literals: Vec<Value<'static>>,
}

impl Example {
    /// An example among the settings, which must be a call that can be bound.
    pub(super) fn given<'a>(text: &str, registry: &'a Registry) -> Result<(&'a Function, Self), Error> {
        let read = || {
            let (name, literals) = parse(text)?;
            let function = registry.function(name)?;
            let example = Self::new(function, literals)?;
            BoundCall::new(&example.call)?;
            Ok((function, example))
        };
        read().map_err(|error: Error| Error::planning(format!("the example {}: {error}", abridged(&text.into()))))
    }

    /// The calls of the function in its help text. Other text in backticks, such as `f(x, y)`, is not an example.
    pub(super) fn documented(function: &Function) -> Vec<Self> {
        let names = [function.name().to_owned(), function.to_string(), function.qualified_name()];
        let docs = function.docs();
        let calls = quoted(&docs, '`').filter_map(|text| parse(text).ok());
        let own = calls.filter(|(name, _)| names.iter().any(|own| own.eq_ignore_ascii_case(name)));
        own.filter_map(|(_, literals)| Self::new(function, literals).ok()).collect()
    }

    /// This call, and the same with each number of the defaults that it leaves out, which are other overloads' calls.
    pub(super) fn with_defaults(self) -> Vec<Self> {
        let (function, short) = (self.call.function(), self.call.overload());
        let longer = |overload: &Overload| {
            let added = overload.signature().fixed().strip_prefix(short.signature().fixed())?.len();
            if added == 0 || overload.spec() != short.spec() {
                return None;
            }
            let defaults = (0..added).map(|later| overload.default(self.literals.len() + later).cloned());
            let literals = self.literals.iter().cloned().map(Some).chain(defaults).collect::<Option<_>>()?;
            Self::new(function, literals).ok()
        };
        [self.clone()].into_iter().chain(function.overloads().iter().filter_map(longer)).collect()
    }

    fn new(function: &Function, literals: Vec<Value<'static>>) -> Result<Self, Error> {
        let arguments: Vec<Argument> = literals.iter().cloned().map(Argument::from).collect();
        Ok(Self { call: function.resolve(&arguments)?, literals })
    }
}

/// The parts of the text that lie between a pair of `mark`s.
pub(super) fn quoted(text: &str, mark: char) -> impl Iterator<Item = &str> {
    text.split(mark).skip(1).step_by(2)
}

/// Literals are written as values print: `NULL`, `true`, `1.5`, `'it''s'`, `b'ab'`, `(1, 'a')`, `{1, 2}`, `['k'#1]`.
fn parse(text: &str) -> Result<(&str, Vec<Value<'static>>), Error> {
    let (name, rest) = text.split_once('(').ok_or_else(|| Error::planning("expected a call, such as f(1, 'a')"))?;
    let mut reader = Reader(rest);
    let literals = reader.list(")", |reader| reader.literal(0))?;
    if reader.0.trim().is_empty() { Ok((name.trim(), literals)) } else { Err(reader.expected("the end")) }
}

/// What is left to read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn require(&mut self, token: &str, what: &str) -> Result<(), Error> {
        if self.take(token) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn expected(&self, what: &str) -> Error {
        let place = if self.0.is_empty() { "the end".to_owned() } else { abridged(&self.0.into()) };
        Error::planning(format!("expected {what} at {place}"))
    }

    fn list<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.take(close) {
            if !items.is_empty() {
                self.require(",", &format!("`,` or `{close}`"))?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn literal(&mut self, depth: usize) -> Result<Value<'static>, Error> {
        let inner = |reader: &mut Self| reader.literal(depth + 1);
        if depth > MAX_DEPTH {
            Err(Error::planning(format!("values nest at most {MAX_DEPTH} deep")))
        } else if self.take("'") {
            Ok(self.text()?.into())
        } else if self.take("b'") {
            Ok(self.text()?.into_bytes().into())
        } else if self.take("(") {
            self.list(")", inner).map(Value::Tuple)
        } else if self.take("{") {
            self.list("}", inner).map(Value::Bag)
        } else if self.take("[") {
            let entry = |reader: &mut Self| {
                reader.require("'", "a key in single quotes")?;
                let key = reader.text()?;
                reader.require("#", "`#`")?;
                Ok((key.into(), inner(reader)?))
            };
            self.list("]", entry).map(Value::Map)
        } else {
            self.word()
        }
    }

    /// After the opening quote.
    fn text(&mut self) -> Result<String, Error> {
        let mut text = String::new();
        loop {
            let (part, rest) = self.0.split_once('\'').ok_or_else(|| Error::planning("a quote is not closed"))?;
            text.push_str(part);
            self.0 = rest;
            let Some(rest) = rest.strip_prefix('\'') else { return Ok(text) };
            text.push('\'');
            self.0 = rest;
        }
    }

    fn word(&mut self) -> Result<Value<'static>, Error> {
        let end = self.0.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)).unwrap_or(self.0.len());
        let (word, rest) = self.0.split_at(end);
        let value = match word.to_ascii_lowercase().as_str() {
            "null" => Value::Null,
            "true" => true.into(),
            "false" => false.into(),
            _ => number(word).ok_or_else(|| self.expected("a literal, such as 1, 'text' or NULL,"))?,
        };
        self.0 = rest;
        Ok(value)
    }
}

/// A long or a double, unless that would lose digits.
fn number(word: &str) -> Option<Value<'static>> {
    let near = word.parse::<i64>().map(Value::from).or_else(|_| word.parse::<f64>().map(Value::from)).ok()?;
    Some(word.parse::<Decimal>().ok().map(Value::from).filter(|exact| *exact != near).unwrap_or(near))
}

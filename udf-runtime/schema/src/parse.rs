//! The grammar, by recursive descent.

use std::collections::HashSet;
use std::str::FromStr;

use crate::lexer::{Token, token_at};
use crate::types::{BareWords, KEYWORDS, is_pig_scalar};
use crate::{
    DateTimeType, DecimalType, Field, Kind, MAX_DEPTH, MAX_VECTOR_LENGTH, ParseError, Schema, Signature, TimeUnit,
    Type, nearest,
};

type Parsed<T> = Result<T, ParseError>;

impl FromStr for Schema {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut parser = Parser::new(text, BareWords::AreNames)?;
        let schema = parser.schema()?;
        parser.end("`,` or the end")?;
        Ok(schema)
    }
}

impl FromStr for Type {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut parser = Parser::new(text, BareWords::AreTypes)?;
        let ty = parser.ty()?;
        parser.end("the end")?;
        Ok(ty)
    }
}

impl FromStr for Signature {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut parser = Parser::new(text, BareWords::AreTypes)?;
        let mut fixed = Vec::new();
        let mut more = parser.token != Token::End;
        while more {
            let ty = parser.field()?.ty;
            if parser.token == Token::Ellipsis {
                parser.advance()?;
                parser.end("the end, as only the last parameter can be variadic")?;
                return Ok(Signature::new(fixed, Some(ty)));
            }
            fixed.push(ty);
            more = parser.eat(',')?;
        }
        parser.end("`,`, `...` or the end")?;
        Ok(Signature::new(fixed, None))
    }
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    start: usize,
    end: usize,
    depth: usize,
    bare_words: BareWords,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, bare_words: BareWords) -> Parsed<Self> {
        let (token, start, end) = token_at(text, 0)?;
        Ok(Self { text, token, start, end, depth: 0, bare_words })
    }

    fn advance(&mut self) -> Parsed<()> {
        (self.token, self.start, self.end) = token_at(self.text, self.end)?;
        Ok(())
    }

    fn next_is(&self, symbols: &str) -> Parsed<bool> {
        Ok(matches!(token_at(self.text, self.end)?.0, Token::Symbol(c) if symbols.contains(c)))
    }

    fn eat(&mut self, symbol: char) -> Parsed<bool> {
        let found = self.token == Token::Symbol(symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn expect(&mut self, symbol: char, wanted: &str) -> Parsed<()> {
        if self.eat(symbol)? { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn end(&self, wanted: &str) -> Parsed<()> {
        if self.token == Token::End { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn expected(&self, wanted: &str) -> ParseError {
        self.error(self.start, format!("expected {wanted}, found {}", self.token))
    }

    fn error(&self, position: usize, reason: String) -> ParseError {
        ParseError::new(self.text, position, reason)
    }

    fn schema(&mut self) -> Parsed<Schema> {
        let mut fields = Vec::new();
        let mut names = HashSet::new();
        loop {
            let start = self.start;
            let field = self.field()?;
            if let Some(name) = &field.name
                && !names.insert(name.clone())
            {
                return Err(self.error(start, format!("the field name `{name}` is used twice")));
            }
            fields.push(field);
            if !self.eat(',')? {
                return Ok(fields.into_iter().collect());
            }
        }
    }

    /// Takes `name:`, if that is what comes.
    fn label(&mut self) -> Parsed<Option<String>> {
        let name = match &self.token {
            Token::Word(word) if self.next_is(":")? => (*word).to_owned(),
            Token::Name(name) if self.next_is(":")? => name.clone(),
            _ => return Ok(None),
        };
        self.advance()?;
        self.advance()?;
        Ok(Some(name))
    }

    fn field(&mut self) -> Parsed<Field> {
        if let Some(name) = self.label()? {
            return Ok(Field::named(name, self.ty()?));
        }
        if self.bare_words == BareWords::AreTypes {
            return Ok(self.ty()?.into());
        }
        let name = match &self.token {
            Token::Word(word) if !is_pig_scalar(word) && !self.next_is("({[")? => (*word).to_owned(),
            Token::Name(name) => name.clone(),
            Token::Word(_) | Token::Symbol('(' | '{' | '[') => return Ok(self.ty()?.into()),
            // `:date` is an unnamed date, since `date` alone would be a name.
            Token::Symbol(':') if matches!(token_at(self.text, self.end)?.0, Token::Word(word) if !is_pig_scalar(word)) =>
            {
                self.advance()?;
                return Ok(self.ty()?.into());
            }
            _ => return Err(self.expected("a field name or a type")),
        };
        self.advance()?;
        Ok(Field::named(name, Type::ByteArray))
    }

    fn ty(&mut self) -> Parsed<Type> {
        let start = self.start;
        let keyword = match self.token {
            Token::Word(word) if word.eq_ignore_ascii_case("enum") => return self.variants(),
            Token::Word(word) => {
                let known = KEYWORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
                let (_, ty) = known.ok_or_else(|| self.error(start, unknown_type(word)))?;
                self.advance()?;
                Some(ty)
            }
            _ => None,
        };
        match (keyword, &self.token) {
            (None | Some(Type::Tuple(_)), Token::Symbol('(')) => self.nested(Self::tuple).map(Type::Tuple),
            (None | Some(Type::Bag(_)), Token::Symbol('{')) => self.nested(Self::bag).map(Type::Bag),
            (None | Some(Type::Map(_)), Token::Symbol('[')) => self.nested(Self::map),
            (Some(Type::Tuple(_)), Token::Symbol('{' | '[')) => Err(self.expected("`(`, as in `tuple(a:int)`")),
            (Some(Type::Bag(_)), Token::Symbol('(' | '[')) => Err(self.expected("`{`, as in `bag{(a:int)}`")),
            (Some(Type::Map(_)), Token::Symbol('(' | '{')) => Err(self.expected("`[`, as in `map[int]`")),
            (Some(Type::BigDecimal(_)), Token::Symbol('(')) => self.decimal(start),
            (Some(Type::DateTime(_)), Token::Symbol('(')) => self.datetime(),
            (Some(Type::Time(_)), Token::Symbol('(')) => self.unit_alone().map(Type::Time),
            (Some(Type::Duration(_)), Token::Symbol('(')) => self.unit_alone().map(Type::Duration),
            (Some(ty), Token::Symbol('[')) if is_vector_element(ty) => self.vector(ty),
            (Some(ty), _) => Ok(ty.clone()),
            (None, _) => Err(self.expected("a type")),
        }
    }

    fn nested<T>(&mut self, inside: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(self.start, format!("types nest at most {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let parsed = inside(self);
        self.depth -= 1;
        parsed
    }

    fn tuple(&mut self) -> Parsed<Schema> {
        self.expect('(', "a tuple, as in `{(int)}`")?;
        let schema = if self.token == Token::Symbol(')') { Schema::default() } else { self.schema()? };
        self.expect(')', "`,` or `)`")?;
        Ok(schema)
    }

    fn bag(&mut self) -> Parsed<Schema> {
        self.advance()?;
        // Pig prints an open bag as `{null:}`.
        let may_be_open = self.label()?.is_none_or(|label| label.eq_ignore_ascii_case("null"));
        if may_be_open && self.eat('}')? {
            return Ok(Schema::default());
        }
        if matches!(self.token, Token::Word(word) if word.eq_ignore_ascii_case("tuple")) {
            self.advance()?;
        }
        let schema = self.tuple()?;
        self.expect('}', "`}`, as a bag holds one kind of tuple")?;
        Ok(schema)
    }

    fn map(&mut self) -> Parsed<Type> {
        self.advance()?;
        if self.eat(']')? {
            return Ok(Type::Map(None));
        }
        self.label()?;
        let first = self.ty()?;
        let map = if self.eat('#')? { Type::map_from(first, self.ty()?) } else { Type::map_of(first) };
        self.expect(']', "`]`, as in `[double]` for keys of text or `[long#double]`")?;
        Ok(map)
    }

    fn vector(&mut self, number: &Type) -> Parsed<Type> {
        self.advance()?;
        let mut length = None;
        if self.token != Token::Symbol(']') {
            let start = self.start;
            length = self.number("the length or `]`")?.parse().ok().filter(|n| (1..=MAX_VECTOR_LENGTH).contains(n));
            if length.is_none() {
                return Err(self.error(start, format!("a vector's length is 1 to {MAX_VECTOR_LENGTH}")));
            }
        }
        self.expect(']', "`]`")?;
        Ok(Type::Vector(Box::new(number.clone()), length))
    }

    fn variants(&mut self) -> Parsed<Type> {
        self.advance()?;
        self.expect('(', "the variants, as in `enum('low','high')`")?;
        let (mut labels, mut seen) = (Vec::new(), HashSet::new());
        loop {
            let Token::Quoted(label) = &self.token else { return Err(self.expected("a variant in single quotes")) };
            if !seen.insert(label.clone()) {
                return Err(self.error(self.start, format!("the variant '{label}' is listed twice")));
            }
            labels.push(label.clone());
            self.advance()?;
            if !self.eat(',')? {
                return self.expect(')', "`,` or `)`").map(|()| Type::Enum(labels));
            }
        }
    }

    fn decimal(&mut self, start: usize) -> Parsed<Type> {
        self.advance()?;
        let precision = self.number("the precision")?;
        let scale = if self.eat(',')? { self.number("the scale")? } else { "0" };
        self.expect(')', "`)`")?;
        let sizes = precision.parse().ok().zip(scale.parse().ok());
        match sizes.and_then(|(precision, scale)| DecimalType::new(precision, scale)) {
            None => {
                Err(self.error(start, "a decimal's precision is 1 to 38, and its scale is no more than that".into()))
            }
            decimal => Ok(Type::BigDecimal(decimal)),
        }
    }

    fn number(&mut self, wanted: &str) -> Parsed<&'a str> {
        let Token::Number(digits) = self.token else { return Err(self.expected(wanted)) };
        self.advance()?;
        Ok(digits)
    }

    fn datetime(&mut self) -> Parsed<Type> {
        let unit = self.unit()?;
        let mut zone = None;
        if self.eat(',')? {
            let Token::Quoted(name) = &self.token else {
                return Err(self.expected("a time zone in single quotes"));
            };
            zone = Some(name.as_str().into());
            self.advance()?;
        }
        self.expect(')', "`)`")?;
        Ok(Type::DateTime(Some(DateTimeType { unit, zone })))
    }

    fn unit_alone(&mut self) -> Parsed<Option<TimeUnit>> {
        let unit = self.unit()?;
        self.expect(')', "`)`")?;
        Ok(Some(unit))
    }

    fn unit(&mut self) -> Parsed<TimeUnit> {
        use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
        self.advance()?;
        let unit = [Second, Millisecond, Microsecond, Nanosecond]
            .into_iter()
            .find(|unit| matches!(self.token, Token::Word(word) if word.eq_ignore_ascii_case(unit.symbol())))
            .ok_or_else(|| self.expected("a unit: `s`, `ms`, `us` or `ns`"))?;
        self.advance()?;
        Ok(unit)
    }
}

fn is_vector_element(ty: &Type) -> bool {
    Kind::of(ty).is_number() && !matches!(ty, Type::BigInteger | Type::BigDecimal(_))
}

fn unknown_type(word: &str) -> String {
    let rust_name = match word {
        "i8" => Some("tinyint"),
        "i16" => Some("smallint"),
        "i32" => Some("int"),
        "i64" => Some("long"),
        "i128" => Some("biginteger"),
        "u8" => Some("utinyint"),
        "u16" => Some("usmallint"),
        "u32" => Some("uint"),
        "u64" => Some("ulong"),
        "f32" => Some("float"),
        "f64" => Some("double"),
        "str" => Some("chararray"),
        "bytes" => Some("bytearray"),
        _ => None,
    };
    match rust_name.or_else(|| nearest(word, KEYWORDS.iter().map(|(name, _)| *name))) {
        Some(name) => format!("unknown type `{word}`; did you mean `{name}`?"),
        None => format!("unknown type `{word}`; types are named like `int`, `double` and `chararray`"),
    }
}

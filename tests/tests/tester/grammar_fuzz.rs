//! Random text never makes the parsers panic, and what prints parses back.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use fastrand::Rng;
use udf_runtime::prelude::*;
use udf_runtime::{DateTimeType, ErrorKind, MAX_DEPTH, ParseError, RowBuffer, Signature};

const WORDS: &str = "int long chararray bytearray BOOLEAN bigdecimal decimal datetime time duration date any null \
    tuple bag map text a t é 日本 _x 9 0 38 39 -2 99999999999999999999 us ns 'UTC' 'it''s' '' `a` `a``b` ``";
const MARKS: &[&str] =
    &["(", ")", "{", "}", "[", "]", ",", ",", ":", ":", "...", ".", "::", " ", "\n", "'", "`", "\0", "-", "🐧"];

fn token(rng: &mut Rng) -> &'static str {
    if rng.bool() { MARKS[rng.usize(..MARKS.len())] } else { word(rng) }
}

fn word(rng: &mut Rng) -> &'static str {
    rng.choice(WORDS.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn random_type(rng: &mut Rng, depth: usize) -> Type {
    let unit = rng.choice([TimeUnit::Second, TimeUnit::Millisecond, TimeUnit::Microsecond, TimeUnit::Nanosecond]);
    match rng.usize(..if depth == 0 { 7 } else { 11 }) {
        0 => Type::BigDecimal(DecimalType::new(rng.u8(..=39), rng.i8(-39..=39))),
        1 => Type::Time(unit),
        2 => Type::Duration(unit),
        3 => {
            let zone = rng.choice([None, Some("UTC"), Some("+05:30"), Some("it's, (odd)")]).unwrap();
            Type::DateTime(unit.map(|unit| DateTimeType { unit, zone: zone.map(Into::into) }))
        }
        4..7 => word(rng).parse().unwrap_or(Type::ULong),
        7 | 8 => Type::Tuple(random_schema(rng, depth - 1, 0)),
        9 => Type::Bag(random_schema(rng, depth - 1, 0)),
        _ => Type::map_of(random_type(rng, depth - 1)),
    }
}

fn random_schema(rng: &mut Rng, depth: usize, least: usize) -> Schema {
    let mut fields: Vec<Field> = Vec::new();
    for _ in 0..rng.usize(least..4) {
        let name = rng.bool().then(|| token(rng).to_owned());
        let name = name.filter(|name| fields.iter().all(|field| field.name.as_ref() != Some(name)));
        fields.push(Field { name, ty: random_type(rng, depth) });
    }
    fields.into_iter().collect()
}

#[track_caller]
fn assert_parses_back<T: FromStr<Err = ParseError> + Display + Debug + PartialEq>(value: T) {
    let printed = value.to_string();
    assert_eq!(printed.parse(), Ok(value), "{printed}");
}

/// Gives how many of the three parsers accept the text.
fn parse_each_way(text: &str) -> usize {
    let outcomes = [
        text.parse::<Schema>().map(assert_parses_back),
        text.parse::<Type>().map(assert_parses_back),
        text.parse::<Signature>().map(assert_parses_back),
    ];
    assert!(outcomes.iter().all(|outcome| outcome.as_ref().err().is_none_or(|error| !error.to_string().is_empty())));
    outcomes.iter().flatten().count()
}

#[test]
fn random_types_schemas_and_signatures_parse_back() {
    let mut rng = udf_fuzz::rng();
    for _ in 0..1500 {
        assert_parses_back(random_type(&mut rng, 3));
        assert_parses_back(random_schema(&mut rng, 2, 1));
        let fixed = (0..rng.usize(..3)).map(|_| random_type(&mut rng, 2)).collect();
        assert_parses_back(Signature::new(fixed, rng.bool().then(|| random_type(&mut rng, 1))));
    }
}

#[test]
fn random_and_damaged_text_is_refused_or_parses_back() {
    let mut rng = udf_fuzz::rng();
    let mut accepted = 0;
    for _ in 0..5000 {
        accepted += parse_each_way(&(0..rng.usize(..8)).map(|_| token(&mut rng)).collect::<String>());
        let mut text = random_schema(&mut rng, 2, 1).to_string();
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..4));
        text.replace_range(start..end, if rng.bool() { token(&mut rng) } else { "" });
        accepted += parse_each_way(&text);
    }
    assert!((1000..15_000).contains(&accepted), "the inputs must try both outcomes, but {accepted} were accepted");
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_far_past_it() {
    for (open, close) in [("(", ")"), ("[", "]"), ("{(", ")}"), ("bag{t:tuple(a:", ")}")] {
        let nested = |depth: usize| format!("{}int{}", open.repeat(depth), close.repeat(depth));
        assert_eq!([MAX_DEPTH, MAX_DEPTH + 1, 20_000].map(|depth| parse_each_way(&nested(depth))), [3, 0, 0], "{open}");
    }
}

type Nested<'a> = (i8, Option<Decimal>, Bag<'a, (Timestamp, TimeDelta)>, Map<'a, (NaiveDate, NaiveTime, f32)>);

#[udf(namespace = "grammar")]
fn parsed(values: Nested<'_>) -> i64 {
    (values.2.iter().count() + values.3.iter().count()) as i64
}

#[test]
fn damaged_untyped_text_is_parsed_or_is_its_rows_error() {
    const TEXT: &str = "(-128,1.5e3,{(2024-02-29T23:59:59+05:30,3 days 4 hours)},[é#(9999-12-31,00:00:01.5,inf)])";
    let (mut rng, mut refused, registry) = (udf_fuzz::rng(), 0, Registry::linked().unwrap());
    let parsed = registry.resolve("parsed", &[Type::ByteArray.into()]).unwrap().scalar().unwrap();
    let call = |bytes: &[u8]| parsed.call_row(&[bytes.into()], &mut RowBuffer::default()).map(Value::into_owned);
    assert_eq!(call(TEXT.as_bytes()), Ok(Value::Long(2)));
    let stock = [TEXT.as_bytes(), b"99999e+-.\xff"].concat();
    for _ in 0..5000 {
        let mut text = TEXT.as_bytes().to_vec();
        (0..rng.usize(1..4)).for_each(|_| udf_fuzz::damage(&mut text, &stock, &mut rng));
        if let Err(error) = call(&text) {
            assert_eq!(error.kind(), ErrorKind::Row, "{error}");
            refused += 1;
        }
    }
    assert!((1000..4950).contains(&refused), "the inputs must try both outcomes, but {refused} were refused");
}

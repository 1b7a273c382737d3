//! Containers as JSON, for an engine that lacks their types. What is printed here parses back.

use std::fmt;
use std::io::{self, Write};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use udf_schema::{MAX_DEPTH, Schema, Type};

use super::spelled;
use crate::column::Budget;
use crate::error::Error;
use crate::value::{Cell, Value, uuid_text};

/// The value that `json` spells. Where the type is open, the JSON decides.
///
/// # Errors
/// A row's error if it is malformed or does not fit the type.
pub fn parse(json: &str, ty: &Type) -> Result<Value<'static>, Error> {
    let malformed = |error| Error::bad_row(format!("{ty} is passed as JSON, which this is not: {error}"));
    check_limits(json)?;
    read(serde_json::from_str(json).map_err(malformed)?, ty)
}

/// Asked first, since reading goes over the text once for each level, and a value is far larger than its text.
fn check_limits(json: &str) -> Result<(), Error> {
    // An element's value and its raw text, or a key as it is read and as it is kept.
    const ITEM: usize = size_of::<Value<'_>>() + size_of::<&RawValue>();
    const LEAST_ALLOCATION: usize = 32;
    let (mut depth, mut bytes, mut is_in_string, mut is_escaped) = (0, json.len(), false, false);
    for byte in json.bytes() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => (is_in_string, bytes) = (!is_in_string, bytes + LEAST_ALLOCATION / 2),
            _ if is_in_string => {}
            b'[' | b'{' if depth == MAX_DEPTH => {
                return Err(Error::bad_row(format!("the JSON nests more than {MAX_DEPTH} deep")));
            }
            b'[' | b'{' => (depth, bytes) = (depth + 1, bytes + ITEM + LEAST_ALLOCATION),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' | b':' => bytes += ITEM,
            _ => {}
        }
    }
    Budget::default().spend(bytes).map_err(|_| too_large("the values of the JSON take"))
}

fn too_large(what: &str) -> Error {
    Error::execution(format!("{what} more than {} bytes, or more memory than is left", i32::MAX))
}

/// Collects with no room to spare, which `collect` cannot do through a `Result`.
fn all<T>(items: impl ExactSizeIterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let mut all = Vec::with_capacity(items.len());
    for item in items {
        all.push(item?);
    }
    Ok(all)
}

/// Works on the raw text, so that no number passes through a double on its way to a decimal.
fn read(raw: &RawValue, ty: &Type) -> Result<Value<'static>, Error> {
    let json = raw.get();
    let misfit = || Error::bad_row(format!("the JSON {} does not fit the type {ty}", Cell::Text(json.as_bytes())));
    let first = json.as_bytes()[0];
    let elements = || serde_json::from_str::<Vec<&RawValue>>(json).map_err(Error::bad_row);
    let entries = || serde_json::Deserializer::from_str(json).deserialize_map(Entries).map_err(Error::bad_row);
    let tuple = |fields: Vec<&RawValue>, schema: &Schema| {
        if fields.len() != schema.fields().len() && !schema.fields().is_empty() {
            return Err(misfit());
        }
        let ty = |position: usize| schema.fields().get(position).map_or(&Type::Any, |field| &field.ty);
        all(fields.into_iter().enumerate().map(|(position, raw)| read(raw, ty(position))))
    };
    let inside = ty.element().unwrap_or(Type::Any);
    Ok(match (first, ty) {
        (b'n', _) => Value::Null,
        (_, Type::Json) => json.to_owned().into(),
        (b'[', Type::Vector(number, _)) => {
            let element = |raw: &RawValue| match read(raw, number)? {
                // Only what is infinite as a double is meant to be.
                Value::Float(x) if x.is_infinite() => read(raw, &Type::Double),
                other => Ok(other),
            };
            Value::Bag(all(elements()?.into_iter().map(element))?).cast(ty)?
        }
        (b'{', Type::KeyedMap(key, value)) => {
            let entry = |(text, raw): (String, _)| {
                let bare = || read(serde_json::from_str(&text).ok()?, key).ok().filter(|key| !key.is_null());
                Ok(Value::Tuple(vec![string(text.clone(), key).or_else(bare).ok_or_else(misfit)?, read(raw, value)?]))
            };
            Value::Bag(all(entries()?.into_iter().map(entry))?)
        }
        (b'[', Type::Bag(_) | Type::Any) => Value::Bag(all(elements()?.into_iter().map(|raw| read(raw, &inside)))?),
        (b'{', Type::Map(_) | Type::Any) => {
            let entry = |(key, raw): (String, _)| Ok((key.into(), read(raw, &inside)?));
            Value::Map(all(entries()?.into_iter().map(entry))?)
        }
        (b'[', Type::Tuple(schema)) => Value::Tuple(tuple(elements()?, schema)?),
        (b'{', Type::Tuple(schema)) => Value::Tuple(tuple(in_order(entries()?, schema).ok_or_else(misfit)?, schema)?),
        (b't' | b'f', Type::Boolean | Type::Any) => (first == b't').into(),
        (b'"', _) => string(serde_json::from_str(json).map_err(Error::bad_row)?, ty).ok_or_else(misfit)?,
        (b'-' | b'0'..=b'9', _) => number(json, ty).ok_or_else(misfit)?,
        _ => return Err(misfit()),
    })
}

/// Keeps the order of an object's entries, and any key that comes twice.
struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }
}

/// An object's values in the order of the schema, whose names it must have, no more and no fewer.
fn in_order<'a>(mut entries: Vec<(String, &'a RawValue)>, schema: &Schema) -> Option<Vec<&'a RawValue>> {
    let Some(names) = names(schema) else { return Some(entries.into_iter().map(|(_, raw)| raw).collect()) };
    let take = |name: &str| {
        let exact = entries.iter().position(|(key, _)| key == name);
        let position = exact.or_else(|| entries.iter().position(|(key, _)| key.eq_ignore_ascii_case(name)))?;
        Some(entries.swap_remove(position).1)
    };
    names.into_iter().map(take).collect::<Option<_>>().filter(|_| entries.is_empty())
}

fn names(schema: &Schema) -> Option<Vec<&str>> {
    let names: Option<Vec<_>> = schema.fields().iter().map(|field| field.name.as_deref()).collect();
    names.filter(|names| !names.is_empty())
}

fn string(text: String, ty: &Type) -> Option<Value<'static>> {
    match ty {
        Type::CharArray | Type::Any => Some(text.into()),
        Type::ByteArray => hex::decode(text).ok().map(Value::from),
        Type::Float | Type::Double if text == "NaN" => number(&text, ty),
        _ => spelled::parse(&text, ty).ok(),
    }
}

fn number(digits: &str, ty: &Type) -> Option<Value<'static>> {
    match (digits.parse::<i64>(), ty) {
        (_, Type::Float) => digits.parse::<f32>().ok().map(Value::from),
        (_, Type::Double) => digits.parse::<f64>().ok().map(Value::from),
        (Ok(whole @ (0 | 1)), Type::Boolean) => Some((whole == 1).into()),
        (Ok(whole), _) => Value::from(whole).cast(ty).ok(),
        (_, Type::Any) if digits.contains(['.', 'e', 'E']) => number(digits, &Type::Double),
        (_, Type::Any) => spelled::parse(digits, &Type::BigInteger).ok(),
        _ => spelled::parse(digits, &Type::BigDecimal(None)).ok()?.cast(ty).ok(),
    }
}

/// The JSON of a value of this type.
///
/// # Errors
/// It is past the limit of size.
pub fn print(value: &Value<'_>, ty: &Type) -> Result<Vec<u8>, Error> {
    let mut out = Printed::default();
    append(value, ty, &mut out).map_err(|error| error.downcast().unwrap_or_else(Error::execution))?;
    Ok(out.bytes)
}

/// Escapes and the names of fields can make the text many times as large as the value.
#[derive(Default)]
struct Printed {
    bytes: Vec<u8>,
    budget: Budget,
}

impl Write for Printed {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.budget.spend(bytes.len()).map_err(|_| io::Error::other(too_large("the JSON of a result takes")))?;
        self.bytes.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn append(value: &Value<'_>, ty: &Type, out: &mut Printed) -> io::Result<()> {
    let inside = ty.element().unwrap_or(Type::Any);
    match value {
        Value::Null => out.write_all(b"null"),
        Value::Bag(entries) if let Type::KeyedMap(key, item) = ty => {
            let pairs = entries
                .iter()
                .filter_map(|entry| if let Value::Tuple(pair) = entry { pair.first_chunk() } else { None });
            let named = pairs.map(|[name, value]| Ok((key_text(name, key)?, value))).collect::<io::Result<Vec<_>>>()?;
            list(b"{}", named.iter().map(|(name, value)| (Some(name.as_str()), *value, &**item)), out)
        }
        Value::CharArray(json) if *ty == Type::Json => out.write_all(json.as_bytes()),
        Value::ByteArray(uuid) if *ty == Type::Uuid => {
            write!(out, "\"{}\"", uuid_text(uuid).map_err(io::Error::other)?)
        }
        Value::Bag(elements) => list(b"[]", elements.iter().map(|element| (None, element, &inside)), out),
        Value::Map(entries) => list(b"{}", entries.iter().map(|(key, value)| (Some(&**key), value, &inside)), out),
        Value::Tuple(values) => {
            let unknown = Schema::default();
            let schema = if let Type::Tuple(schema) = ty { schema } else { &unknown };
            let names = names(schema);
            let fields = values.iter().enumerate().map(|(position, value)| {
                let name = names.as_ref().and_then(|names| names.get(position).copied());
                (name, value, schema.fields().get(position).map_or(&Type::Any, |field| &field.ty))
            });
            list(if names.is_some() { b"{}" } else { b"[]" }, fields, out)
        }
        Value::CharArray(text) => Ok(serde_json::to_writer(out, text)?),
        Value::ByteArray(bytes) => {
            out.write_all(b"\"")?;
            bytes.iter().try_for_each(|byte| write!(out, "{byte:02X}"))?;
            out.write_all(b"\"")
        }
        Value::Float(_) | Value::Double(_) => match value.as_f64() {
            Some(x) if x.is_nan() => out.write_all(b"\"NaN\""),
            // As SQLite writes them.
            Some(x) if x.is_infinite() => out.write_all(if x > 0.0 { b"9.0e+999" } else { b"-9.0e+999" }),
            _ => write!(out, "{value}"),
        },
        Value::Boolean(truth) => write!(out, "{truth}"),
        // Most readers of JSON would round a wider number to a double.
        _ => match value.as_integer().map(i64::try_from) {
            Some(Ok(whole)) => write!(out, "{whole}"),
            _ => write!(out, "\"{}\"", spelled::print(value).map_err(io::Error::other)?),
        },
    }
}

/// JSON's keys are text, so one that is not is written as its own JSON.
fn key_text(key: &Value<'_>, ty: &Type) -> io::Result<String> {
    let json = print(key, ty).map_err(io::Error::other)?;
    serde_json::from_slice(&json).or_else(|_| String::from_utf8(json).map_err(io::Error::other))
}

fn list<'a>(
    brackets: &[u8; 2],
    items: impl Iterator<Item = (Option<&'a str>, &'a Value<'a>, &'a Type)>,
    out: &mut Printed,
) -> io::Result<()> {
    out.write_all(&brackets[..1])?;
    for (position, (key, value, ty)) in items.enumerate() {
        if position > 0 {
            out.write_all(b",")?;
        }
        if let Some(key) = key {
            serde_json::to_writer(&mut *out, key)?;
            out.write_all(b":")?;
        }
        append(value, ty, out)?;
    }
    out.write_all(&brackets[1..])
}

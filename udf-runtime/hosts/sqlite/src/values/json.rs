//! Containers as JSON.

use std::fmt::{self, Write};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use udf_runtime::host::dynamic::Cell;
use udf_runtime::{Error, MAX_DEPTH, Schema, Type, Value};

use super::text;

pub(super) fn parse(json: &str, ty: &Type) -> Result<Value<'static>, Error> {
    let malformed = |error| Error::bad_row(format!("{ty} is passed as JSON, which this is not: {error}"));
    let raw = serde_json::from_str(json).map_err(malformed)?;
    if is_too_deep(json) {
        return Err(Error::bad_row(format!("the JSON nests more than {MAX_DEPTH} deep")));
    }
    read(raw, ty)
}

/// Asked first, since reading goes over the text once for each level. The JSON is well formed.
fn is_too_deep(json: &str) -> bool {
    let (mut depth, mut is_in_string, mut is_escaped) = (0, false, false);
    json.bytes().any(|byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth -= 1,
            _ => {}
        }
        depth > MAX_DEPTH
    })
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
        let types = schema.fields().iter().map(|field| &field.ty).chain(std::iter::repeat(&Type::Any));
        fields.into_iter().zip(types).map(|(raw, ty)| read(raw, ty)).collect::<Result<_, _>>()
    };
    let inside = ty.element().unwrap_or(Type::Any);
    Ok(match (first, ty) {
        (b'n', _) => Value::Null,
        (b'[', Type::Bag(_) | Type::Any) => {
            Value::Bag(elements()?.into_iter().map(|raw| read(raw, &inside)).collect::<Result<_, _>>()?)
        }
        (b'{', Type::Map(_) | Type::Any) => {
            let entry = |(key, raw): (String, _)| Ok((key.into(), read(raw, &inside)?));
            Value::Map(entries()?.into_iter().map(entry).collect::<Result<_, Error>>()?)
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
        Type::ByteArray => {
            let digit = |byte: &u8| char::from(*byte).to_digit(16);
            let byte = |pair: &[u8]| Some((digit(pair.first()?)? * 16 + digit(pair.get(1)?)?) as u8);
            text.as_bytes().chunks(2).map(byte).collect::<Option<Vec<u8>>>().map(Value::from)
        }
        Type::Float | Type::Double if text == "NaN" => number(&text, ty),
        _ => text::parse(&text, ty).ok(),
    }
}

fn number(digits: &str, ty: &Type) -> Option<Value<'static>> {
    match (digits.parse::<i64>(), ty) {
        (_, Type::Float) => digits.parse::<f32>().ok().map(Value::from),
        (_, Type::Double) => digits.parse::<f64>().ok().map(Value::from),
        (Ok(whole @ (0 | 1)), Type::Boolean) => Some((whole == 1).into()),
        (Ok(whole), _) => Value::from(whole).cast(ty).ok(),
        (_, Type::Any) if digits.contains(['.', 'e', 'E']) => number(digits, &Type::Double),
        (_, Type::Any) => text::parse(digits, &Type::BigInteger).ok(),
        _ => text::parse(digits, &Type::BigDecimal(None)).ok()?.cast(ty).ok(),
    }
}

pub(super) fn print(value: &Value<'_>, ty: &Type, out: &mut String) -> udf_runtime::Result<()> {
    let inside = ty.element().unwrap_or(Type::Any);
    match value {
        Value::Null => out.push_str("null"),
        Value::Bag(elements) => list("[]", elements.iter().map(|element| (None, element, &inside)), out)?,
        Value::Map(entries) => list("{}", entries.iter().map(|(key, value)| (Some(&**key), value, &inside)), out)?,
        Value::Tuple(values) => {
            let unknown = Schema::default();
            let schema = if let Type::Tuple(schema) = ty { schema } else { &unknown };
            let names = names(schema);
            let fields = values.iter().enumerate().map(|(position, value)| {
                let name = names.as_ref().and_then(|names| names.get(position).copied());
                (name, value, schema.fields().get(position).map_or(&Type::Any, |field| &field.ty))
            });
            list(if names.is_some() { "{}" } else { "[]" }, fields, out)?;
        }
        Value::CharArray(text) => out.push_str(&serde_json::to_string(text)?),
        Value::ByteArray(bytes) => {
            out.push('"');
            bytes.iter().try_for_each(|byte| write!(out, "{byte:02X}"))?;
            out.push('"');
        }
        Value::Float(_) | Value::Double(_) => match value.as_f64() {
            Some(x) if x.is_nan() => out.push_str("\"NaN\""),
            // As SQLite writes them.
            Some(x) if x.is_infinite() => out.push_str(if x > 0.0 { "9.0e+999" } else { "-9.0e+999" }),
            _ => write!(out, "{value}")?,
        },
        Value::Boolean(truth) => write!(out, "{truth}")?,
        // SQLite's JSON functions would round a wider number to a double.
        _ => match value.as_integer().map(i64::try_from) {
            Some(Ok(whole)) => write!(out, "{whole}")?,
            _ => write!(out, "\"{}\"", text::print(value)?)?,
        },
    }
    Ok(())
}

fn list<'a>(
    brackets: &str,
    items: impl Iterator<Item = (Option<&'a str>, &'a Value<'a>, &'a Type)>,
    out: &mut String,
) -> udf_runtime::Result<()> {
    out.push_str(&brackets[..1]);
    for (position, (key, value, ty)) in items.enumerate() {
        out.push_str(if position == 0 { "" } else { "," });
        if let Some(key) = key {
            write!(out, "{}:", serde_json::to_string(key)?)?;
        }
        print(value, ty, out)?;
    }
    out.push_str(&brackets[1..]);
    Ok(())
}

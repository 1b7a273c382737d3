//! Reads a `bytearray` as the untyped text that it is in Pig.

use arrow_array::timezone::Tz;
use chrono::{NaiveDate, TimeDelta, Timelike};
use udf_schema::{TimeUnit, Type};

use super::refined::vector;
use super::{Decimal, Timestamp, Value, Zone, abridged, iso};
use crate::error::Error;
use crate::types::Kind;

/// A `bytearray` as another type. It is text, but for the 16 bytes of a UUID and the little-endian floats of a vector.
///
/// # Errors
/// A row's error that shows the bytes.
pub fn read_bytes(bytes: &[u8], ty: &Type) -> Result<Value<'static>, Error> {
    let unreadable = |why: &str| Error::bad_row(format!("cannot read {} as {ty}{why}", abridged(&bytes.into())));
    match ty {
        Type::Uuid if bytes.len() == 16 => Ok(bytes.to_vec().into()),
        Type::Vector(number, length) => match bytes.as_chunks() {
            _ if **number != Type::Float => Err(unreadable(": only a vector of `float` is passed as bytes")),
            (floats, []) => vector(floats.iter().map(|float| f32::from_le_bytes(*float).into()).collect(), *length),
            _ => Err(unreadable(": each float takes 4 bytes")),
        },
        _ => std::str::from_utf8(bytes).ok().and_then(|text| parse(text, ty)).ok_or_else(|| unreadable("")),
    }
}

fn parse(text: &str, ty: &Type) -> Option<Value<'static>> {
    let trimmed = text.trim();
    let inside = |open: char, close: char| split(trimmed.strip_prefix(open)?.strip_suffix(close)?);
    match ty {
        Type::CharArray => Some(text.to_owned().into()),
        Type::Json | Type::Enum(_) | Type::Uuid => Value::from(text.to_owned()).cast(ty).ok(),
        Type::ByteArray => Some(text.as_bytes().to_vec().into()),
        Type::Boolean => trimmed.to_ascii_lowercase().parse::<bool>().ok().map(Value::from),
        Type::Float => trimmed.parse::<f32>().ok().map(Value::from),
        Type::Double => trimmed.parse::<f64>().ok().map(Value::from),
        Type::Tuple(schema) => {
            let parts = inside('(', ')').filter(|parts| parts.len() == schema.fields().len())?;
            let fields = parts.into_iter().zip(schema.fields()).map(|(part, field)| field_value(part, &field.ty));
            fields.collect::<Option<_>>().map(Value::Tuple)
        }
        Type::Bag(schema) => {
            let element = ty.element()?;
            let read = |part: &str| match &element {
                Type::Tuple(_) => parse(part, &Type::Tuple(schema.clone())),
                only => field_value(part.trim().strip_prefix('(')?.strip_suffix(')')?, only),
            };
            entries(inside('{', '}')?).map(read).collect::<Option<_>>().map(Value::Bag)
        }
        Type::Map(Some(element)) => {
            let read = |part: &str| {
                let (key, value) = part.split_once('#')?;
                Some((key.trim().to_owned().into(), field_value(value, element)?))
            };
            entries(inside('[', ']')?).map(read).collect::<Option<_>>().map(Value::Map)
        }
        _ if Kind::of(ty).is_number() => match trimmed.parse::<i128>() {
            Ok(whole) => Value::from(whole).cast(ty).ok(),
            Err(_) => Value::from(trimmed.parse::<Decimal>().ok()?).cast(ty).ok(),
        },
        _ => temporal(trimmed, Kind::of(ty))?.cast(ty).ok(),
    }
}

/// Inside a container, Pig writes a null as nothing.
fn field_value(text: &str, ty: &Type) -> Option<Value<'static>> {
    if text.is_empty() { Some(Value::Null) } else { parse(text, ty) }
}

fn entries(parts: Vec<&str>) -> impl Iterator<Item = &str> {
    let is_empty = matches!(parts[..], [only] if only.trim().is_empty());
    parts.into_iter().skip(usize::from(is_empty))
}

/// Splits at the commas that are outside all brackets.
fn split(text: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    let (mut start, mut depth) = (0, 0usize);
    for (position, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth = depth.checked_sub(1)?,
            b',' if depth == 0 => {
                parts.push(&text[start..position]);
                start = position + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    (depth == 0).then_some(parts)
}

/// ISO 8601 dates and times, and durations such as `30 minutes`.
pub(super) fn temporal(text: &str, kind: Kind) -> Option<Value<'static>> {
    Some(match kind {
        // chrono alone would read `01-02-03` as the year 1.
        Kind::Date if text.find('-') == Some(4) || iso::after_year(text).is_some() => {
            text.parse::<NaiveDate>().ok()?.into()
        }
        Kind::Time => {
            let time = iso::time(text)?;
            // A leap second is the start of the next minute, which must be within the day.
            let whole = time.with_nanosecond(0)?;
            let (time, past_midnight) = whole.overflowing_add_signed(TimeDelta::nanoseconds(time.nanosecond().into()));
            (past_midnight == 0).then_some(time)?.into()
        }
        Kind::DateTime if let Some((reading, zone)) = with_zone_name(text) => {
            let Value::DateTime(local) = temporal(reading, kind)? else { return None };
            let local = local.local().ok().filter(|_| local.zone.is_none())?;
            Timestamp::in_zone(0, TimeUnit::Second, Some(zone)).with_local(local).ok()?.utc().ok()?.into()
        }
        Kind::DateTime => iso::timestamp(text)?,
        Kind::Interval => iso::interval(text)?.into(),
        Kind::Duration => iso::duration(text)?.into(),
        _ => return None,
    })
}

/// Splits off a zone's name at the end, which Arrow would look up in its own, older rules.
fn with_zone_name(text: &str) -> Option<(&str, Zone)> {
    let time = iso::after_year(text)?.get("01-01T".len()..)?;
    let at = text.len() - time.len() + time.find(char::is_alphabetic)?;
    let (reading, name) = text.split_at(at);
    // People mean other zones by abbreviations such as BST and CST than ICU does.
    let is_plain = name.contains('/') || name.parse::<Tz>().is_ok();
    Some((reading.trim_end(), is_plain.then(|| Zone::named(name).ok())??))
}

//! Scalars as text, for an engine that lacks their types. What is printed here parses back.

use chrono::{DateTime, FixedOffset};
use udf_schema::Type;

use crate::error::Error;
use crate::value::{Cell, Decimal, Timestamp, Value};

/// The wide number, time, UUID or variant that `text` spells.
///
/// # Errors
/// A row's error if it does not fit the type.
pub fn parse(text: &str, ty: &Type) -> Result<Value<'static>, Error> {
    let misfit = || Error::bad_row(format!("{} does not fit the type {ty}", Cell::Text(text.as_bytes())));
    let trimmed = text.trim();
    match ty {
        Type::ULong | Type::BigInteger | Type::BigDecimal(_) => {
            Value::from(trimmed.parse::<Decimal>().map_err(|_| misfit())?).cast(ty)
        }
        Type::DateTime(_) => datetime(trimmed).ok_or_else(misfit)?.cast(ty),
        _ => Value::from(text).cast(ty).map(Value::into_owned),
    }
}

/// An offset in the text becomes the value's zone, since there is no column to have one.
fn datetime(text: &str) -> Option<Value<'static>> {
    let Ok(Value::DateTime(at)) = Value::from(text).cast(&Type::DateTime(None)) else { return None };
    let offset = at.zone().and_then(|_| {
        let sign = text.rfind(['+', '-']).filter(|sign| *sign > 10 && !text[..*sign].ends_with(char::is_alphabetic))?;
        let spelled =
            DateTime::<FixedOffset>::parse_from_str(&format!("2000-01-01 00:00{}", &text[sign..]), "%F %R%#z");
        Some(*spelled.ok()?.offset())
    });
    let Some(offset) = offset.filter(|offset| offset.local_minus_utc() != 0) else { return Some(at.into()) };
    Some(Timestamp::new(at.ticks(at.unit()).ok()?, at.unit(), Some(offset.to_string().parse().ok()?)).into())
}

/// Times are written as SQLite's date functions write and read them; a duration is one of their modifiers.
///
/// # Errors
/// A row's error if a time is out of the calendar's range.
pub fn print(value: &Value<'_>) -> Result<String, Error> {
    Ok(match value {
        Value::DateTime(at) => match at.offset() {
            // Old zones have offsets with seconds, which SQLite cannot read.
            Some(offset) if offset.local_minus_utc() % 60 != 0 => {
                format!("{}+00:00", at.utc().map_err(Error::bad_row)?.naive_utc())
            }
            Some(offset) => format!("{}{offset}", at.local().map_err(Error::bad_row)?),
            None => at.local().map_err(Error::bad_row)?.to_string(),
        },
        Value::Duration(span) => {
            let nanoseconds = i128::from(span.num_seconds()) * 1_000_000_000 + i128::from(span.subsec_nanos());
            let seconds = Decimal::new(nanoseconds, 9).to_string();
            format!("{} seconds", seconds.trim_end_matches('0').trim_end_matches('.'))
        }
        other => other.to_string(),
    })
}

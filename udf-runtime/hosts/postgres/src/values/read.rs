//! A datum as a value.

use std::ffi::CStr;
use std::ptr::with_exposed_provenance;

use udf_runtime::chrono::NaiveTime;
use udf_runtime::host::dynamic::utf8;
use udf_runtime::host::json;
use udf_runtime::{Date, DateTimeType, Error, Interval, TimeUnit, Timestamp, Type, Value};

use super::shape::Shape;
use super::{EPOCH_DAYS, EPOCH_MICROSECONDS, numeric};
use crate::builtin::Builtin;
use crate::protocol::{Datum, NullableDatum};
use crate::server::{self, Split};

/// The value as `wanted`: the shape's own type, or what `choose` put in its place.
///
/// # Safety
/// The datum is of that shape, and outlives the value.
pub(crate) unsafe fn read<'a>(datum: NullableDatum, shape: &Shape, wanted: &Type) -> Result<Value<'a>, Error> {
    let NullableDatum { value, is_null: false } = datum else { return Ok(Value::Null) };
    // SAFETY: each arm reads what that shape's datums are, and parts are of the shapes that their container lists.
    unsafe {
        match shape {
            Shape::Builtin(builtin) => scalar(value, *builtin, wanted),
            Shape::Decimal(_) => scalar(value, Builtin::Numeric, wanted),
            Shape::Padded => text(checked(server::bytes(value)?)?.trim_end_matches(' '), wanted),
            Shape::Literal => text(checked(CStr::from_ptr(with_exposed_provenance(value)).to_bytes())?, wanted),
            Shape::Printed(ty) => text(server::print(*ty, value)?, wanted),
            Shape::Domain(_, base) => read(datum, base, wanted),
            Shape::Array(_, element) => {
                let split = Split::array(value)?;
                nested(&mut split.parts(), split.lengths(), element, wanted)
            }
            Shape::Row(row) | Shape::Record(Some(row)) if let Type::Tuple(schema) = wanted => {
                let split = Split::row(value)?;
                if matches!(shape, Shape::Record(_)) && split.identity() != row.identity {
                    return Err(changed_record());
                }
                if split.types() != row.types {
                    return Err(Error::execution("its type was altered; call the function in a new transaction"));
                }
                let fields = split.parts().zip(&row.fields).zip(schema.fields());
                let values = fields.map(|((part, (_, shape)), field)| read(part, shape, &field.ty));
                values.collect::<Result<_, _>>().map(Value::Tuple)
            }
            Shape::Row(_) | Shape::Record(_) => Err(changed_record()),
        }
    }
}

fn changed_record() -> Error {
    Error::execution("the records do not all have the same fields; cast them to a composite type")
}

fn checked(bytes: &[u8]) -> Result<&str, Error> {
    utf8(bytes).ok_or_else(|| Error::bad_row("the text is not valid UTF-8"))
}

/// An array's dimensions are bags within bags.
unsafe fn nested<'a>(
    parts: &mut dyn Iterator<Item = NullableDatum>,
    lengths: &[i32],
    element: &Shape,
    wanted: &Type,
) -> Result<Value<'a>, Error> {
    let inside = wanted.element().unwrap_or(Type::Any);
    let wants_more = matches!(inside, Type::Bag(_) | Type::Vector(..)) && !matches!(element.ty(""), Type::Bag(_));
    // SAFETY: the parts are of the element's shape.
    let items: Result<Vec<_>, _> = unsafe {
        match (lengths, wants_more) {
            ([], _) => Ok(Vec::new()),
            ([length], false) => parts.take(*length as usize).map(|part| read(part, element, &inside)).collect(),
            ([length, rest @ ..], true) if !rest.is_empty() => {
                (0..*length).map(|_| nested(parts, rest, element, &inside)).collect()
            }
            (_, true) => Err(Error::bad_row("the array has too few dimensions")),
            (_, false) => Err(Error::bad_row("the array has too many dimensions")),
        }
    };
    items.map(Value::Bag)
}

/// Text for another type was a literal, so PostgreSQL reads it, unless we do that for every engine.
fn text<'a>(text: &'a str, wanted: &Type) -> Result<Value<'a>, Error> {
    let (ty, shape) = match (wanted, wanted.element().as_ref().and_then(Builtin::holding)) {
        (Type::CharArray, _) => return Ok(text.into()),
        (Type::Bag(_) | Type::Vector(..), Some(element)) if !text.trim_start().starts_with('[') => {
            (element.array_oid(), Shape::Array(element.oid(), Shape::Builtin(element).into()))
        }
        _ if wanted.is_container() => return json::parse(text, wanted),
        _ => match Builtin::holding(wanted) {
            Some(builtin) if builtin <= Builtin::Bytea => (builtin.oid(), Shape::Builtin(builtin)),
            _ => return Value::from(text).cast(wanted),
        },
    };
    // SAFETY: that type's input function made it, in memory that lasts as long as the text.
    unsafe { read(NullableDatum { value: server::parse(ty, text)?, is_null: false }, &shape, wanted) }
}

/// # Safety
/// The datum is of that type, and outlives the value.
unsafe fn scalar<'a>(datum: Datum, builtin: Builtin, wanted: &Type) -> Result<Value<'a>, Error> {
    let infinite = || Error::bad_row(format!("the {} is infinite, or too far from today", builtin.name()));
    // SAFETY: types of varying length have a header, and the others that are no word are 16 bytes at an address.
    let (bytes, sixteen) = unsafe { (|| server::bytes(datum), || &*with_exposed_provenance::<[u8; 16]>(datum)) };
    let value: Value<'a> = match builtin {
        Builtin::Boolean => (datum != 0).into(),
        Builtin::SmallInt => (datum as i16).into(),
        Builtin::Integer => (datum as i32).into(),
        Builtin::BigInt => (datum as i64).into(),
        Builtin::Real => f32::from_bits(datum as u32).into(),
        Builtin::Double => f64::from_bits(datum as u64).into(),
        Builtin::Numeric => match numeric::decode(bytes()?) {
            Some(decimal) => decimal.into(),
            // SAFETY: it is a `numeric`.
            None => beyond_decimals(unsafe { server::print(builtin.oid(), datum) }?, wanted)?,
        },
        Builtin::Text => return text(checked(bytes()?)?, wanted),
        Builtin::Bytea => bytes()?.into(),
        Builtin::Date => {
            (datum as i32).checked_add(EPOCH_DAYS).and_then(Date::from_epoch_days).ok_or_else(infinite)?.into()
        }
        Builtin::Timestamp | Builtin::Timestamptz => {
            let ticks = (datum as i64).checked_add(EPOCH_MICROSECONDS).filter(|_| datum as i64 != i64::MIN);
            let zone = match wanted {
                Type::DateTime(Some(DateTimeType { zone: Some(_), .. })) => Some("+00:00".parse()?),
                _ => None,
            };
            Timestamp::new(ticks.ok_or_else(infinite)?, TimeUnit::Microsecond, zone).into()
        }
        Builtin::Time => {
            let (seconds, nanoseconds) = ((datum / 1_000_000) as u32, (datum % 1_000_000) as u32 * 1000);
            let time = NaiveTime::from_num_seconds_from_midnight_opt(seconds, nanoseconds);
            time.ok_or_else(|| Error::bad_row("24:00 is no time of day"))?.into()
        }
        Builtin::Interval => {
            let parts = i128::from_le_bytes(*sixteen());
            let too_long = || Error::bad_row("the interval is infinite, or its hours come to more than 292 years");
            let nanoseconds = (parts as i64).checked_mul(1000).ok_or_else(too_long)?;
            Interval { months: (parts >> 96) as i32, days: (parts >> 64) as i32, nanoseconds }.into()
        }
        Builtin::Uuid => sixteen()[..].into(),
        Builtin::Json | Builtin::Jsonb => {
            // SAFETY: it is of that type.
            let text = unsafe { server::print(builtin.oid(), datum) }?;
            return if wanted.is_container() { json::parse(text, wanted) } else { Ok(text.into()) };
        }
    };
    match (wanted, value.as_f64()) {
        // These round, as they do in every engine. Other casts are exact.
        (Type::Double, Some(near)) => Ok(near.into()),
        (Type::Float, Some(near)) if near.is_finite() == (near as f32).is_finite() => Ok((near as f32).into()),
        _ => value.cast(wanted),
    }
}

fn beyond_decimals(text: &str, wanted: &Type) -> Result<Value<'static>, Error> {
    let is_finite = text.ends_with(|last: char| last.is_ascii_digit());
    match (wanted, text.parse::<f64>()) {
        (Type::Double | Type::Float, Ok(near)) if near.is_finite() == is_finite => Ok(near.into()),
        _ if is_finite => Err(Error::bad_row("the numeric has more than 38 digits; round it")),
        _ => Err(Error::bad_row(format!("the numeric is {text}, which a decimal cannot be"))),
    }
}

//! A value as a datum, in the memory of the current row.

use udf_runtime::chrono::Timelike;
use udf_runtime::host::{json, spelled, uuid_text};
use udf_runtime::{Date, Decimal, Error, TimeUnit, Type, Value};

use super::shape::Shape;
use super::{DAY_MICROSECONDS, EPOCH_DAYS, EPOCH_MICROSECONDS, numeric};
use crate::builtin::Builtin;
use crate::protocol::Datum;
use crate::server::{self, Joined};

/// 24 November 4714 BC, from 2000.
const FIRST_DAY: i32 = -2_451_545;

/// For a value of the type `ty`, which the shape [holds](Shape::holds). A null has no datum.
pub(crate) fn write(value: &Value<'_>, ty: &Type, shape: &Shape) -> Result<Option<Datum>, Error> {
    let datum = match (shape, value) {
        (_, Value::Null) => return Ok(None),
        (Shape::Builtin(builtin), _) => scalar(value, ty, *builtin)?,
        (Shape::Decimal(_), _) => scalar(value, ty, Builtin::Numeric)?,
        (Shape::Padded, _) => scalar(value, ty, Builtin::Text)?,
        (Shape::Printed(oid), Value::CharArray(text)) => server::parse(*oid, &**text)?,
        (Shape::Domain(domain, base), _) => {
            // SAFETY: it was just made as the base type.
            return write(value, ty, base)?.map(|datum| unsafe { server::check_domain(*domain, datum) }).transpose();
        }
        (Shape::Array(oid, element), Value::Bag(items)) => {
            let (mut joined, inside) = (Joined::default(), ty.element().unwrap_or(Type::Any));
            for item in items {
                joined.push(write(item, &inside, element)?);
            }
            // SAFETY: each was made in the element's shape.
            unsafe { joined.array(*oid) }?
        }
        (Shape::Row(row), Value::Tuple(values)) if let Type::Tuple(schema) = ty => {
            let mut joined = Joined::default();
            for ((value, field), (_, shape)) in values.iter().zip(schema.fields()).zip(&row.fields) {
                joined.push(write(value, &field.ty, shape)?);
            }
            // SAFETY: each was made in its field's shape.
            unsafe { joined.row(row.identity, &row.types) }?
        }
        _ => return Err(mismatch(ty)),
    };
    Ok(Some(datum))
}

#[cold]
fn mismatch(ty: &Type) -> Error {
    Error::execution(format!("its result, a {ty}, is not of the type that was declared"))
}

#[inline(always)]
pub(crate) fn text(bytes: &[u8]) -> Result<Datum, Error> {
    if memchr::memchr(0, bytes).is_some() { Err(server::has_nul()) } else { server::varlena(bytes) }
}

fn scalar(value: &Value<'_>, ty: &Type, builtin: Builtin) -> Result<Datum, Error> {
    let out_of_range = || Error::bad_row(format!("its result is out of the range of PostgreSQL's {}", builtin.name()));
    let interval = |microseconds: i64, days: i32, months: i32| {
        server::copy(&microseconds.to_le_bytes(), [days.to_le_bytes(), months.to_le_bytes()].as_flattened())
    };
    Ok(match (builtin, value) {
        (Builtin::Text | Builtin::Json, Value::CharArray(chars)) => text(chars.as_bytes())?,
        (Builtin::Text, Value::ByteArray(bytes)) if *ty == Type::Uuid => text(uuid_text(bytes)?.as_bytes())?,
        (Builtin::Text, Value::ByteArray(bytes)) => {
            // SAFETY: it was just made as a `bytea`.
            text(unsafe { server::print(Builtin::Bytea.oid(), server::varlena(bytes)?) }?.as_bytes())?
        }
        (Builtin::Text, _) if ty.is_container() => text(&json::print(value, ty)?)?,
        (Builtin::Text, _) => text(spelled::print(value)?.as_bytes())?,
        (Builtin::Jsonb, _) => server::parse(builtin.oid(), json::print(value, ty)?)?,
        (Builtin::Boolean, Value::Boolean(truth)) => (*truth).into(),
        (Builtin::SmallInt | Builtin::Integer | Builtin::BigInt, _) if let Some(whole) = value.as_integer() => {
            whole as Datum
        }
        (Builtin::Real, Value::Float(x)) => x.to_bits() as i32 as Datum,
        (Builtin::Double, Value::Double(x)) => x.to_bits() as Datum,
        (Builtin::Numeric, Value::BigDecimal(decimal)) => server::varlena(&numeric::encode(*decimal))?,
        (Builtin::Numeric, _) if let Some(whole) = value.as_integer() => {
            server::varlena(&numeric::encode(Decimal::new(whole, 0)))?
        }
        (Builtin::Bytea, Value::ByteArray(bytes)) => server::varlena(bytes)?,
        (Builtin::Uuid, Value::ByteArray(bytes)) if bytes.len() == 16 => server::copy(bytes, &[])?,
        (Builtin::Date, Value::Date(date)) => {
            let days = Date::from(*date).to_epoch_days() - EPOCH_DAYS;
            (days >= FIRST_DAY).then_some(days as Datum).ok_or_else(out_of_range)?
        }
        (Builtin::Timestamp | Builtin::Timestamptz, Value::DateTime(at)) => {
            let ticks = at.ticks(TimeUnit::Microsecond).ok().and_then(|ticks| ticks.checked_sub(EPOCH_MICROSECONDS));
            ticks.filter(|ticks| *ticks >= i64::from(FIRST_DAY) * DAY_MICROSECONDS).ok_or_else(out_of_range)? as Datum
        }
        (Builtin::Time, Value::Time(time)) => {
            time.num_seconds_from_midnight() as Datum * 1_000_000 + time.nanosecond() as Datum / 1000
        }
        (Builtin::Interval, Value::Duration(span)) => {
            interval(span.num_microseconds().ok_or_else(out_of_range)?, 0, 0)?
        }
        (Builtin::Interval, Value::Interval(span)) => interval(span.nanoseconds / 1000, span.days, span.months)?,
        _ => return Err(mismatch(ty)),
    })
}

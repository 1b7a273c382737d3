//! Python's values, as `_constants.py` pickles them.
//!
//! `None`, booleans, numbers, text, bytes and lists stand for themselves; any other value is a tuple that starts with
//! the name of its type.

use std::sync::Arc;

use serde_pickle::Value as Pickled;
use udf_runtime::arrow::array::{ArrayRef, TimestampMicrosecondArray};
use udf_runtime::chrono::TimeDelta;
use udf_runtime::host::common_type;
use udf_runtime::{Decimal, Result, Schema, TimeUnit, Timestamp, Type, Value};

pub(crate) struct Constant {
    pub(crate) ty: Type,
    pub(crate) value: Value<'static>,
}

pub(crate) const MALFORMED: &str = "the request is not one of the module that `udf build` generates";

pub(crate) fn tagged(pickled: &Pickled) -> Option<(&str, &[Pickled])> {
    let Pickled::Tuple(items) = pickled else { return None };
    let [Pickled::String(tag), rest @ ..] = items.as_slice() else { return None };
    Some((tag, rest))
}

pub(crate) fn constant(pickled: &Pickled) -> Result<Constant> {
    let value = match (pickled, tagged(pickled)) {
        (Pickled::List(items), _) => {
            let (element, values) = of_one_type(items)?;
            let ty = Type::bag_of(element.clone());
            // The elements of a bag of one field are that field's values.
            let is_unwrapped = ty.element() != Some(element);
            let unwrapped = |value| match value {
                Value::Tuple(mut fields) if is_unwrapped => fields.pop().unwrap_or_default(),
                other => other,
            };
            return Ok(Constant { ty, value: Value::Bag(values.into_iter().map(unwrapped).collect()) });
        }
        (_, Some(("map", [Pickled::List(keys), Pickled::List(items)]))) => {
            let (element, values) = of_one_type(items)?;
            let (key, keys) = of_one_type(keys)?;
            if keys.iter().any(Value::is_null) {
                return Err("a map's key cannot be None".into());
            }
            let (ty, entries) = (Type::map_from(key, element), keys.into_iter().zip(values));
            let value = match ty {
                Type::Map(_) => Value::Map(
                    entries.map(|(key, value)| (key.as_str().unwrap_or_default().to_owned().into(), value)).collect(),
                ),
                _ => Value::Bag(entries.map(|(key, value)| Value::Tuple(vec![key, value])).collect()),
            };
            return Ok(Constant { ty, value });
        }
        (_, Some(("tuple", fields))) => {
            let fields = fields.iter().map(|field| constant(field).map(|field| (field.ty, field.value)));
            let (types, values): (Vec<_>, _) = fields.collect::<Result<_>>()?;
            return Ok(Constant {
                ty: Type::Tuple(types.into_iter().collect::<Schema>()),
                value: Value::Tuple(values),
            });
        }
        (_, Some((tag, parts))) => spelled(tag, parts)?,
        (Pickled::None, _) => Value::Null,
        (Pickled::Bool(flag), _) => (*flag).into(),
        (Pickled::I64(whole), _) => (*whole).into(),
        (Pickled::Int(whole), _) => {
            let whole = i128::try_from(whole).ok().filter(|whole| whole.unsigned_abs() < 10u128.pow(38));
            let whole = whole.ok_or("an integer may have at most 38 digits")?;
            i64::try_from(whole).map_or(whole.into(), Value::from)
        }
        (Pickled::F64(number), _) => (*number).into(),
        (Pickled::String(text), _) => text.clone().into(),
        (Pickled::Bytes(bytes), _) => bytes.clone().into(),
        _ => return Err(MALFORMED.into()),
    };
    Ok(Constant { ty: value.ty(), value })
}

/// A scalar that pickle has no plain form for.
fn spelled(tag: &str, parts: &[Pickled]) -> Result<Value<'static>> {
    use Pickled::{I64, String};
    Ok(match (tag, parts) {
        ("decimal", [String(text)]) => {
            text.parse::<Decimal>().map_err(|_| format!("{text} is not a decimal of at most 38 digits"))?.into()
        }
        ("date", [String(text)]) => Value::from(text.clone()).cast(&Type::Date)?,
        ("time", [String(text)]) => Value::from(text.clone()).cast(&Type::Time(None))?,
        ("datetime", [I64(micros), Pickled::None]) => Timestamp::new(*micros, TimeUnit::Microsecond, None).into(),
        ("datetime", [I64(micros), String(zone)]) => {
            let instant = TimestampMicrosecondArray::from(vec![*micros]).with_timezone(zone.as_str());
            Value::from_array(&(Arc::new(instant) as ArrayRef))?.remove(0)
        }
        ("duration", [I64(micros)]) => TimeDelta::microseconds(*micros).into(),
        ("duration", [Pickled::Int(_)]) => return Err("a duration may have at most 2^63 microseconds".into()),
        _ => return Err(MALFORMED.into()),
    })
}

/// The items of a Python container, which need not be alike, in the one type that holds them all.
pub(crate) fn of_one_type(items: &[Pickled]) -> Result<(Type, Vec<Value<'static>>)> {
    let items = items.iter().map(constant).collect::<Result<Vec<_>>>()?;
    let ty = items.iter().try_fold(Type::Null, |ty, item| {
        common_type(&ty, &item.ty).ok_or_else(|| format!("the items are of different types: {ty} and {}", item.ty))
    })?;
    let values = items.into_iter().map(|item| item.value.cast(&ty)).collect::<Result<_, _>>()?;
    Ok((ty, values))
}

//! Conversions of one value to another type.

use std::borrow::Cow;

use chrono::NaiveTime;
use udf_schema::{Schema, Type};

use super::refined::{parse_uuid, uuid_text, variant_of, vector};
use super::{Interval, Rounding, Timestamp, Value, Zone, abridged, parse, temporal};
use crate::error::{Error, guard};
use crate::types::{Kind, paired};

impl<'a> Value<'a> {
    /// This value as a `ty`, where nothing is lost.
    ///
    /// A number goes to any numeric type that holds it, a float to a decimal by its shortest printed form, a date to a
    /// datetime, and text to the date, time, UUID or variant that it spells. Times are cut to the type's unit.
    ///
    /// # Errors
    /// A row error that shows the value and the type.
    pub fn cast(self, ty: &Type) -> Result<Value<'a>, Error> {
        let kind = Kind::of(ty);
        let each = |values: Vec<Value<'a>>, ty: &Type| {
            values.into_iter().map(|value| value.cast(ty)).collect::<Result<_, _>>()
        };
        match (self, ty) {
            (Value::Null, _) => Ok(Value::Null),
            (Value::Tuple(values), Type::Tuple(schema)) if values.len() == schema.fields().len() => {
                let fields = values.into_iter().zip(schema.fields()).map(|(value, field)| value.cast(&field.ty));
                fields.collect::<Result<_, _>>().map(Value::Tuple)
            }
            (Value::Bag(values), Type::Bag(_) | Type::KeyedMap(..)) => {
                each(values, &ty.element().unwrap_or(Type::Any)).map(Value::Bag)
            }
            (Value::Bag(values), Type::Vector(number, length)) => vector(each(values, number)?, *length),
            (Value::Map(entries), Type::KeyedMap(..)) => pairs(entries).cast(ty),
            (Value::CharArray(text), Type::Enum(labels)) => match &labels[variant_of(labels, &text)?] {
                label if *label == text => Ok(text.into()),
                label => Ok(label.clone().into()),
            },
            (Value::CharArray(text), Type::Uuid) => parse_uuid(&text),
            (Value::ByteArray(bytes), Type::Uuid) if bytes.len() == 16 => Ok(bytes.into()),
            (Value::Interval(interval), Type::Duration(_)) => match Value::from(interval.to_duration()?) {
                exact if exact.clone().cast(ty).is_ok_and(|cut| cut == exact) => Ok(exact),
                _ => Err(Error::bad_row(format!("the interval {interval} is too long or too fine for the type {ty}"))),
            },
            (Value::Map(entries), Type::Map(Some(element))) => {
                let entries = entries.into_iter().map(|(key, value)| Ok((key, value.cast(element)?)));
                entries.collect::<Result<_, _>>().map(Value::Map)
            }
            (value @ Value::Tuple(_), Type::Tuple(schema)) if schema.fields().is_empty() => Ok(value),
            (value, Type::Any) => Ok(value),
            (value, Type::Boolean | Type::CharArray | Type::Json | Type::ByteArray | Type::Date | Type::Map(_))
                if value.kind() == kind =>
            {
                Ok(value)
            }
            (value, _) => {
                let converted = if kind.is_number() { number(&value, ty) } else { guard(|| Ok(moment(&value, ty)))? };
                let hint = if (value.kind(), kind) == (Kind::CharArray, Kind::Interval) {
                    "; write it as in '1 month 2 days 90 minutes'"
                } else {
                    ""
                };
                converted
                    .ok_or_else(|| Error::bad_row(format!("{} does not fit the type {ty}{hint}", abridged(&value))))
            }
        }
    }
}

fn pairs<'a>(entries: Vec<(Cow<'a, str>, Value<'a>)>) -> Value<'a> {
    Value::Bag(entries.into_iter().map(|(key, value)| Value::Tuple(vec![key.into(), value])).collect())
}

fn number(value: &Value<'_>, ty: &Type) -> Option<Value<'static>> {
    let kind = Kind::of(ty);
    if kind.is_float() {
        let near = value.as_f64()?;
        let float = if kind == Kind::Float { Value::Float(near as f32) } else { Value::Double(near) };
        let is_same_float = value.kind().is_float() && (near.is_nan() || float.as_f64() == Some(near));
        let is_same_integer = value.as_integer().is_some_and(|n| float.as_f64().is_some_and(|x| x as i128 == n));
        let prints_the_same = || value.as_decimal().is_some_and(|exact| float.as_decimal() == Some(exact));
        return (is_same_float || is_same_integer || (value.as_integer().is_none() && prints_the_same()))
            .then_some(float);
    }
    let exact = value.as_decimal()?;
    if let Type::BigDecimal(decimal) = ty {
        return decimal.map_or(Some(exact), |decimal| exact.held_by(decimal)).map(Value::BigDecimal);
    }
    let (least, greatest) = kind.integer_range()?;
    let whole = exact.rescale(0, Rounding::Down).ok().filter(|whole| *whole == exact)?.mantissa();
    // The shortest printed form of a large float is another integer.
    let whole = value.as_f64().filter(|x| value.kind().is_float() && x.abs() < 2e19).map_or(whole, |x| x as i128);
    (least..=greatest).contains(&whole).then_some(match kind {
        Kind::TinyInt => Value::TinyInt(whole as i8),
        Kind::SmallInt => Value::SmallInt(whole as i16),
        Kind::Int => Value::Int(whole as i32),
        Kind::Long => Value::Long(whole as i64),
        Kind::UTinyInt => Value::UTinyInt(whole as u8),
        Kind::USmallInt => Value::USmallInt(whole as u16),
        Kind::UInt => Value::UInt(whole as u32),
        Kind::ULong => Value::ULong(whole as u64),
        _ => Value::BigInteger(whole),
    })
}

fn moment(value: &Value<'_>, ty: &Type) -> Option<Value<'static>> {
    Some(match (value, ty) {
        (Value::CharArray(text), _) if Kind::of(ty).is_temporal() => {
            moment(&parse::temporal(text.trim(), Kind::of(ty))?, ty)?
        }
        (Value::Interval(interval), Type::Interval) => Value::Interval(*interval),
        (Value::Duration(span), Type::Interval) => Interval::of_duration(*span)?.into(),
        (Value::Date(date), Type::Date) => Value::Date(*date),
        (Value::Date(date), Type::DateTime(_)) => moment(&date.and_time(NaiveTime::MIN).into(), ty)?,
        (Value::Time(_), Type::Time(None))
        | (Value::DateTime(_), Type::DateTime(None))
        | (Value::Duration(_), Type::Duration(None)) => value.clone().into_owned(),
        (Value::Time(time), Type::Time(Some(unit))) => {
            Value::Time(temporal::time(temporal::time_ticks(*time, *unit), *unit))
        }
        (Value::Duration(span), Type::Duration(Some(unit))) => {
            Value::Duration(temporal::duration(temporal::duration_ticks(*span, *unit).ok()?, *unit))
        }
        (Value::DateTime(at), Type::DateTime(Some(column))) => {
            let zone = Zone::of_column(column.zone.as_deref()).ok()?;
            Value::DateTime(Timestamp::in_zone(at.ticks_in(column.unit, zone).ok()?, column.unit, zone))
        }
        _ => return None,
    })
}

/// Converts an argument of type `from` as resolution allowed: this may round to a float, parse, or reorder fields.
pub(crate) fn widen<'a>(value: Value<'a>, from: &Type, to: &Type) -> Result<Value<'a>, Error> {
    match (value, from, to) {
        (Value::ByteArray(bytes), Type::Uuid, _) if Kind::of(to) == Kind::CharArray => {
            Value::from(uuid_text(&bytes)?).cast(to)
        }
        (Value::Interval(interval), _, Type::CharArray) => Ok(interval.to_string().into()),
        (Value::ByteArray(bytes), _, _) if !matches!(to, Type::ByteArray | Type::Any) => parse::read_bytes(&bytes, to),
        (Value::Map(entries), Type::Map(Some(from)), Type::KeyedMap(..)) => {
            widen(pairs(entries), &Type::KeyedMap(Box::new(Type::CharArray), from.clone()), to)
        }
        (Value::Bag(entries), Type::KeyedMap(key, value), Type::Map(Some(wanted))) => {
            let entry = |entry: Value<'a>| {
                let Value::Tuple(mut pair) = entry else { return Err(Error::execution("a map's entry is not a pair")) };
                let item = widen(pair.pop().unwrap_or_default(), value, wanted)?;
                match widen(pair.pop().unwrap_or_default(), key, &Type::CharArray)? {
                    Value::CharArray(key) => Ok((key, item)),
                    _ => Err(Error::bad_row("a map's key is null")),
                }
            };
            entries.into_iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
        }
        (Value::Tuple(values), Type::Tuple(from), Type::Tuple(to)) if values.len() == to.fields().len() => {
            widen_fields(values, from, to)
        }
        (Value::Bag(values), _, _) if Kind::of(from) == Kind::Bag && Kind::of(to) == Kind::Bag => {
            let (given, wanted) = (from.element().unwrap_or(Type::Any), to.element().unwrap_or(Type::Any));
            let values = values.into_iter().map(|value| widen(value, &given, &wanted)).collect::<Result<_, _>>()?;
            if let Type::Vector(_, length) = to { vector(values, *length) } else { Ok(Value::Bag(values)) }
        }
        (Value::Map(entries), Type::Map(Some(from)), Type::Map(Some(to))) => {
            let entries = entries.into_iter().map(|(key, value)| Ok((key, widen(value, from, to)?)));
            entries.collect::<Result<_, _>>().map(Value::Map)
        }
        (value, _, _) => match (value.as_integer(), value.as_f64(), to) {
            (Some(whole), _, Type::Float) => Ok(Value::Float(whole as f32)),
            (_, Some(near), Type::Float) if near.is_finite() == (near as f32).is_finite() => {
                Ok(Value::Float(near as f32))
            }
            (_, Some(near), Type::Double) => Ok(Value::Double(near)),
            _ => value.cast(to),
        },
    }
}

fn widen_fields<'a>(mut values: Vec<Value<'a>>, from: &Schema, to: &Schema) -> Result<Value<'a>, Error> {
    if from.fields().len() != values.len() {
        return Value::Tuple(values).cast(&Type::Tuple(to.clone()));
    }
    let fields = paired(to, from).into_iter().zip(to.fields());
    let fields = fields.map(|((position, from), to)| widen(std::mem::take(&mut values[position]), &from.ty, &to.ty));
    fields.collect::<Result<_, _>>().map(Value::Tuple)
}

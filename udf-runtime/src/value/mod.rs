//! Single values: what the row entry takes and returns, and what constants are.

mod ascii;
mod cast;
mod cell;
mod codec;
mod date;
mod decimal;
mod display;
mod interval;
mod iso;
mod order;
mod parse;
mod refined;
pub(crate) mod temporal;
mod timestamp;
mod zone;

use std::borrow::Cow;

pub(crate) use ascii::is_ascii;
pub use ascii::utf8;
pub(crate) use cast::widen;
pub use cell::Cell;
pub(crate) use cell::Class;
use chrono::{NaiveDate, NaiveTime, TimeDelta};
pub use codec::Layout;
pub use date::Date;
pub(crate) use date::naive_date;
pub use decimal::{Decimal, Rounding};
pub(crate) use display::abridged;
pub use interval::Interval;
pub use parse::read_bytes;
pub use refined::uuid_text;
pub(crate) use refined::{check_length, null_in_vector, variant_of};
pub use timestamp::Timestamp;
use udf_schema::{DateTimeType, Schema, TimeUnit, Type};
pub(crate) use zone::Zone;

use crate::types::Kind;

/// One value of any type, with its text and bytes borrowed where they can be.
///
/// Values compare and hash by what they mean: `1`, `1.0` and `1.00` are equal, as are two NaNs, which sort last.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Value<'a> {
    /// The null of every type.
    #[default]
    Null,
    /// `boolean`
    Boolean(bool),
    /// `tinyint`
    TinyInt(i8),
    /// `smallint`
    SmallInt(i16),
    /// `int`
    Int(i32),
    /// `long`
    Long(i64),
    /// `utinyint`
    UTinyInt(u8),
    /// `usmallint`
    USmallInt(u16),
    /// `uint`
    UInt(u32),
    /// `ulong`
    ULong(u64),
    /// `float`
    Float(f32),
    /// `double`
    Double(f64),
    /// `biginteger`
    BigInteger(i128),
    /// `bigdecimal`
    BigDecimal(Decimal),
    /// `chararray`, and also `json` and an enum.
    CharArray(Cow<'a, str>),
    /// `bytearray`, and also a `uuid`'s 16 bytes.
    ByteArray(Cow<'a, [u8]>),
    /// `date`
    Date(NaiveDate),
    /// `time`
    Time(NaiveTime),
    /// `datetime`
    DateTime(Timestamp),
    /// `duration`
    Duration(TimeDelta),
    /// A tuple's fields, in order.
    Tuple(Vec<Value<'a>>),
    /// A bag's elements, each of the type that [`Type::element`] gives. A vector and a [`Type::KeyedMap`] are bags too.
    Bag(Vec<Value<'a>>),
    /// A map's entries.
    Map(Vec<(Cow<'a, str>, Value<'a>)>),
    /// `interval`
    Interval(Interval),
}

impl Value<'_> {
    /// Whether this is null.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// The text of a `chararray`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::CharArray(text) => Some(text),
            _ => None,
        }
    }

    /// The value of an integer of any width.
    #[inline]
    pub fn as_integer(&self) -> Option<i128> {
        Some(match *self {
            Value::TinyInt(n) => n.into(),
            Value::SmallInt(n) => n.into(),
            Value::Int(n) => n.into(),
            Value::Long(n) => n.into(),
            Value::UTinyInt(n) => n.into(),
            Value::USmallInt(n) => n.into(),
            Value::UInt(n) => n.into(),
            Value::ULong(n) => n.into(),
            Value::BigInteger(n) => n,
            _ => return None,
        })
    }

    /// The nearest double to a number of any type.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Value::Long(n) => Some(n as f64),
            Value::Float(x) => Some(x.into()),
            Value::Double(x) => Some(x),
            Value::BigDecimal(decimal) => Some(decimal.to_f64()),
            _ => self.as_integer().map(|n| n as f64),
        }
    }

    /// The same value, borrowing nothing.
    pub fn into_owned(self) -> Value<'static> {
        let all = |values: Vec<Value<'_>>| values.into_iter().map(Value::into_owned).collect();
        match self {
            Value::CharArray(text) => Value::CharArray(text.into_owned().into()),
            Value::ByteArray(bytes) => Value::ByteArray(bytes.into_owned().into()),
            Value::Tuple(fields) => Value::Tuple(all(fields)),
            Value::Bag(elements) => Value::Bag(all(elements)),
            Value::Map(entries) => Value::Map(
                entries.into_iter().map(|(key, value)| (key.into_owned().into(), value.into_owned())).collect(),
            ),
            scalar => scalar.copy_scalar(),
        }
    }

    /// The same value, with its text and bytes borrowed from this one.
    #[inline]
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Value::CharArray(text) => Value::CharArray(Cow::Borrowed(text)),
            Value::ByteArray(bytes) => Value::ByteArray(Cow::Borrowed(bytes)),
            Value::Tuple(fields) => Value::Tuple(fields.iter().map(Value::borrowed).collect()),
            Value::Bag(elements) => Value::Bag(elements.iter().map(Value::borrowed).collect()),
            Value::Map(entries) => {
                Value::Map(entries.iter().map(|(key, value)| (Cow::Borrowed(&**key), value.borrowed())).collect())
            }
            scalar => scalar.copy_scalar(),
        }
    }

    #[inline]
    fn copy_scalar(&self) -> Value<'static> {
        macro_rules! copy {
            ($($variant:ident)*) => {
                match *self {
                    $(Value::$variant(inner) => Value::$variant(inner),)*
                    _ => Value::Null,
                }
            };
        }
        copy!(Boolean TinyInt SmallInt Int Long UTinyInt USmallInt UInt ULong Float Double BigInteger BigDecimal Date Time DateTime Duration Interval)
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        macro_rules! kinds {
            ($($variant:ident)*) => {
                match self {
                    Value::Null => Kind::Null,
                    $(Value::$variant(_) => Kind::$variant,)*
                }
            };
        }
        kinds!(Boolean TinyInt SmallInt Int Long UTinyInt USmallInt UInt ULong Float Double BigInteger BigDecimal CharArray ByteArray Date Time DateTime Duration Interval Tuple Bag Map)
    }

    /// The type of this value. A container's is that of its first element that is not null.
    pub fn ty(&self) -> Type {
        fn first<'a>(mut values: impl Iterator<Item = &'a Value<'a>>) -> Type {
            values.find(|value| !value.is_null()).map_or(Type::Null, Value::ty)
        }
        match self {
            Value::BigDecimal(decimal) => Type::BigDecimal(decimal.narrowest_type()),
            Value::Time(_) => Type::Time(Some(TimeUnit::Nanosecond)),
            Value::Duration(span) => Type::Duration(Some(temporal::unit_for(span.subsec_nanos()))),
            Value::DateTime(at) => {
                Type::DateTime(Some(DateTimeType { unit: at.unit(), zone: at.zone.map(|zone| zone.name().into()) }))
            }
            Value::Tuple(fields) => Type::Tuple(fields.iter().map(Value::ty).collect::<Schema>()),
            Value::Bag(elements) => Type::bag_of(first(elements.iter())),
            Value::Map(entries) => Type::map_of(first(entries.iter().map(|(_, value)| value))),
            scalar => scalar.kind().open_type(),
        }
    }

    /// The bytes on the heap that this value owns.
    #[inline]
    pub(crate) fn heap_size(&self) -> usize {
        let held = |value: &Value<'_>| size_of::<Value<'_>>() + value.heap_size();
        match self {
            Value::CharArray(Cow::Owned(text)) => text.capacity(),
            Value::ByteArray(Cow::Owned(bytes)) => bytes.capacity(),
            Value::Tuple(values) | Value::Bag(values) => values.iter().map(held).sum(),
            Value::Map(entries) => entries.iter().map(|(key, value)| size_of_val(key) + key.len() + held(value)).sum(),
            _ => 0,
        }
    }
}

macro_rules! value_from {
    ($($rust:ty => $variant:ident,)*) => {$(
        impl<'a> From<$rust> for Value<'a> {
            #[inline]
            fn from(value: $rust) -> Self {
                Value::$variant(value.into())
            }
        }
    )*};
}

value_from! {
    bool => Boolean, i8 => TinyInt, i16 => SmallInt, i32 => Int, i64 => Long,
    u8 => UTinyInt, u16 => USmallInt, u32 => UInt, u64 => ULong, f32 => Float, f64 => Double,
    i128 => BigInteger, Decimal => BigDecimal,
    &'a str => CharArray, String => CharArray, Cow<'a, str> => CharArray,
    &'a [u8] => ByteArray, Vec<u8> => ByteArray, Cow<'a, [u8]> => ByteArray,
    NaiveDate => Date, Date => Date, NaiveTime => Time, TimeDelta => Duration, Interval => Interval,
    Timestamp => DateTime, chrono::NaiveDateTime => DateTime, chrono::DateTime<chrono::Utc> => DateTime,
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, Into::into)
    }
}

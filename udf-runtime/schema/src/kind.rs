//! How types relate. A new type starts here: [`Kind::of`] has no wildcard, so the compiler asks for it.

#![allow(missing_docs, reason = "hidden, and named as in `Type`")]

use std::borrow::Cow;

use crate::{Field, Schema, Type};

/// What the values of a type are, without its parameters or its inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    Long,
    UTinyInt,
    USmallInt,
    UInt,
    ULong,
    Float,
    Double,
    BigInteger,
    BigDecimal,
    CharArray,
    ByteArray,
    Date,
    Time,
    DateTime,
    Duration,
    Interval,
    Tuple,
    Bag,
    Map,
    Any,
}

impl Kind {
    pub fn of(ty: &Type) -> Kind {
        match ty {
            Type::Null => Kind::Null,
            Type::Boolean => Kind::Boolean,
            Type::TinyInt => Kind::TinyInt,
            Type::SmallInt => Kind::SmallInt,
            Type::Int => Kind::Int,
            Type::Long => Kind::Long,
            Type::UTinyInt => Kind::UTinyInt,
            Type::USmallInt => Kind::USmallInt,
            Type::UInt => Kind::UInt,
            Type::ULong => Kind::ULong,
            Type::Float => Kind::Float,
            Type::Double => Kind::Double,
            Type::BigInteger => Kind::BigInteger,
            Type::BigDecimal(_) => Kind::BigDecimal,
            Type::CharArray | Type::Json | Type::Enum(_) => Kind::CharArray,
            Type::ByteArray | Type::Uuid => Kind::ByteArray,
            Type::Date => Kind::Date,
            Type::Time(_) => Kind::Time,
            Type::DateTime(_) => Kind::DateTime,
            Type::Duration(_) => Kind::Duration,
            Type::Tuple(_) => Kind::Tuple,
            Type::Bag(_) | Type::Vector(..) | Type::KeyedMap(..) => Kind::Bag,
            Type::Map(_) => Kind::Map,
            Type::Interval => Kind::Interval,
            Type::Any => Kind::Any,
        }
    }

    /// How the open type of this kind is written.
    pub const fn text(self) -> &'static str {
        match self {
            Kind::Null => "null",
            Kind::Boolean => "boolean",
            Kind::TinyInt => "tinyint",
            Kind::SmallInt => "smallint",
            Kind::Int => "int",
            Kind::Long => "long",
            Kind::UTinyInt => "utinyint",
            Kind::USmallInt => "usmallint",
            Kind::UInt => "uint",
            Kind::ULong => "ulong",
            Kind::Float => "float",
            Kind::Double => "double",
            Kind::BigInteger => "biginteger",
            Kind::BigDecimal => "bigdecimal",
            Kind::CharArray => "chararray",
            Kind::ByteArray => "bytearray",
            Kind::Date => "date",
            Kind::Time => "time",
            Kind::DateTime => "datetime",
            Kind::Duration => "duration",
            Kind::Interval => "interval",
            Kind::Tuple => "()",
            Kind::Bag => "{}",
            Kind::Map => "[]",
            Kind::Any => "any",
        }
    }

    pub fn open_type(self) -> Type {
        self.text().parse().expect("a kind's text is a type")
    }

    /// The least and greatest values of an integer kind.
    pub const fn integer_range(self) -> Option<(i128, i128)> {
        Some(match self {
            Kind::TinyInt => (i8::MIN as i128, i8::MAX as i128),
            Kind::SmallInt => (i16::MIN as i128, i16::MAX as i128),
            Kind::Int => (i32::MIN as i128, i32::MAX as i128),
            Kind::Long => (i64::MIN as i128, i64::MAX as i128),
            Kind::UTinyInt => (0, u8::MAX as i128),
            Kind::USmallInt => (0, u16::MAX as i128),
            Kind::UInt => (0, u32::MAX as i128),
            Kind::ULong => (0, u64::MAX as i128),
            Kind::BigInteger => (1 - 10i128.pow(38), 10i128.pow(38) - 1),
            _ => return None,
        })
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Kind::Float | Kind::Double)
    }

    pub const fn is_number(self) -> bool {
        self.integer_range().is_some() || self.is_float() || matches!(self, Kind::BigDecimal)
    }

    pub const fn is_temporal(self) -> bool {
        matches!(self, Kind::Date | Kind::Time | Kind::DateTime | Kind::Duration | Kind::Interval)
    }
}

#[doc(hidden)]
impl Type {
    /// The plain type whose values this one's are. Code that only moves values need know no other.
    pub fn storage(&self) -> Cow<'_, Type> {
        Cow::Owned(match self {
            Type::Json | Type::Enum(_) => Type::CharArray,
            Type::Uuid => Type::ByteArray,
            Type::Vector(number, _) => Type::bag_of((**number).clone()),
            Type::KeyedMap(key, value) => Type::Bag(
                [Field::named("key", (**key).clone()), Field::named("value", (**value).clone())].into_iter().collect(),
            ),
            _ => return Cow::Borrowed(self),
        })
    }

    /// Whether it says more than its [`storage`](Self::storage) does.
    pub fn is_refined(&self) -> bool {
        matches!(self, Type::Json | Type::Enum(_) | Type::Uuid | Type::Vector(..) | Type::KeyedMap(..))
    }

    /// The types directly inside this one.
    pub fn inside(&self) -> Vec<&Type> {
        match self {
            Type::Tuple(schema) | Type::Bag(schema) => schema.fields().iter().map(|field| &field.ty).collect(),
            Type::Map(Some(only)) | Type::Vector(only, _) => vec![only],
            Type::KeyedMap(key, value) => vec![key, value],
            _ => Vec::new(),
        }
    }

    /// This type, with each one directly inside it changed.
    pub fn with_inside(&self, mut change: impl FnMut(&Type) -> Type) -> Type {
        let mut fields = |schema: &Schema| {
            schema.fields().iter().map(|field| Field { name: field.name.clone(), ty: change(&field.ty) }).collect()
        };
        match self {
            Type::Tuple(schema) => Type::Tuple(fields(schema)),
            Type::Bag(schema) => Type::Bag(fields(schema)),
            Type::Map(Some(value)) => Type::map_of(change(value)),
            Type::Vector(number, length) => Type::Vector(Box::new(change(number)), *length),
            Type::KeyedMap(key, value) => Type::KeyedMap(Box::new(change(key)), Box::new(change(value))),
            other => other.clone(),
        }
    }

    /// This type, with each part at any depth replaced where `replace` gives another.
    pub fn replaced(&self, replace: &impl Fn(&Type) -> Option<Type>) -> Type {
        replace(self).unwrap_or_else(|| self.with_inside(|inner| inner.replaced(replace)))
    }

    /// Whether `test` holds for this type or any part of it.
    pub fn has(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.inside().into_iter().any(|inner| inner.has(test))
    }
}

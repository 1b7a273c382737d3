//! PostgreSQL's own scalar types, whose numbers are the same in every database and version.

use udf_runtime::{DateTimeType, TimeUnit, Type};

use crate::protocol::Oid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Builtin {
    Boolean,
    SmallInt,
    Integer,
    BigInt,
    Numeric,
    Real,
    Double,
    Text,
    Bytea,
    Date,
    Timestamp,
    Timestamptz,
    Time,
    Interval,
    Uuid,
    Json,
    Jsonb,
}

/// Each with its name, its number and that of its array.
const TABLE: [(Builtin, &str, Oid, Oid); 17] = [
    (Builtin::Boolean, "boolean", 16, 1000),
    (Builtin::SmallInt, "smallint", 21, 1005),
    (Builtin::Integer, "integer", 23, 1007),
    (Builtin::BigInt, "bigint", 20, 1016),
    (Builtin::Numeric, "numeric", 1700, 1231),
    (Builtin::Real, "real", 700, 1021),
    (Builtin::Double, "double precision", 701, 1022),
    (Builtin::Text, "text", 25, 1009),
    (Builtin::Bytea, "bytea", 17, 1001),
    (Builtin::Date, "date", 1082, 1182),
    (Builtin::Timestamp, "timestamp", 1114, 1115),
    (Builtin::Timestamptz, "timestamptz", 1184, 1185),
    (Builtin::Time, "time", 1083, 1183),
    (Builtin::Interval, "interval", 1186, 1187),
    (Builtin::Uuid, "uuid", 2950, 2951),
    (Builtin::Json, "json", 114, 199),
    (Builtin::Jsonb, "jsonb", 3802, 3807),
];

impl Builtin {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    pub(crate) fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub(crate) fn oid(self) -> Oid {
        TABLE[self as usize].2
    }

    pub(crate) fn array_oid(self) -> Oid {
        TABLE[self as usize].3
    }

    /// What its values are to a function. A `numeric` has no one scale.
    pub(crate) fn ty(self, zone: &str) -> Type {
        let unit = TimeUnit::Microsecond;
        match self {
            Self::Boolean => Type::Boolean,
            Self::SmallInt => Type::SmallInt,
            Self::Integer => Type::Int,
            Self::BigInt => Type::Long,
            Self::Numeric => Type::BigDecimal(None),
            Self::Real => Type::Float,
            Self::Double => Type::Double,
            Self::Text => Type::CharArray,
            Self::Bytea => Type::ByteArray,
            Self::Date => Type::Date,
            Self::Timestamp => Type::DateTime(Some(DateTimeType { unit, zone: None })),
            Self::Timestamptz => Type::DateTime(Some(DateTimeType { unit, zone: Some(zone.into()) })),
            Self::Time => Type::Time(Some(unit)),
            Self::Interval => Type::Interval,
            Self::Uuid => Type::Uuid,
            Self::Json | Self::Jsonb => Type::Json,
        }
    }

    /// The narrowest that holds every value of a scalar type.
    pub(crate) fn holding(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Boolean => Self::Boolean,
            Type::TinyInt | Type::UTinyInt | Type::SmallInt => Self::SmallInt,
            Type::USmallInt | Type::Int => Self::Integer,
            Type::UInt | Type::Long => Self::BigInt,
            Type::ULong | Type::BigInteger | Type::BigDecimal(_) => Self::Numeric,
            Type::Float => Self::Real,
            Type::Double => Self::Double,
            Type::CharArray | Type::Enum(_) => Self::Text,
            Type::ByteArray => Self::Bytea,
            Type::Date => Self::Date,
            Type::DateTime(Some(DateTimeType { zone: None, .. })) => Self::Timestamp,
            Type::DateTime(Some(_)) => Self::Timestamptz,
            Type::Time(_) => Self::Time,
            Type::Duration(_) | Type::Interval => Self::Interval,
            Type::Uuid => Self::Uuid,
            Type::Json => Self::Jsonb,
            _ => return None,
        })
    }

    pub(crate) fn is_number(self) -> bool {
        (Self::SmallInt..=Self::Double).contains(&self)
    }
}

/// The type to advise in a cast.
pub(crate) fn cast_name(ty: &Type) -> Option<String> {
    match ty {
        Type::BigDecimal(Some(decimal)) => Some(format!("numeric({},{})", decimal.precision(), decimal.scale())),
        Type::DateTime(None) => Some(Builtin::Timestamp.name().to_owned()),
        Type::Bag(_) | Type::Vector(..) => Some(format!("{}[]", Builtin::holding(&ty.element()?)?.name())),
        _ => Builtin::holding(ty).map(|builtin| builtin.name().to_owned()),
    }
}

//! What a type's values look like on the wire.

use udf_runtime::arrow::schema::{self, DataType};
use udf_runtime::{Error, TimeUnit, Tz};

use crate::types::map_value;

/// How to read and write the values of one type.
#[derive(Clone, Debug)]
pub(crate) enum Layout {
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
    /// An integer that its parameter takes as a double.
    WholeAsDouble,
    BigInteger,
    Decimal {
        scale: i8,
    },
    Text,
    Bytes,
    Date,
    /// Nanoseconds since midnight.
    Time,
    DateTime(TimeUnit, Option<Tz>),
    Duration(TimeUnit),
    Tuple(Vec<Layout>),
    /// A struct of one field in an array, which a bag holds as that field.
    OnlyField(Box<Layout>),
    Bag(Box<Layout>),
    Map(Box<Layout>),
}

impl Layout {
    pub(crate) fn of(arrow: &DataType) -> Result<Self, Error> {
        let inner = |arrow: &DataType| Self::of(arrow).map(Box::new);
        Ok(match arrow {
            DataType::Null => Self::Null,
            DataType::Boolean => Self::Boolean,
            DataType::Int8 => Self::TinyInt,
            DataType::Int16 => Self::SmallInt,
            DataType::Int32 => Self::Int,
            DataType::Int64 => Self::Long,
            DataType::UInt8 => Self::UTinyInt,
            DataType::UInt16 => Self::USmallInt,
            DataType::UInt32 => Self::UInt,
            DataType::UInt64 => Self::ULong,
            DataType::Float32 => Self::Float,
            DataType::Float64 => Self::Double,
            DataType::Decimal128(38, 0) => Self::BigInteger,
            DataType::Decimal128(_, scale) => Self::Decimal { scale: *scale },
            DataType::Utf8 => Self::Text,
            DataType::Binary => Self::Bytes,
            DataType::Date32 => Self::Date,
            DataType::Time32(_) | DataType::Time64(_) => Self::Time,
            DataType::Timestamp(unit, zone) => {
                let parse =
                    |zone: &str| zone.parse().map_err(|_| Error::planning(format!("unknown time zone '{zone}'")));
                Self::DateTime(logical(*unit), zone.as_deref().map(parse).transpose()?)
            }
            DataType::Duration(unit) => Self::Duration(logical(*unit)),
            DataType::Struct(fields) => {
                Self::Tuple(fields.iter().map(|field| Self::of(field.data_type())).collect::<Result<_, _>>()?)
            }
            DataType::List(item) => Self::Bag(match item.data_type() {
                DataType::Struct(only) if only.len() == 1 && !matches!(only[0].data_type(), DataType::Struct(_)) => {
                    Box::new(Self::OnlyField(inner(only[0].data_type())?))
                }
                other => inner(other)?,
            }),
            DataType::Map(entries, _) => Self::Map(inner(map_value(entries))?),
            _ => return Err(Error::planning(format!("Spark has no type for {arrow}"))),
        })
    }
}

fn logical(unit: schema::TimeUnit) -> TimeUnit {
    match unit {
        schema::TimeUnit::Second => TimeUnit::Second,
        schema::TimeUnit::Millisecond => TimeUnit::Millisecond,
        schema::TimeUnit::Microsecond => TimeUnit::Microsecond,
        schema::TimeUnit::Nanosecond => TimeUnit::Nanosecond,
    }
}

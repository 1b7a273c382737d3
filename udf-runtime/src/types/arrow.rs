//! The mapping to and from Arrow's types.

use std::sync::Arc;

use arrow_schema::{DataType, Field as ArrowField, Fields, IntervalUnit};
use udf_schema::{DateTimeType, DecimalType, Field, MAX_DEPTH, Schema, TimeUnit, Type};

use crate::error::Error;

/// The logical type of an Arrow type. Dictionaries and runs have the type of their values, and a list or bytes of
/// fixed size that of any list or bytes.
///
/// # Errors
/// Names an Arrow type that has none, and refuses nesting past [`MAX_DEPTH`].
pub fn from_arrow(data_type: &DataType) -> Result<Type, Error> {
    logical(data_type, 0)
}

fn logical(data_type: &DataType, depth: usize) -> Result<Type, Error> {
    let refuse = |why: &str| Error::planning(format!("the Arrow type {data_type} is not supported{why}"));
    let inner = |inner: &DataType| logical(inner, deeper(depth)?);
    let schema = |fields: &Fields| -> Result<Schema, Error> {
        let name = |field: &ArrowField| Some(field.name().clone()).filter(|name| !name.is_empty());
        fields.iter().map(|field| Ok(Field { name: name(field), ty: inner(field.data_type())? })).collect()
    };
    Ok(match data_type {
        DataType::Null => Type::Null,
        DataType::Boolean => Type::Boolean,
        DataType::Int8 => Type::TinyInt,
        DataType::Int16 => Type::SmallInt,
        DataType::Int32 => Type::Int,
        DataType::Int64 => Type::Long,
        DataType::UInt8 => Type::UTinyInt,
        DataType::UInt16 => Type::USmallInt,
        DataType::UInt32 => Type::UInt,
        DataType::UInt64 => Type::ULong,
        DataType::Float32 => Type::Float,
        DataType::Float64 => Type::Double,
        DataType::Decimal128(38, 0) => Type::BigInteger,
        DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale) => {
            Type::BigDecimal(Some(DecimalType::new(*precision, *scale).ok_or_else(|| refuse(""))?))
        }
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Type::CharArray,
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => {
            Type::ByteArray
        }
        DataType::Date32 | DataType::Date64 => Type::Date,
        DataType::Time32(unit) | DataType::Time64(unit) => Type::Time(Some(logical_unit(*unit))),
        DataType::Duration(unit) => Type::Duration(Some(logical_unit(*unit))),
        DataType::Interval(_) => Type::Interval,
        DataType::Timestamp(unit, zone) => {
            let zone = zone.clone().filter(|zone| !zone.is_empty());
            Type::DateTime(Some(DateTimeType { unit: logical_unit(*unit), zone }))
        }
        DataType::Struct(fields) => Type::Tuple(schema(fields)?),
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => match item.data_type() {
            // A bag and its tuple are one level.
            DataType::Struct(fields) => Type::Bag(schema(fields)?),
            other => Type::bag_of(inner(other)?),
        },
        DataType::Map(entries, _) => match entries.data_type() {
            DataType::Struct(pair) if pair.len() == 2 => {
                Type::map_from(inner(pair[0].data_type())?, inner(pair[1].data_type())?)
            }
            _ => return Err(refuse("")),
        },
        DataType::Dictionary(_, values) => logical(values, depth)?,
        DataType::RunEndEncoded(_, values) => logical(values.data_type(), depth)?,
        _ => return Err(refuse("; cast it to another type")),
    })
}

fn deeper(depth: usize) -> Result<usize, Error> {
    if depth == MAX_DEPTH {
        return Err(Error::planning(format!("types nest at most {MAX_DEPTH} deep")));
    }
    Ok(depth + 1)
}

/// The plain Arrow type of a logical type: `Utf8`, `Binary`, `List`, `Decimal128`, every field nullable.
///
/// # Errors
/// Refuses `any` and open containers, which have no one layout.
pub fn to_arrow(ty: &Type) -> Result<DataType, Error> {
    physical(ty, 0)
}

#[deny(clippy::wildcard_enum_match_arm)]
fn physical(ty: &Type, depth: usize) -> Result<DataType, Error> {
    let open = || Error::planning(format!("`{ty}` is not a complete type, so it has no Arrow type"));
    Ok(match ty {
        Type::Null => DataType::Null,
        Type::Boolean => DataType::Boolean,
        Type::TinyInt => DataType::Int8,
        Type::SmallInt => DataType::Int16,
        Type::Int => DataType::Int32,
        Type::Long => DataType::Int64,
        Type::UTinyInt => DataType::UInt8,
        Type::USmallInt => DataType::UInt16,
        Type::UInt => DataType::UInt32,
        Type::ULong => DataType::UInt64,
        Type::Float => DataType::Float32,
        Type::Double => DataType::Float64,
        Type::BigInteger => DataType::Decimal128(38, 0),
        Type::BigDecimal(Some(decimal)) => DataType::Decimal128(decimal.precision(), decimal.scale()),
        Type::CharArray | Type::Json | Type::Enum(_) => DataType::Utf8,
        Type::Uuid => DataType::FixedSizeBinary(16),
        Type::Interval => DataType::Interval(IntervalUnit::MonthDayNano),
        Type::Vector(number, Some(length)) => DataType::new_fixed_size_list(
            physical(number, depth)?,
            i32::try_from(*length).map_err(Error::planning)?,
            true,
        ),
        Type::ByteArray => DataType::Binary,
        Type::Date => DataType::Date32,
        Type::Time(Some(unit)) if *unit < TimeUnit::Microsecond => DataType::Time32(arrow_unit(*unit)),
        Type::Time(Some(unit)) => DataType::Time64(arrow_unit(*unit)),
        Type::Duration(Some(unit)) => DataType::Duration(arrow_unit(*unit)),
        Type::DateTime(Some(at)) => DataType::Timestamp(arrow_unit(at.unit), at.zone.clone()),
        Type::BigDecimal(None) | Type::Time(None) | Type::Duration(None) | Type::DateTime(None) => {
            physical(&super::closed(ty), depth)?
        }
        Type::Tuple(schema) => {
            let depth = deeper(depth)?;
            let field = |(position, field): (usize, &Field)| {
                Ok(ArrowField::new(column_name(schema, position), physical(&field.ty, depth)?, true))
            };
            DataType::Struct(schema.fields().iter().enumerate().map(field).collect::<Result<_, Error>>()?)
        }
        Type::Bag(_) | Type::Vector(_, None) => {
            let element = ty.element().ok_or_else(open)?;
            let depth = if matches!(element, Type::Tuple(_)) { depth } else { deeper(depth)? };
            DataType::new_list(physical(&element, depth)?, true)
        }
        Type::Map(Some(value)) => map(DataType::Utf8, physical(value, deeper(depth)?)?),
        Type::KeyedMap(key, value) => map(physical(key, deeper(depth)?)?, physical(value, deeper(depth)?)?),
        Type::Any | Type::Map(None) | _ => return Err(open()),
    })
}

fn map(key: DataType, value: DataType) -> DataType {
    let pair = vec![ArrowField::new("key", key, false), ArrowField::new("value", value, true)];
    DataType::Map(Arc::new(ArrowField::new_struct("entries", pair, false)), false)
}

/// A field's name in Arrow. An unnamed one is `c0`, `c1` and so on, kept apart from the named ones.
fn column_name(schema: &Schema, position: usize) -> String {
    schema.fields()[position].name.clone().unwrap_or_else(|| {
        let mut name = format!("c{position}");
        while schema.fields().iter().any(|field| field.name.as_ref() == Some(&name)) {
            name.push('_');
        }
        name
    })
}

const UNITS: [(TimeUnit, arrow_schema::TimeUnit); 4] = [
    (TimeUnit::Second, arrow_schema::TimeUnit::Second),
    (TimeUnit::Millisecond, arrow_schema::TimeUnit::Millisecond),
    (TimeUnit::Microsecond, arrow_schema::TimeUnit::Microsecond),
    (TimeUnit::Nanosecond, arrow_schema::TimeUnit::Nanosecond),
];

fn arrow_unit(unit: TimeUnit) -> arrow_schema::TimeUnit {
    UNITS[unit as usize].1
}

pub(crate) fn logical_unit(unit: arrow_schema::TimeUnit) -> TimeUnit {
    UNITS[unit as usize].0
}

//! Pig's types, and what stands in for those that it lacks.

use std::sync::Arc;

use udf_runtime::{DateTimeType, DecimalType, Field, Schema, TimeUnit, Type};

/// With all 38 digits it would be a `biginteger`, and a decimal's value would then choose its overload.
const WHOLE_DECIMAL: Option<DecimalType> = DecimalType::new(DecimalType::MAX_PRECISION - 1, 0);

/// Pig's own. A decimal's scale and a datetime's zone belong to each value there.
pub(crate) const SCALARS: [Type; 10] = [
    Type::Boolean,
    Type::Int,
    Type::Long,
    Type::Float,
    Type::Double,
    Type::BigInteger,
    Type::BigDecimal(WHOLE_DECIMAL),
    Type::CharArray,
    Type::ByteArray,
    Type::DateTime(Some(DateTimeType { unit: TimeUnit::Millisecond, zone: None })),
];

/// The whole numbers that Pig lacks, narrowest first.
const SMALL_OR_UNSIGNED: [Type; 6] =
    [Type::TinyInt, Type::UTinyInt, Type::SmallInt, Type::USmallInt, Type::UInt, Type::ULong];

pub(crate) fn decimal(scale: i8) -> Option<Type> {
    let decimal = if scale == 0 { WHOLE_DECIMAL } else { DecimalType::new(DecimalType::MAX_PRECISION, scale) };
    decimal.map(|decimal| Type::BigDecimal(Some(decimal)))
}

pub(crate) fn datetime(zone: Option<Arc<str>>) -> Type {
    Type::DateTime(Some(DateTimeType { unit: TimeUnit::Millisecond, zone }))
}

/// The word for one of Pig's types, as its `DataType.findTypeName` has it.
pub(crate) fn name(ty: &Type) -> String {
    match ty {
        Type::Null => "NULL".into(),
        Type::BigDecimal(_) => "bigdecimal".into(),
        Type::DateTime(_) => "datetime".into(),
        Type::Tuple(_) => "tuple".into(),
        Type::Bag(_) => "bag".into(),
        Type::Map(_) => "map".into(),
        other => other.to_string(),
    }
}

pub(crate) fn is_spelled(ty: &Type) -> bool {
    matches!(ty, Type::Date | Type::Time(_) | Type::Duration(_) | Type::Interval)
}

/// The type in which Pig holds a result.
pub(crate) fn held(ty: &Type) -> Type {
    ty.replaced(&|ty| {
        Some(match ty {
            Type::TinyInt | Type::SmallInt | Type::UTinyInt | Type::USmallInt => Type::Int,
            Type::UInt => Type::Long,
            Type::ULong => Type::BigInteger,
            Type::DateTime(Some(at)) => datetime(at.zone.clone()),
            Type::Vector(number, _) => Type::bag_of(held(number)),
            Type::KeyedMap(key, value) if held(key) == Type::CharArray => Type::map_of(held(value)),
            Type::KeyedMap(key, value) => {
                Type::Bag(Schema::from_iter([Field::named("key", held(key)), Field::named("value", held(value))]))
            }
            Type::Uuid | Type::Json | Type::Enum(_) => Type::CharArray,
            _ if is_spelled(ty) => Type::CharArray,
            _ => return None,
        })
    })
}

/// The type to read an argument as, where it stands in for a parameter's type that no cast in Pig could reach.
pub(crate) fn standing_for(given: &Type, parameter: &Type) -> Type {
    let paired = |given: &Schema, wanted: &Schema| {
        let each = given.fields().iter().zip(wanted.fields());
        each.map(|(given, wanted)| Field { name: given.name.clone(), ty: standing_for(&given.ty, &wanted.ty) })
            .collect()
    };
    let is_alike = |given: &Schema, wanted: &Schema| given.fields().len() == wanted.fields().len();
    match (given, parameter) {
        (Type::Int | Type::Long | Type::BigInteger, _) if SMALL_OR_UNSIGNED.contains(parameter) => parameter.clone(),
        (Type::CharArray, Type::Date) => Type::Date,
        (Type::CharArray, Type::Time(unit)) => Type::Time(unit.or(Some(TimeUnit::Microsecond))),
        (Type::CharArray, Type::Duration(unit)) => Type::Duration(unit.or(Some(TimeUnit::Microsecond))),
        (Type::Tuple(given), Type::Tuple(wanted)) if is_alike(given, wanted) => Type::Tuple(paired(given, wanted)),
        (Type::Bag(given), Type::Bag(wanted)) if is_alike(given, wanted) => Type::Bag(paired(given, wanted)),
        (Type::Map(Some(given)), Type::Map(Some(wanted))) => Type::map_of(standing_for(given, wanted)),
        (Type::Map(Some(given)), Type::KeyedMap(key, value)) => {
            Type::map_from(standing_for(&Type::CharArray, key), standing_for(given, value))
        }
        (Type::Bag(entry), Type::KeyedMap(key, value))
            if let [first, second] = entry.fields()
                && first.ty != Type::CharArray =>
        {
            Type::map_from(standing_for(&first.ty, key), standing_for(&second.ty, value))
        }
        _ => given.clone(),
    }
}

/// Orders the types that one of Pig's whole numbers may stand for.
pub(crate) fn width(ty: &Type) -> usize {
    SMALL_OR_UNSIGNED.iter().position(|small| small == ty).unwrap_or(SMALL_OR_UNSIGNED.len())
}

/// The type to cast an argument to, so that it reaches a parameter.
pub(crate) fn cast_name(parameter: &Type) -> Option<String> {
    Some(held(parameter)).filter(|ty| !ty.is_container() && *ty != Type::Any).as_ref().map(name)
}

//! Types for values that come without one, and an engine's own notions as ours.

use udf_schema::{DateTimeType, DecimalType, Field, Schema, Type};

use crate::error::Error;
use crate::types::Kind;
use crate::value::{Value, Zone};

/// Whether a parameter's type leaves nothing to the call.
pub fn is_closed(ty: &Type) -> bool {
    match ty {
        Type::Any | Type::BigDecimal(None) | Type::Time(None) | Type::DateTime(None) | Type::Duration(None) => false,
        Type::Tuple(schema) => !schema.fields().is_empty() && schema.fields().iter().all(|field| is_closed(&field.ty)),
        Type::Bag(_) | Type::Map(_) | Type::KeyedMap(..) => ty.element().is_some_and(|element| is_closed(&element)),
        _ => true,
    }
}

/// The type that values of both types are cast to when they share a container. A decimal gets all 38 digits.
pub fn common_type(a: &Type, b: &Type) -> Option<Type> {
    let inside = || common_type(&a.element()?, &b.element()?);
    let is_whole = |ty: &Type| Kind::of(ty).integer_range().is_some();
    let scale = |ty: &Type| match ty {
        Type::BigDecimal(Some(decimal)) => Some(decimal.scale()),
        _ => is_whole(ty).then_some(0),
    };
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Type::Null, other) | (other, Type::Null) => other.clone(),
        (whole, wider @ (Type::Double | Type::BigInteger)) | (wider @ (Type::Double | Type::BigInteger), whole)
            if is_whole(whole) =>
        {
            if [a, b].contains(&&Type::Double) {
                Type::Double
            } else {
                wider.clone()
            }
        }
        (Type::Bag(_), Type::Bag(_)) => Type::bag_of(inside()?),
        (Type::Map(_), Type::Map(_)) => Type::map_of(inside()?),
        (Type::Tuple(a), Type::Tuple(b)) if a.fields().len() == b.fields().len() => {
            let field = |(a, b): (&Field, &Field)| Some(Field { name: a.name.clone(), ty: common_type(&a.ty, &b.ty)? });
            Type::Tuple(a.fields().iter().zip(b.fields()).map(field).collect::<Option<_>>()?)
        }
        (Type::Duration(a), Type::Duration(b)) => Type::Duration(*a.max(b)),
        (Type::DateTime(Some(a)), Type::DateTime(Some(b))) if a.zone.is_some() == b.zone.is_some() => {
            Type::DateTime(Some(DateTimeType { unit: a.unit.max(b.unit), zone: b.zone.clone() }))
        }
        _ => roomy_decimal(scale(a)?.max(scale(b)?))?,
    })
}

fn roomy_decimal(scale: i8) -> Option<Type> {
    DecimalType::new(DecimalType::MAX_PRECISION, scale).map(|decimal| Type::BigDecimal(Some(decimal)))
}

/// `parameter`, with what it leaves open taken from the value. A decimal gets all 38 digits, for values still to come.
///
/// # Errors
/// A row's error if the elements of a container have no [`common_type`].
pub fn type_of(value: &Value<'_>, parameter: &Type) -> Result<Type, Error> {
    Ok(match value {
        _ if is_closed(parameter) => parameter.clone(),
        Value::Bag(entries) if let Type::KeyedMap(key, _) = parameter => {
            match element_type(entries.iter(), parameter)?.inside()[..] {
                [key, value] => Type::KeyedMap(Box::new(key.clone()), Box::new(value.clone())),
                _ => Type::KeyedMap(key.clone(), Box::new(Type::Null)),
            }
        }
        Value::Bag(elements) => Type::bag_of(element_type(elements.iter(), parameter)?),
        Value::Map(entries) => Type::map_of(element_type(entries.iter().map(|(_, value)| value), parameter)?),
        Value::Tuple(values) => {
            let declared = if let Type::Tuple(schema) = parameter { schema.fields() } else { &[] };
            let field = |(position, value): (usize, &Value<'_>)| {
                let Field { name, ty } = declared.get(position).cloned().unwrap_or_else(|| Type::Any.into());
                Ok(Field { name, ty: type_of(value, &ty)? })
            };
            Type::Tuple(values.iter().enumerate().map(field).collect::<Result<Schema, Error>>()?)
        }
        Value::BigDecimal(decimal) => {
            roomy_decimal(decimal.scale()).ok_or_else(|| Error::bad_row("a decimal has more than 38 places"))?
        }
        scalar => scalar.ty(),
    })
}

fn element_type<'a>(mut elements: impl Iterator<Item = &'a Value<'a>>, container: &Type) -> Result<Type, Error> {
    let parameter = container.element().unwrap_or(Type::Any);
    elements.try_fold(Type::Null, |so_far, element| {
        let ty = type_of(element, &parameter)?;
        common_type(&so_far, &ty)
            .ok_or_else(|| Error::bad_row(format!("the items are of different types: {so_far} and {ty}")))
    })
}

/// The name that other programs know a session's time zone by: `America/Los_Angeles` for `PST`.
///
/// # Errors
/// There is no such zone.
pub fn zone_name(name: &str) -> Result<&'static str, Error> {
    Zone::named(name).map(Zone::name)
}

/// The type to read an argument as, in an engine that passes a row at a time. A number that is read as its parameter's
/// type needs no cast.
pub fn read_as<'a>(given: &'a Type, parameter: &'a Type) -> &'a Type {
    match (given, parameter) {
        (Type::TinyInt | Type::SmallInt | Type::Int | Type::Long, Type::Int | Type::Long | Type::Double) => parameter,
        (Type::Float, Type::Double) => parameter,
        _ => given,
    }
}

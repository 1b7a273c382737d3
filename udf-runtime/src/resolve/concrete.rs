//! The type that an argument has once it has been cast to its parameter.

use udf_schema::{Field, Type};

use super::Argument;
use super::fit::as_decimal;
use crate::types::{Kind, closed, paired};
use crate::value::Value;

/// `parameter`, with what it leaves open taken from the argument.
pub(super) fn concrete(argument: &Argument, parameter: &Type) -> Type {
    let is_spelled_by_value = matches!(
        (argument.ty(), parameter),
        (Type::Float | Type::Double, Type::BigDecimal(None))
            | (Type::CharArray, Type::DateTime(None) | Type::Duration(None))
    );
    let spelled =
        argument.value().filter(|_| is_spelled_by_value).and_then(|value| value.borrowed().cast(parameter).ok());
    closed(
        &spelled.as_ref().filter(|value| !value.is_null()).map_or_else(|| filled(argument.ty(), parameter), Value::ty),
    )
}

fn filled(from: &Type, to: &Type) -> Type {
    match (from, to) {
        (_, Type::Any) => from.clone(),
        (Type::Tuple(given), Type::Tuple(wanted)) if !wanted.fields().is_empty() => {
            let field = |((_, from), to): ((usize, &Field), &Field)| Field {
                name: to.name.clone().or_else(|| from.name.clone()),
                ty: filled(&from.ty, &to.ty),
            };
            Type::Tuple(paired(wanted, given).into_iter().zip(wanted.fields()).map(field).collect())
        }
        (Type::Bag(_), Type::Bag(_)) | (Type::Map(_), Type::Map(_)) => match (from.element(), to.element()) {
            (Some(given), Some(wanted)) if matches!(to, Type::Bag(_)) => Type::bag_of(filled(&given, &wanted)),
            (Some(given), Some(wanted)) => Type::map_of(filled(&given, &wanted)),
            (None, _) => to.clone(),
            (_, None) => from.clone(),
        },
        // Pig reads the inside of an untyped container as untyped text.
        (Type::ByteArray, Type::Bag(_)) if to.element().is_none() => Type::bag_of(Type::ByteArray),
        (Type::ByteArray, Type::Map(None)) => Type::map_of(Type::ByteArray),
        (_, Type::BigDecimal(None)) => Type::BigDecimal(as_decimal(from)),
        (_, Type::Tuple(_) | Type::Time(None) | Type::DateTime(None) | Type::Duration(None))
            if Kind::of(from) == Kind::of(to) =>
        {
            from.clone()
        }
        _ => to.clone(),
    }
}

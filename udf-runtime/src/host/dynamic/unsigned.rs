//! Signed arguments for unsigned parameters, which no cast reaches in an engine that lacks unsigned types.

use udf_schema::Type;

use crate::registry::{Function, Overload};
use crate::resolve::Argument;

const UNSIGNED: [Type; 4] = [Type::UTinyInt, Type::USmallInt, Type::UInt, Type::ULong];

/// For arguments that fit no overload: the same ones, with whole numbers given the types of the widest unsigned
/// parameters that they then fit. The host casts each value of an argument whose type has changed.
pub fn as_unsigned(function: &Function, arguments: &[Argument]) -> Option<Vec<Argument>> {
    let for_overload = |overload: &Overload| {
        let each = |(position, argument)| retyped(argument, overload.signature().parameter(position));
        arguments.iter().enumerate().map(each).collect::<Vec<_>>()
    };
    let width = |argument: &Argument| UNSIGNED.iter().position(|ty| ty == argument.ty());
    let fitting = function.overloads().iter().map(for_overload).filter(|retyped| function.resolve(retyped).is_ok());
    fitting.max_by_key(|retyped| retyped.iter().map(width).collect::<Vec<_>>())
}

fn retyped(argument: &Argument, parameter: Option<&Type>) -> Argument {
    let is_whole = match argument.ty() {
        Type::BigDecimal(Some(decimal)) => decimal.scale() == 0,
        other => matches!(other, Type::TinyInt | Type::SmallInt | Type::Int | Type::Long | Type::BigInteger),
    };
    let Some(ty) = parameter.filter(|ty| is_whole && UNSIGNED.contains(ty)) else { return argument.clone() };
    match argument.value() {
        // One that is out of range stays as it is, and is refused with its value when it is used.
        Some(value) => Argument::constant(ty.clone(), value.borrowed().cast(ty).unwrap_or_else(|_| value.borrowed())),
        None => Argument::column(ty.clone()),
    }
}

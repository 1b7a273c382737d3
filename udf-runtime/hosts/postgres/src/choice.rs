//! Which types a call's arguments are read as, so that they reach an overload.
//!
//! Our rule decides. Only where it finds nothing is an argument read as its parameter's type, since PostgreSQL has
//! no type for some parameters, and gives no type to some arguments.

use udf_runtime::host::declared::fits;
use udf_runtime::host::dynamic::as_unsigned;
use udf_runtime::host::read_as;
use udf_runtime::{Argument, Call, Error, Field, Function, Overload, Type};

use crate::builtin::Builtin;

/// An argument, with its value if it is a constant.
#[derive(Clone)]
pub(crate) struct Given {
    pub(crate) argument: Argument,
    /// It is a literal or a statement's parameter, whose type may be only PostgreSQL's guess.
    pub(crate) is_guessed: bool,
}

/// The call, and the type to read each argument as.
pub(crate) fn choose(function: &Function, given: &[Given]) -> Result<(Call, Vec<Type>), Error> {
    let types = |arguments: &[Argument]| arguments.iter().map(|argument| argument.ty().clone()).collect::<Vec<_>>();
    let arguments: Vec<Argument> = given.iter().map(|given| given.argument.clone()).collect();
    let refusal = match function.resolve(&arguments) {
        Ok(call) => {
            let direct = |(argument, parameter): (&Argument, &Type)| match (argument.ty(), parameter) {
                // It may be NaN, or have more digits than a decimal of ours.
                (Type::BigDecimal(_), Type::Double) => Type::Double,
                (Type::BigDecimal(_), Type::BigInteger) => Type::BigInteger,
                (given, _) => read_as(given, parameter).clone(),
            };
            let direct: Vec<Type> = arguments.iter().zip(call.contract().arguments()).map(direct).collect();
            let reached = function.resolve(&retyped(&arguments, &direct));
            let is_same = reached.is_ok_and(|other| other.overload().signature() == call.overload().signature());
            return Ok((call, if is_same { direct } else { types(&arguments) }));
        }
        Err(refusal) => refusal,
    };
    if let Some(unsigned) = as_unsigned(function, &arguments) {
        return Ok((function.resolve(&unsigned)?, types(&unsigned)));
    }
    let mut fitting: Vec<(Call, Vec<Type>)> = Vec::new();
    for overload in function.overloads().iter().filter(|overload| overload.signature().takes(given.len())) {
        let types = loosened_for(overload, given);
        if let Ok(call) = function.resolve(&retyped(&arguments, &types)) {
            fitting.push((call, types));
        }
    }
    // Only a null, which any overload would take alike, leaves the choice open.
    fitting.dedup_by(|a, b| a.1 == b.1);
    if fitting.len() == 1 { Ok(fitting.remove(0)) } else { Err(refusal) }
}

/// A constant whose type changes loses its value, which only the server can read anew.
fn retyped(arguments: &[Argument], types: &[Type]) -> Vec<Argument> {
    let each = |(argument, ty): (&Argument, &Type)| match argument.ty() == ty {
        true => argument.clone(),
        false => Argument::column(ty.clone()),
    };
    arguments.iter().zip(types).map(each).collect()
}

fn loosened_for(overload: &Overload, given: &[Given]) -> Vec<Type> {
    let each = |(position, Given { argument, is_guessed }): (usize, &Given)| {
        let parameter = overload.signature().parameter(position).unwrap_or(&Type::Any);
        match argument.ty() {
            // A bare NULL lands on `text`.
            Type::CharArray if argument.value().is_some_and(|value| value.is_null()) => Type::Null,
            ty => loosened(ty, parameter, *is_guessed),
        }
    };
    given.iter().enumerate().map(each).collect()
}

/// The type that an argument is read as for this parameter, if it fits no overload as it is.
pub(crate) fn loosened(given: &Type, parameter: &Type, is_guessed: bool) -> Type {
    let is_number = |ty: &Type| Builtin::holding(ty).is_some_and(Builtin::is_number);
    let is_lacking = matches!(parameter, Type::TinyInt | Type::UTinyInt | Type::USmallInt | Type::UInt | Type::ULong);
    match (given, parameter) {
        _ if fits(given, parameter) => given.clone(),
        (Type::CharArray, _) if is_guessed => parameter.clone(),
        (Type::Json, _) if parameter.is_container() => parameter.clone(),
        // `sum` gives a `numeric`, and so does a literal with a point.
        (Type::BigDecimal(_), _) if is_number(parameter) => parameter.clone(),
        (Type::SmallInt | Type::Int | Type::Long, _) if is_lacking || (is_guessed && is_number(parameter)) => {
            parameter.clone()
        }
        // A plan for one value of a parameter takes it as a constant, and the plan for all must do no less.
        (Type::Float | Type::Double, _) if is_guessed && is_number(parameter) => parameter.clone(),
        (Type::Bag(_), Type::Bag(_) | Type::Vector(..)) => match (given.element(), parameter.element()) {
            // An array's type does not say how many dimensions it has.
            (Some(_), Some(inner @ (Type::Bag(_) | Type::Vector(..)))) => {
                Type::bag_of(loosened(given, &inner, is_guessed))
            }
            (Some(element), Some(wanted)) => Type::bag_of(loosened(&element, &wanted, is_guessed)),
            _ => given.clone(),
        },
        (Type::Tuple(fields), Type::Tuple(wanted)) if fields.fields().len() == wanted.fields().len() => {
            let field = |(field, in_place): (&Field, &Field)| {
                let is_namesake = |other: &&Field| {
                    other.name.as_ref().zip(field.name.as_ref()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
                };
                let wanted = wanted.fields().iter().find(is_namesake).unwrap_or(in_place);
                Field { name: field.name.clone(), ty: loosened(&field.ty, &wanted.ty, is_guessed) }
            };
            Type::Tuple(fields.fields().iter().zip(wanted.fields()).map(field).collect())
        }
        _ => given.clone(),
    }
}

//! Chooses the overload for the types of a call's arguments and the texts of its DEFINE.

use udf_runtime::host::read_as;
use udf_runtime::{Argument, Call, Error, Function, Type, Value};

use crate::types::{standing_for, width};

/// A call, and the arguments that it was resolved with: the columns as they are to be read, and then DEFINE's.
pub(crate) struct Resolved {
    pub(crate) call: Call,
    pub(crate) arguments: Vec<Argument>,
}

/// DEFINE has only texts. They are text where that fits, and otherwise untyped, which is parsed.
pub(crate) fn resolve(function: &Function, given: &[Type], defined: &[String]) -> Result<Resolved, Error> {
    let text = |text: &String| Argument::constant(Type::CharArray, Value::from(text.as_str()));
    let untyped = |text: &String| Argument::constant(Type::ByteArray, Value::from(text.as_bytes()));
    match with_constants(function, given, &Vec::from_iter(defined.iter().map(text))) {
        Err(_) if !defined.is_empty() => with_constants(function, given, &Vec::from_iter(defined.iter().map(untyped))),
        outcome => outcome,
    }
}

fn with_constants(function: &Function, given: &[Type], constants: &[Argument]) -> Result<Resolved, Error> {
    let attempt = |types: &[Type]| {
        let arguments: Vec<_> = types.iter().cloned().map(Argument::column).chain(constants.to_vec()).collect();
        Ok::<_, Error>(Resolved { call: function.resolve(&arguments)?, arguments })
    };
    let found = attempt(given).or_else(|refusal| {
        let stand_ins = stand_ins(function, given).into_iter().filter(|types| attempt(types).is_ok());
        attempt(&widest(stand_ins.collect()).ok_or(refusal)?)
    })?;
    // A number that is read as its parameter's type needs no cast.
    let pairs = found.arguments.iter().zip(found.call.contract().arguments()).take(given.len());
    Ok(match attempt(&Vec::from_iter(pairs.map(|(given, wanted)| read_as(given.ty(), wanted).clone()))) {
        Ok(direct) if direct.call.overload().signature() == found.call.overload().signature() => direct,
        _ => found,
    })
}

/// What the arguments would stand for in each overload, where that is not themselves.
fn stand_ins(function: &Function, given: &[Type]) -> Vec<Vec<Type>> {
    let lists = function.overloads().iter().map(|overload| {
        let parameter = |position| overload.signature().parameter(position).unwrap_or(&Type::Any);
        Vec::from_iter(given.iter().enumerate().map(|(position, ty)| standing_for(ty, parameter(position))))
    });
    lists.filter(|types| types != given).collect()
}

/// `None` if the lists differ in more than the widths of whole numbers, as text for a date or for a time would.
fn widest(lists: Vec<Vec<Type>>) -> Option<Vec<Type>> {
    let widths = |types: &Vec<Type>| Vec::from_iter(types.iter().map(width));
    let best = lists.iter().max_by_key(|types| widths(types))?;
    lists.iter().all(|other| other == best || widths(other) != widths(best)).then(|| best.clone())
}

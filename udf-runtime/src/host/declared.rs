//! Fixed signatures, for an engine whose catalogue wants a function's types before it sees a call.
//!
//! Where the overloads agree on their [`result_of`], parameters that take anything will do. Otherwise declare each of
//! the [`signatures`], so that the engine finds an exact match and casts nothing. Either way our resolver has the last
//! word when a call is bound, and [`confirm`] refuses a result that the engine would misread.

use std::collections::BTreeSet;

use udf_schema::{Signature, Type};

use super::types::is_closed;
use crate::error::Error;
use crate::registry::{Function, Overload};
use crate::resolve::{Argument, best_fit};

/// The most lists of types that one overload is declared for.
const MOST_SIGNATURES: usize = 500;

/// The type of every call that reaches the overload. For a table function it is that of the bag form.
///
/// # Errors
/// It depends on the call.
pub fn result_of(function: &Function, overload: &Overload) -> Result<Type, Error> {
    let signature = overload.signature();
    // Parameters that leave nothing open settle a result that does, such as the unit of a time.
    let settled = || {
        let is_settled = signature.rest().is_none() && signature.fixed().iter().all(is_closed);
        let arguments: Vec<_> = signature.fixed().iter().cloned().map(Argument::column).collect();
        Some(is_settled.then(|| function.resolve(&arguments))?.ok()?.planned_output().ok()?.ty)
    };
    let stated = overload.output().map(|output| output.to_field().ty);
    let output = stated.and_then(|ty| if is_closed(&ty) { Some(ty) } else { settled() });
    Ok(function.kind().result_type(output.ok_or_else(|| Error::planning("its result's type depends on the call"))?))
}

/// The numbers of arguments that the function takes. A variadic overload goes up to `most`, or else one past its least.
pub fn argument_counts(function: &Function, most: usize) -> BTreeSet<usize> {
    let counts = |overload: &Overload| {
        let least = overload.signature().fixed().len();
        least..=if overload.signature().rest().is_some() { most.max(least + 1) } else { least }
    };
    function.overloads().iter().flat_map(counts).collect()
}

/// Whether every value of the type `given` fits the parameter.
pub fn fits(given: &Type, parameter: &Type) -> bool {
    best_fit(&[Signature::new(vec![parameter.clone()], None)], std::slice::from_ref(given)).is_ok()
}

/// A list of an engine's types, and what a call with just those reaches.
#[derive(Debug)]
#[non_exhaustive]
pub struct Declaration<T> {
    /// The engine's type for each argument.
    pub parameters: Vec<T>,
    /// `None` if our resolver refuses the call. Declare it all the same, or the engine would choose for itself.
    pub overload: Option<Overload>,
}

/// Each list of the engine's `types` that an overload takes, where `takes` says which go to a parameter.
///
/// That is [`fits`], and any type that the engine would otherwise cast by its own rules.
///
/// # Errors
/// No list of the kind covers an overload, or there would be too many.
pub fn signatures<T: Clone + PartialEq>(
    function: &Function,
    types: &[(T, Type)],
    takes: impl Fn(&Type, &Type) -> bool,
) -> Result<Vec<Declaration<T>>, Error> {
    let mut lists: Vec<Vec<&(T, Type)>> = Vec::new();
    for signature in function.overloads().iter().map(Overload::signature) {
        let is_listable = |ty: &Type| !ty.is_container() && !matches!(ty, Type::Any | Type::BigDecimal(_));
        if signature.rest().is_some() || !signature.fixed().iter().all(is_listable) {
            return Err(Error::planning("one is variadic or takes a decimal, a container or `any`"));
        }
        let mut own = vec![Vec::new()];
        for parameter in signature.fixed() {
            let taken: Vec<_> = types.iter().filter(|(_, given)| takes(given, parameter)).collect();
            own = own.iter().flat_map(|list| taken.iter().map(|last| [&list[..], &[*last]].concat())).collect();
            if own.len() > MOST_SIGNATURES {
                return Err(Error::planning(format!("one takes more than {MOST_SIGNATURES} lists of types")));
            }
        }
        own.retain(|list| !lists.contains(list));
        lists.extend(own);
    }
    let declaration = |list: Vec<&(T, Type)>| {
        let (parameters, arguments): (_, Vec<_>) =
            list.into_iter().map(|(theirs, ours)| (theirs.clone(), Argument::column(ours.clone()))).unzip();
        Declaration { parameters, overload: function.resolve(&arguments).ok().map(|call| call.overload().clone()) }
    };
    Ok(lists.into_iter().map(declaration).collect())
}

/// Refuses a call unless its result has the type that was declared for it.
///
/// # Errors
/// It has not.
pub fn confirm(function: &Function, is_as_declared: bool) -> Result<(), Error> {
    let why =
        "its result's type was declared before any call was seen, and this call gives another; cast the arguments";
    if is_as_declared { Ok(()) } else { Err(Error::planning(why).of_function(function)) }
}

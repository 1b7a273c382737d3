//! Calls that are not a plain list of arguments: they give names, leave out defaults, or have an order of their own.

use std::sync::Arc;

use arrow_schema::SortOptions;
use udf_schema::Signature;

use crate::contract::Contract;
use crate::error::{Contained, Error};
use crate::registry::{Function, Overload};
use crate::resolve::{Argument, best_fit, listed};

/// A call's arguments in their places.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placing {
    /// What to resolve. It has the overloads that take the call's names, less the parameters that the call leaves out.
    pub function: Function,
    /// For each argument of that function, its position in the call.
    pub order: Vec<usize>,
}

/// Puts arguments in their parameters' places. `names` has each argument's name, if it has one.
///
/// # Errors
/// No overload has these names after the arguments that have none, or the names could mean two orders.
pub fn place(function: &Function, names: &[Option<&str>], arguments: &[Argument]) -> Result<Placing, Error> {
    if names.iter().all(Option::is_none) {
        return Ok(Placing { function: function.clone(), order: (0..names.len()).collect() });
    }
    let mut takers: Vec<_> = function.declared().filter_map(|overload| taking(overload, names)).collect();
    // Of two that come to the same signature, the one that leaves out less is meant.
    takers.sort_by(|a, b| (&a.order, a.omitted).cmp(&(&b.order, b.omitted)));
    let placing = |alike: &[Taker]| Placing {
        function: function.with_overloads(alike.iter().map(|taker| taker.overload.clone()).collect()),
        order: alike[0].order.clone(),
    };
    let mut placings: Vec<Placing> = takers.chunk_by(|a, b| a.order == b.order).map(placing).collect();
    // The signature that each order reaches, with its parameters as the call has them.
    let reached = |(at, Placing { function, order }): (usize, &Placing)| {
        let call = function.resolve(&Vec::from_iter(order.iter().map(|position| arguments[*position].clone()))).ok()?;
        let mut parameters: Vec<_> = order.iter().zip(call.overload().signature().fixed()).collect();
        parameters.sort_by_key(|(position, _)| **position);
        Some((at, Signature::new(parameters.into_iter().map(|(_, ty)| ty.clone()).collect(), None)))
    };
    let (fitting, signatures): (Vec<_>, Vec<_>) = placings.iter().enumerate().filter_map(reached).unzip();
    let types: Vec<_> = arguments.iter().map(|argument| argument.ty().clone()).collect();
    let why = match (&fitting[..], best_fit(&signatures, &types)) {
        _ if placings.is_empty() => "these named arguments fit no overload",
        // Resolving it says why the types do not fit.
        ([], _) => return Ok(placings.swap_remove(0)),
        ([only], _) => return Ok(placings.swap_remove(*only)),
        (_, Ok(best)) => return Ok(placings.swap_remove(fitting[best])),
        _ => "these named arguments fit several overloads, in different orders",
    };
    let given = listed(names.iter().map(|name| name.unwrap_or("_")));
    Err(Error::planning(format!("{function}({given}): {why}; the parameters are:{}", parameters(function))))
}

fn parameters(function: &Function) -> String {
    let line = |overload: &Overload| {
        let parameter = |position: usize| {
            let default = overload.default(position).map_or_else(String::new, |value| format!(" = {value}"));
            format!("{}{default}", overload.parameter_name(position).unwrap_or("_"))
        };
        format!("\n  {function}({})", listed((0..overload.signature().fixed().len()).map(parameter)))
    };
    let mut lines: Vec<String> = function.declared().map(line).collect();
    lines.dedup();
    lines.concat()
}

/// An overload that takes a call's names.
struct Taker {
    overload: Overload,
    order: Vec<usize>,
    omitted: usize,
}

fn taking(overload: &Overload, names: &[Option<&str>]) -> Option<Taker> {
    let unnamed = names.iter().take_while(|name| name.is_none()).count();
    let (mut order, mut omitted) = (Vec::from_iter(0..unnamed), Vec::new());
    for position in unnamed..overload.signature().fixed().len() {
        let is_its = |name: &Option<&str>| {
            name.zip(overload.parameter_name(position)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        match names.iter().position(is_its) {
            Some(given) => order.push(given),
            None => omitted.push(position),
        }
    }
    let is_whole = order.len() == names.len() && (0..names.len()).all(|position| order.contains(&position));
    Some(Taker { overload: is_whole.then(|| overload.without(&omitted))??, order, omitted: omitted.len() })
}

/// The function for a call that leaves out the arguments at these rising positions, which then take their defaults.
///
/// # Errors
/// No overload has defaults there.
pub fn omitting(function: &Function, positions: &[usize]) -> Result<Function, Error> {
    if positions.is_empty() {
        return Ok(function.clone());
    }
    let overloads: Vec<Overload> =
        function.overloads().iter().filter_map(|overload| overload.without(positions)).collect();
    if overloads.is_empty() {
        let why = format!("an argument that has no default is left out; the parameters are:{}", parameters(function));
        return Err(Error::planning(why).of_function(function));
    }
    Ok(function.with_overloads(overloads))
}

/// The aggregate for a call with an `ORDER BY` of its own, in an engine that does not sort for it.
///
/// It takes the keys before the call's arguments, and its rows in any order. Ties go as they do in `_by`.
///
/// # Errors
/// It [is not ordered](Function::is_ordered), or there is no key.
pub fn sorted(function: &Function, keys: &[SortOptions]) -> Result<Function, Error> {
    let why = match (function.is_ordered(), keys) {
        (true, [_, ..]) => {
            let sorted = function.sorted(function.name(), keys);
            return Ok(sorted.with_overloads(
                sorted.overloads().iter().map(|overload| with_plain_keys(overload, keys.len())).collect(),
            ));
        }
        (true, []) => {
            format!("it is ordered, and this call gives no order; give it one, or call {}_by(key, ..)", function.name())
        }
        (false, _) => {
            "it takes its rows in any order, so a call cannot give one; if order matters, mark it `ordered`".into()
        }
    };
    Err(Error::planning(why).of_function(function))
}

/// Engines differ in where they put a null inside a key, so no one order would be the query's own.
fn with_plain_keys(overload: &Overload, keys: usize) -> Overload {
    let (mut checked, factory) = (overload.clone(), overload.factory.clone());
    let factory = move |contract: &Contract| match contract.arguments()[..keys].iter().find(|ty| ty.is_container()) {
        Some(ty) => Err(format!("its ORDER BY cannot have a key of the type {ty}; list the parts as keys").into()),
        None => factory(contract),
    };
    checked.factory = Arc::new(Contained::new(Box::new(factory)));
    checked
}

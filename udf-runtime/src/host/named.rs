//! Arguments that are given by name.

use crate::error::Error;
use crate::registry::{Function, Overload};
use crate::resolve::{Argument, listed};

/// For each parameter, the position in the call of its argument. `names` has each argument's name, if it has one.
///
/// # Errors
/// No overload has these names after the arguments that have none, or the names could mean two orders.
pub fn order_of(function: &Function, names: &[Option<&str>], arguments: &[Argument]) -> Result<Vec<usize>, Error> {
    let (mut fitting, mut refusal) = (Vec::new(), None);
    for order in function.overloads().iter().filter_map(|overload| order_for(overload, names)) {
        let placed: Vec<Argument> = order.iter().map(|position| arguments[*position].clone()).collect();
        match function.resolve(&placed) {
            // The winner may be another overload, which has other names.
            Ok(call) if order_for(call.overload(), names).as_ref() == Some(&order) => fitting.push(order),
            outcome => refusal = refusal.or(outcome.err()),
        }
    }
    fitting.sort();
    fitting.dedup();
    let why = match (fitting.pop(), refusal) {
        (Some(order), _) if fitting.is_empty() => return Ok(order),
        (None, _) if names.iter().all(Option::is_none) => return Ok((0..names.len()).collect()),
        (None, Some(refusal)) => return Err(refusal),
        (None, None) => "these named arguments fit no overload",
        (Some(_), _) => "these named arguments fit several overloads, in different orders",
    };
    let candidate = |overload: &Overload| {
        let positions = 0..overload.signature().fixed().len();
        format!(
            "\n  {function}({})",
            listed(positions.map(|position| overload.parameter_name(position).unwrap_or("_")))
        )
    };
    let (given, candidates) = (listed(names.iter().map(|name| name.unwrap_or("_"))), function.overloads().iter());
    let candidates: String = candidates.map(candidate).collect();
    Err(Error::planning(format!("{function}({given}): {why}; the parameters are:{candidates}")))
}

fn order_for(overload: &Overload, names: &[Option<&str>]) -> Option<Vec<usize>> {
    let unnamed = names.iter().take_while(|name| name.is_none()).count();
    let source = |position: usize| {
        if position < unnamed {
            return Some(position);
        }
        let wanted = overload.parameter_name(position).filter(|_| position < overload.signature().fixed().len())?;
        names.iter().position(|name| name.is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
    };
    let order: Vec<usize> = (0..names.len()).map(source).collect::<Option<_>>()?;
    let is_whole = (0..names.len()).all(|position| order.contains(&position));
    (is_whole && overload.signature().takes(names.len())).then_some(order)
}

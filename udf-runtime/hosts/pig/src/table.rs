//! A function's table, as `getArgToFuncMapping` gives it.
//!
//! Pig's own best fit differs from ours, so the table has every list of Pig's types with our answer for it. Pig then
//! finds an exact match and casts nothing.

use udf_runtime::{Function, FunctionKind, Schema, Type};

use crate::resolve::resolve;
use crate::types::{SCALARS, name};

/// A table has 13 times as many entries for each argument more.
const MOST_ARGUMENTS: usize = 3;
/// Calls this long are listed for every function, so that one with too many arguments gets our message.
const LEAST_ARGUMENTS: usize = 2;

/// A line for each list: `fits` or `refused`, and then the types. It is empty if no table covers the function.
pub(crate) fn table(function: &Function, defined: &[String]) -> String {
    let signatures = || function.overloads().iter().map(|overload| overload.signature());
    let longest =
        signatures().map(|signature| signature.fixed().len().saturating_sub(defined.len())).max().unwrap_or(0);
    let takes_containers = signatures().flat_map(|it| it.fixed()).any(|ty| ty.is_container() || *ty == Type::Any);
    // An aggregate's arguments are inside a bag, where Pig has no way to say "any bag".
    let is_aggregate = function.kind() == FunctionKind::Aggregate;
    if longest > MOST_ARGUMENTS || signatures().any(|it| it.rest().is_some()) || (is_aggregate && takes_containers) {
        return String::new();
    }
    let containers = [Type::Tuple(Schema::default()), Type::Bag(Schema::default()), Type::Map(None)];
    let types = [&SCALARS[..], if is_aggregate { &[] } else { &containers }].concat();

    let (mut lists, mut all) = (vec![Vec::new()], vec![Vec::new(); usize::from(!is_aggregate)]);
    for _ in 0..longest.max(LEAST_ARGUMENTS) {
        lists = lists
            .iter()
            .flat_map(|list| types.iter().map(|ty| [&list[..], std::slice::from_ref(ty)].concat()))
            .collect();
        all.extend(lists.clone());
    }
    let line = |list: &Vec<Type>| {
        // What a container holds is seen only when the call is planned.
        let fits =
            (takes_containers && list.iter().any(Type::is_container)) || resolve(function, list, defined).is_ok();
        list.iter().fold(String::from(if fits { "fits" } else { "refused" }), |line, ty| line + " " + &name(ty)) + "\n"
    };
    all.iter().map(line).collect()
}

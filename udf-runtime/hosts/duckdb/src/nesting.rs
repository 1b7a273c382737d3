//! Keeps calls on a constant quick to plan, however deeply they nest.
//!
//! DuckDB evaluates an argument afresh for each call around it, in time quadratic in its depth. So once an argument
//! proves deep, the calls around it ask only for the values that they need, until DuckDB runs the whole.

use std::cell::Cell;

use udf_runtime::host::declared;
use udf_runtime::{Argument, Function, Type};

use crate::Result;

/// An argument is deep if it runs more of our calls than this.
const SHALLOW: usize = 16;

thread_local! {
    static RUNS: Cell<usize> = const { Cell::new(0) };
    /// What `RUNS` was after the latest argument that proved deep.
    static DEEP_AT: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(crate) fn note_run() {
    RUNS.set(RUNS.get().wrapping_add(1));
}

fn is_deep() -> bool {
    DEEP_AT.get() == Some(RUNS.get())
}

/// Gives what `plan` makes of a call, when it evaluates only the arguments at the positions that it is told to.
pub(crate) fn sparingly<T>(
    function: &Function,
    types: impl FnOnce() -> Result<Vec<Type>>,
    plan: impl Fn(&dyn Fn(usize) -> bool) -> Result<T>,
) -> Result<T> {
    let (was_deep, before) = (is_deep(), RUNS.get());
    // A factory that states no output may choose it by any constant.
    let may_spare = was_deep && function.overloads().iter().all(|overload| overload.output().is_some());
    let spared = may_spare.then(|| types().and_then(|types| plan(&needed(function, &types))));
    let planned = spared.and_then(Result::ok).map_or_else(|| plan(&|_| true), Ok);
    if was_deep || RUNS.get().wrapping_sub(before) > SHALLOW {
        DEEP_AT.set(Some(RUNS.get()));
    }
    planned
}

/// Whether a value may go to a constant parameter, or choose an overload that its type does not fit.
fn needed<'a>(function: &'a Function, types: &'a [Type]) -> impl Fn(usize) -> bool + 'a {
    let is_chosen = function.resolve(&Vec::from_iter(types.iter().cloned().map(Argument::column))).is_ok();
    move |position| {
        function.overloads().iter().filter(|overload| overload.signature().takes(types.len())).any(|overload| {
            let fits =
                || overload.signature().parameter(position).is_some_and(|to| declared::fits(&types[position], to));
            position >= types.len() - overload.constant_count() || !(is_chosen || fits())
        })
    }
}

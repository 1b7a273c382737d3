//! What has changed since an earlier release, for each declaration of this one.

use udf_runtime::{Argument, Function, Registry, Signature};

use super::parameters::Parameter;
use crate::choice::{Given, choose};

/// A release to write an upgrade from.
pub struct Earlier {
    pub version: String,
    /// It resolves calls as that release did.
    pub registry: Registry,
    pub changes: Vec<Change>,
}

/// A change that an index or a view may feel.
pub struct Change {
    /// `namespace.name`, in lower case.
    pub function: String,
    /// The earlier overload whose calls it is about, or `None` for every call.
    pub overload: Option<Signature>,
    /// If not, the calls only reach another overload, which may give other values.
    pub breaks: bool,
    pub text: String,
}

impl Earlier {
    /// The changes to calls of a function that reach a declaration with these parameters.
    pub(super) fn changes_to(&self, function: &Function, parameters: &[Parameter]) -> Vec<&Change> {
        let name = format!("{}.{}", function.namespace(), function.name()).to_lowercase();
        let reached = || {
            let given = |parameter: &Parameter| {
                // Text may be a literal, which its value takes to any overload.
                let ty = parameter.ty().filter(|_| *parameter != super::parameters::LANDING)?;
                Some(Given { argument: Argument::column(ty), is_guessed: false })
            };
            let given: Vec<Given> = parameters.iter().map(given).collect::<Option<_>>()?;
            Some(choose(self.registry.function(&name).ok()?, &given).ok()?.0.overload().signature().clone())
        };
        let reached = reached();
        let is_felt = |change: &&Change| match (&change.overload, &reached) {
            _ if change.function != name => false,
            (Some(overload), Some(reached)) => overload == reached,
            // A declaration also serves shorter calls if it has defaults, and longer ones if it is variadic.
            (Some(overload), None) if !has_other_counts(function) => overload.takes(parameters.len()),
            _ => true,
        };
        self.changes.iter().filter(is_felt).collect()
    }
}

fn has_other_counts(function: &Function) -> bool {
    function.overloads().iter().any(|overload| overload.is_shortened() || overload.signature().rest().is_some())
}

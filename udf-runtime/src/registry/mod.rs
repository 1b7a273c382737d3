//! The functions that a host can call, whatever they were written in.

mod derived;
mod function;
mod names;
mod overload;
mod properties;
mod stored;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub(crate) use function::same_signature;
pub use function::{Function, FunctionKind, TypeName};
pub use names::HostNames;
pub use overload::{FuncSpec, Overload};
pub use properties::Properties;

use crate::error::Error;

/// A set of functions, each with its table of overloads.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// By namespace and name, in lower case.
    functions: BTreeMap<(String, String), Function>,
    is_exact: bool,
    index: OnceLock<names::Index>,
}

impl Registry {
    /// A registry with no functions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an overload to the function `namespace.name`, which is made if it is new.
    ///
    /// # Errors
    /// A name is empty or has a dot, or the function already has this signature or is of another kind.
    pub fn add(&mut self, namespace: &str, name: &str, overload: Overload) -> Result<(), Error> {
        if let Some(bad) = [namespace, name].into_iter().find(|part| part.is_empty() || part.contains(['.', '\0'])) {
            return Err(Error::planning(format!(
                "{bad:?} cannot be a name or a namespace: it is empty or has a dot or a NUL"
            )));
        }
        let signature = overload.signature().clone();
        let mut overload =
            overload.checked().map_err(|why| Error::planning(format!("{namespace}.{name}({signature}): {why}")))?;
        overload.is_shortened = false;
        let is_nameless = *overload.spec() == FuncSpec::default();
        let overload = if is_nameless { overload.with_spec(FuncSpec::new(name, Vec::new())) } else { overload };
        let key = (namespace.to_lowercase(), name.to_lowercase());
        self.index.take();
        if let Some(function) = self.functions.get_mut(&key) {
            return function.push(overload);
        }
        let function = Function::new(namespace, name, overload, self.is_exact);
        if let Some(other) = self.same_qualified_name(&function) {
            let (ours, theirs) = (function.overloads()[0].origin(), other.overloads()[0].origin());
            let name = function.qualified_name();
            return Err(Error::planning(format!(
                "{other} ({theirs}) and {function} ({ours}) would both be called `{name}`; rename one"
            )));
        }
        self.functions.insert(key, function);
        Ok(())
    }

    fn same_qualified_name(&self, function: &Function) -> Option<&Function> {
        let name = function.qualified_name();
        name.match_indices('_')
            .find_map(|(at, _)| self.functions.get(&(name[..at].to_owned(), name[at + 1..].to_owned())))
    }

    /// Adds all the functions of another registry, or none.
    ///
    /// # Errors
    /// As for [`add`](Self::add).
    pub fn extend(&mut self, other: &Registry) -> Result<(), Error> {
        let mut both = self.clone();
        for function in other.functions() {
            for overload in function.declared() {
                both.add(function.namespace(), function.name(), overload.clone())?;
            }
        }
        *self = both;
        Ok(())
    }

    /// Turns exact matching on or off. With it, no argument is ever cast.
    pub fn set_exact(&mut self, is_exact: bool) {
        self.is_exact = is_exact;
        self.index.take();
        self.functions.values_mut().for_each(|function| function.is_exact = is_exact);
    }

    /// The functions, by namespace and name, without their `try_` forms and those [derived](Self::derived) from them.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &Function> {
        self.functions.values()
    }

    /// The forms of ordered and storable aggregates, such as `_by` and `_state`, whose names no other function has.
    #[doc(hidden)]
    pub fn derived(&self) -> impl Iterator<Item = &Function> {
        self.index().derived()
    }

    /// The function called `name`, `namespace.name` or `namespace_name`, or its `try_` form, in any letter case.
    ///
    /// # Errors
    /// There is none, or several namespaces have that bare name.
    pub fn function(&self, name: &str) -> Result<&Function, Error> {
        self.index().find(name)
    }

    /// The names under which a host registers each function, each derived one and each `try_` form.
    ///
    /// `is_builtin` says whether the host already has a function of that name, which is then left alone.
    pub fn host_names(&self, is_builtin: impl FnMut(&str) -> bool) -> Vec<HostNames> {
        self.index().host_names(is_builtin)
    }

    fn index(&self) -> &names::Index {
        self.index.get_or_init(|| names::Index::new(self.functions()))
    }
}

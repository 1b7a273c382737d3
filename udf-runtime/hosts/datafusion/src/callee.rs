//! One of our functions under one of its names, with the calls of it that are bound.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::error::Result;
use datafusion::logical_expr::{Signature, Volatility};
use udf_runtime::Function;
use udf_runtime::host::{Calls, Planned};

use crate::arguments::Arguments;
use crate::host_error;

#[derive(Clone, Debug)]
pub(crate) struct Callee {
    pub(crate) function: Function,
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    /// Takes any types as they are, so that our resolver decides.
    pub(crate) signature: Signature,
    /// DataFusion keeps nothing for a call between planning and each batch. These two differ only for a volatile
    /// function, whose plan may run many times: in a view, a prepared statement or a `DataFrame`.
    planning: Arc<Calls<Arguments, Planned>>,
    running: Arc<Calls<Arguments, Planned>>,
    /// Whether what it binds may be out of date by the time that the plan runs.
    pub(crate) is_provisional: bool,
}

impl Callee {
    pub(crate) fn new(function: Function) -> Self {
        let volatility = if function.is_volatile() { Volatility::Volatile } else { Volatility::Immutable };
        let signature =
            Signature { parameter_names: parameter_names(&function), ..Signature::user_defined(volatility) };
        let (name, calls) = (function.qualified_name(), Arc::default());
        Self {
            function,
            name,
            aliases: Vec::new(),
            signature,
            planning: Arc::clone(&calls),
            running: calls,
            is_provisional: false,
        }
    }

    pub(crate) fn named(&self, name: String, aliases: Vec<String>) -> Self {
        Self { name, aliases, ..self.clone() }
    }

    pub(crate) fn is_volatile(&self) -> bool {
        self.signature.volatility == Volatility::Volatile
    }

    /// For a call that is being written into a plan.
    pub(crate) fn for_plan(&self) -> Self {
        if self.is_volatile() {
            Self { planning: Arc::default(), is_provisional: true, ..self.for_run() }
        } else {
            self.clone()
        }
    }

    /// For a plan that is about to run.
    pub(crate) fn for_run(&self) -> Self {
        if self.is_volatile() {
            Self { running: Arc::default(), is_provisional: false, ..self.clone() }
        } else {
            self.clone()
        }
    }

    pub(crate) fn plan(&self, arguments: Arguments) -> Result<Planned> {
        self.find(&self.planning, arguments)
    }

    pub(crate) fn bind(&self, arguments: Arguments) -> Result<Planned> {
        self.find(&self.running, arguments)
    }

    fn find(&self, calls: &Calls<Arguments, Planned>, arguments: Arguments) -> Result<Planned> {
        calls.get(arguments, |arguments| Planned::of(arguments.resolve(&self.function)?).map_err(host_error))
    }
}

/// DataFusion places named arguments itself, by one list of names. So this ends where the overloads disagree.
fn parameter_names(function: &Function) -> Option<Vec<String>> {
    let name = |position: usize| {
        let having = function.overloads().iter().filter(|overload| overload.signature().parameter(position).is_some());
        let mut names = having.map(|overload| {
            overload.parameter_name(position).filter(|_| position < overload.signature().fixed().len())
        });
        let first = names.next()??;
        names.all(|name| name == Some(first)).then(|| first.to_owned())
    };
    Some(Vec::from_iter((0..).map_while(name))).filter(|names| !names.is_empty())
}

impl PartialEq for Callee {
    fn eq(&self, other: &Self) -> bool {
        (&self.function, &self.name) == (&other.function, &other.name)
    }
}

impl Eq for Callee {}

impl Hash for Callee {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

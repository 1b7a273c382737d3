//! A name and its table of overloads.

use std::fmt;
use std::sync::Arc;

use udf_schema::{Signature, Type};

use super::Overload;
use crate::error::{Error, FunctionName, redacts_all};
use crate::types::same;

/// What a function makes of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// One value for each row.
    Scalar,
    /// One value for a group of rows.
    Aggregate,
    /// Any number of rows for each row.
    Table,
}

impl FunctionKind {
    /// The type that an expression has, given the function's output: for a table function, a bag of its rows.
    pub fn result_type(self, output: Type) -> Type {
        if self == FunctionKind::Table { Type::bag_of(output) } else { output }
    }

    pub(crate) const fn with_article(self) -> &'static str {
        match self {
            FunctionKind::Scalar => "a scalar function",
            FunctionKind::Aggregate => "an aggregate",
            FunctionKind::Table => "a table function",
        }
    }
}

impl fmt::Display for FunctionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            FunctionKind::Scalar => "scalar",
            FunctionKind::Aggregate => "aggregate",
            FunctionKind::Table => "table",
        })
    }
}

/// A function of a registry, or its `try_` form. It is cheap to clone, and prints as `namespace.name`.
#[derive(Clone, Debug)]
pub struct Function {
    table: Arc<Table>,
    is_try: bool,
    pub(crate) is_exact: bool,
    /// How the host writes a type in a cast, for advice.
    pub(crate) type_name: TypeName,
}

/// How a host writes a type in a cast, or `None` if no cast of its own gives that type.
pub type TypeName = fn(&Type) -> Option<String>;

#[derive(Clone, Debug)]
struct Table {
    namespace: String,
    name: String,
    overloads: Vec<Overload>,
    is_derived: bool,
}

impl Table {
    /// An overload takes the place of a shortened one with its signature, and brings shortened ones of its own.
    fn insert(&mut self, overload: Overload) {
        let shortened = overload.shortened();
        self.overloads.retain(|other| !(other.is_shortened && same_signature(other.signature(), overload.signature())));
        for overload in [overload].into_iter().chain(shortened) {
            if !self.overloads.iter().any(|other| same_signature(other.signature(), overload.signature())) {
                self.overloads.push(overload);
            }
        }
    }
}

impl Function {
    pub(super) fn new(namespace: &str, name: &str, overload: Overload, is_exact: bool) -> Self {
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        let mut table = Table { namespace, name, overloads: Vec::new(), is_derived: false };
        table.insert(overload);
        Self { table: Arc::new(table), is_try: false, is_exact, type_name: |ty| Some(ty.to_string()) }
    }

    /// A function of the same namespace and form, with at least one overload.
    pub(super) fn derive(&self, name: &str, overloads: impl Iterator<Item = Overload>) -> Self {
        let (namespace, name) = (self.namespace().to_owned(), name.to_owned());
        let mut table = Table { namespace, name, overloads: Vec::new(), is_derived: true };
        overloads.for_each(|overload| table.insert(overload));
        Self { table: Arc::new(table), ..self.clone() }
    }

    /// The same function with just these overloads, of which there is at least one. The first of a signature counts.
    pub(crate) fn with_overloads(&self, mut overloads: Vec<Overload>) -> Self {
        let mut seen: Vec<Signature> = Vec::new();
        overloads.retain(|overload| {
            let is_new = !seen.iter().any(|signature| same_signature(signature, overload.signature()));
            seen.push(overload.signature().clone());
            is_new
        });
        let (namespace, name) = (self.namespace().to_owned(), self.name().to_owned());
        Self { table: Arc::new(Table { namespace, name, overloads, is_derived: self.is_derived() }), ..self.clone() }
    }

    pub(super) fn push(&mut self, overload: Overload) -> Result<(), Error> {
        let (first, added) = (&self.overloads()[0], overload.origin());
        if first.kind() != overload.kind() {
            let (is, other) = (first.kind().with_article(), overload.kind().with_article());
            return Err(Error::planning(format!(
                "{self} is both {is} ({}) and {other} ({added}); rename one",
                first.origin()
            )));
        }
        if let Some(twin) = self.declared().find(|other| same_signature(other.signature(), overload.signature())) {
            let (signature, first) = (overload.signature(), twin.origin());
            return Err(Error::planning(format!("{self}({signature}) is defined twice: {first} and {added}")));
        }
        Arc::make_mut(&mut self.table).insert(overload);
        Ok(())
    }

    /// The crate, script or library that it comes from.
    pub fn namespace(&self) -> &str {
        &self.table.namespace
    }

    /// The name, without the namespace or `try_`.
    pub fn name(&self) -> &str {
        &self.table.name
    }

    /// `namespace_name` in lower case, which reaches it in every host.
    pub fn qualified_name(&self) -> String {
        format!("{}_{}", self.namespace(), self.bare_name()).to_lowercase()
    }

    pub(super) fn bare_name(&self) -> String {
        format!("{}{}", if self.is_try { "try_" } else { "" }, self.name())
    }

    /// The kind, which all its overloads share.
    pub fn kind(&self) -> FunctionKind {
        self.overloads()[0].kind()
    }

    /// The table from argument schema to implementation. It is never empty.
    pub fn overloads(&self) -> &[Overload] {
        &self.table.overloads
    }

    /// The overloads that are not [shortened](Overload::is_shortened).
    pub(crate) fn declared(&self) -> impl Iterator<Item = &Overload> {
        self.overloads().iter().filter(|overload| !overload.is_shortened)
    }

    /// The help text: each different one among the overloads, a paragraph apart.
    pub fn docs(&self) -> String {
        let mut texts: Vec<&str> = Vec::new();
        for text in self.overloads().iter().map(Overload::docs) {
            if !text.is_empty() && !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts.join("\n\n")
    }

    /// Whether any overload is volatile, so that a host must neither fold calls nor share their results.
    pub fn is_volatile(&self) -> bool {
        self.overloads().iter().any(Overload::is_volatile)
    }

    /// The help text, after any [warning](Self::deprecation).
    pub fn help(&self) -> String {
        self.deprecation()
            .map_or_else(|| self.docs(), |warning| format!("{warning}\n\n{}", self.docs()).trim_end().to_owned())
    }

    /// What to tell users if it is deprecated, or some of its overloads are.
    pub fn deprecation(&self) -> Option<String> {
        let notes: Vec<_> = self.declared().map(|overload| (overload, &overload.properties().deprecated)).collect();
        let is_whole = notes.iter().all(|(_, note)| *note == notes[0].1);
        let warning = |(overload, note): (&Overload, &Option<String>)| {
            let which = if is_whole { String::new() } else { format!(" for ({})", overload.signature()) };
            note.as_ref().map(|note| format!("Deprecated{which}{}{note}", if note.is_empty() { "." } else { ": " }))
        };
        let mut lines: Vec<String> = notes.iter().copied().filter_map(warning).collect();
        lines.dedup();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// Whether any overload is an aggregate that must be given its rows in the call's order.
    pub fn is_ordered(&self) -> bool {
        self.overloads().iter().any(|overload| overload.properties().is_ordered)
    }

    /// Whether every overload may be called from a schema that is not trusted.
    pub fn is_innocuous(&self) -> bool {
        self.overloads().iter().all(|overload| overload.properties().is_innocuous)
    }

    /// Whether the registry made it from another function, as it does `_by` and `_state`.
    #[doc(hidden)]
    pub fn is_derived(&self) -> bool {
        self.table.is_derived
    }

    /// Whether this is the form that turns a row's error into null.
    pub fn is_try(&self) -> bool {
        self.is_try
    }

    /// The `try_` form, which only scalars have.
    pub(crate) fn try_form(&self) -> Option<Function> {
        (self.kind() == FunctionKind::Scalar).then(|| Self { is_try: true, ..self.clone() })
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.namespace(), self.bare_name())
    }
}

impl FunctionName for Function {
    fn is_secret(&self) -> bool {
        redacts_all() || self.overloads().iter().any(|overload| overload.properties().is_secret)
    }
}

/// Two are equal when they are the same form of the same entry of a registry or of its clones.
impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.table, &other.table) && (self.is_try, self.is_exact) == (other.is_try, other.is_exact)
    }
}

impl Eq for Function {}

impl std::hash::Hash for Function {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.namespace(), self.name(), self.is_try).hash(state);
    }
}

/// Field names do not tell overloads apart.
pub(crate) fn same_signature(a: &Signature, b: &Signature) -> bool {
    (a.fixed().len(), a.rest().is_some()) == (b.fixed().len(), b.rest().is_some())
        && a.fixed().iter().chain(a.rest()).zip(b.fixed().iter().chain(b.rest())).all(|(a, b)| same(a, b))
}

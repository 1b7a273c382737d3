//! One row of a function's table.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use udf_schema::{Field, Schema, Signature};

use super::{FunctionKind, Properties};
use crate::contract::{Completed, Contract};
use crate::error::{Contained, Result};
use crate::types::is_complete;
use crate::value::Value;

/// An implementation's name and its constructor arguments. It prints as `Matches('^[0-9]+$')`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FuncSpec {
    implementation: String,
    arguments: Vec<Value<'static>>,
}

impl FuncSpec {
    /// The spec of `implementation`, built with `arguments`.
    pub fn new(implementation: impl Into<String>, arguments: Vec<Value<'static>>) -> Self {
        Self { implementation: implementation.into(), arguments }
    }

    /// The name of the Rust type or function, or whatever else does the work.
    pub fn implementation(&self) -> &str {
        &self.implementation
    }

    /// The constructor arguments that the table supplies.
    pub fn arguments(&self) -> &[Value<'static>] {
        &self.arguments
    }
}

impl fmt::Display for FuncSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<String> = self.arguments.iter().map(Value::to_string).collect();
        if arguments.is_empty() {
            f.pad(&self.implementation)
        } else {
            f.pad(&format!("{}({})", self.implementation, arguments.join(", ")))
        }
    }
}

type Factory = dyn Fn(&Contract) -> Result<Completed> + Send + Sync;
type Planner = dyn Fn(&Contract) -> (Option<Field>, Option<Schema>) + Send + Sync;

/// A signature, and the factory that makes a kernel for each call that resolves to it.
///
/// `#[udf]` makes these. One made by hand receives nulls, and has no constant parameters, unless it says otherwise.
#[derive(Clone)]
pub struct Overload {
    kind: FunctionKind,
    pub(super) signature: Signature,
    /// For each fixed parameter, then the variadic one.
    strict: Vec<bool>,
    names: Vec<String>,
    pub(super) defaults: BTreeMap<usize, Value<'static>>,
    constants: usize,
    spec: FuncSpec,
    output: Option<Schema>,
    partial: Option<Schema>,
    docs: String,
    location: Option<String>,
    is_volatile: bool,
    is_exact: bool,
    properties: Properties,
    /// Whether the registry made it from another, by leaving out defaults.
    pub(super) is_shortened: bool,
    /// Whether its Rust result is an `Option`.
    pub(crate) is_optional: bool,
    pub(crate) factory: Arc<Contained<Box<Factory>>>,
    planner: Option<Arc<Planner>>,
}

impl Overload {
    /// An overload whose `factory` rejects a contract or completes it.
    pub fn new(
        kind: FunctionKind,
        signature: Signature,
        factory: impl Fn(&Contract) -> Result<Completed> + Send + Sync + 'static,
    ) -> Self {
        Self {
            kind,
            signature,
            strict: Vec::new(),
            names: Vec::new(),
            defaults: BTreeMap::new(),
            constants: 0,
            spec: FuncSpec::default(),
            output: None,
            partial: None,
            docs: String::new(),
            location: None,
            is_volatile: false,
            is_exact: false,
            properties: Properties::default(),
            is_shortened: false,
            is_optional: false,
            factory: Arc::new(Contained::new(Box::new(factory))),
            planner: None,
        }
    }

    /// Says of each parameter whether a null there keeps the row from the kernel. `[true; N]` makes all strict.
    pub fn with_strict(self, strict: impl IntoIterator<Item = bool>) -> Self {
        let parameters = self.signature.fixed().len() + 1;
        Self { strict: strict.into_iter().take(parameters).collect(), ..self }
    }

    /// Names the parameters.
    pub fn with_parameter_names(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Lets a call leave out the argument at `position`, which is then `value`.
    pub fn with_default(mut self, position: usize, value: Value<'_>) -> Self {
        self.defaults.insert(position, value.into_owned());
        self
    }

    /// Makes the last `count` parameters constants, which the factory gets and the kernel does not.
    pub fn with_constants(self, count: usize) -> Self {
        Self { constants: count, ..self }
    }

    /// Names the implementation, which otherwise has its function's name.
    pub fn with_spec(self, spec: FuncSpec) -> Self {
        Self { spec, ..self }
    }

    /// States the output ahead of any call, for listings and for hosts whose planning hides constants.
    pub fn with_output(self, output: impl Into<Schema>) -> Self {
        Self { output: Some(output.into()), ..self }
    }

    /// States an aggregate's partial schema ahead of any call.
    pub fn with_partial(self, partial: impl Into<Schema>) -> Self {
        Self { partial: Some(partial.into()), ..self }
    }

    /// Sets the help text.
    pub fn with_docs(self, docs: impl Into<String>) -> Self {
        Self { docs: docs.into(), ..self }
    }

    /// Says where it is defined, as `file:line`.
    pub fn with_location(self, location: impl Into<String>) -> Self {
        Self { location: Some(location.into()), ..self }
    }

    /// Turns off all folding and sharing of results.
    pub fn with_volatile(self, is_volatile: bool) -> Self {
        Self { is_volatile, ..self }
    }

    /// Turns off lossy widening and parsing.
    pub fn with_exact(self, is_exact: bool) -> Self {
        Self { is_exact, ..self }
    }

    /// Sets its other options.
    pub fn with_properties(self, properties: Properties) -> Self {
        Self { properties, ..self }
    }

    /// The same declaration, for a kernel from another factory.
    pub(super) fn with_factory(self, factory: impl Fn(&Contract) -> Result<Completed> + Send + Sync + 'static) -> Self {
        Self { factory: Arc::new(Contained::new(Box::new(factory))), ..self }
    }

    /// Has the output and the partial schema worked out for each call, where they follow from its types alone.
    pub(crate) fn with_planner(
        self,
        planner: impl Fn(&Contract) -> (Option<Field>, Option<Schema>) + Send + Sync + 'static,
    ) -> Self {
        Self { planner: Some(Arc::new(planner)), ..self }
    }

    /// The output and the partial schema of a call, if they are known without its factory.
    pub(crate) fn plan(&self, contract: &Contract) -> (Option<Field>, Option<Schema>) {
        let stated = |schema: &Option<Schema>| schema.clone().filter(|schema| is_complete(&schema.to_field().ty));
        let (output, partial) = match &self.planner {
            Some(planner) => planner(contract),
            None => (stated(&self.output).as_ref().map(Schema::to_field), stated(&self.partial)),
        };
        (output.map(|output| contract.named(output)), partial)
    }

    /// The kind.
    pub fn kind(&self) -> FunctionKind {
        self.kind
    }

    /// The key: the row parameters, then the constants.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Whether a null argument at `position` gives null, or skips the row, without reaching the function.
    pub fn is_strict(&self, position: usize) -> bool {
        self.strict.get(position.min(self.signature.fixed().len())) == Some(&true)
    }

    /// The name of the parameter that takes the argument at `position`, if it has one.
    pub fn parameter_name(&self, position: usize) -> Option<&str> {
        self.names.get(position.min(self.signature.fixed().len())).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// What the argument at `position` is when a call leaves it out, if it may.
    pub fn default(&self, position: usize) -> Option<&Value<'static>> {
        self.defaults.get(&position)
    }

    /// Whether it stands for the calls of another overload that leave out some defaults.
    pub fn is_shortened(&self) -> bool {
        self.is_shortened
    }

    /// Its other options.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// How many of the last parameters are constants.
    pub fn constant_count(&self) -> usize {
        self.constants
    }

    /// The implementation and its constructor arguments.
    pub fn spec(&self) -> &FuncSpec {
        &self.spec
    }

    /// The output schema, with open parts where it depends on the call; `None` if nothing is known of it before one.
    pub fn output(&self) -> Option<&Schema> {
        self.output.as_ref()
    }

    /// An aggregate's partial schema, as far as it is known before a call.
    pub fn partial(&self) -> Option<&Schema> {
        self.partial.as_ref()
    }

    /// The help text.
    pub fn docs(&self) -> &str {
        &self.docs
    }

    /// Where it is defined, as `file:line`.
    pub fn location(&self) -> Option<&str> {
        self.location.as_deref()
    }

    /// Whether equal arguments may give different results.
    pub fn is_volatile(&self) -> bool {
        self.is_volatile
    }

    /// Whether it refuses lossy widening and parsing.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Where it comes from, for a message.
    pub(super) fn origin(&self) -> String {
        self.location().map_or_else(|| "added at run time".to_owned(), |location| format!("at {location}"))
    }

    /// Refuses a declaration that contradicts itself, and casts each default to its parameter's type.
    pub(super) fn checked(mut self) -> Result<Self, String> {
        let Properties { is_ordered, lacks_merge, is_storable, .. } = self.properties;
        let faults = [
            (self.constants > self.signature.fixed().len(), "it has more constants than parameters"),
            (
                self.constants > 0 && self.signature.rest().is_some(),
                "constants follow the row arguments, so it cannot also be variadic",
            ),
            (
                (is_ordered || is_storable) && self.kind != FunctionKind::Aggregate,
                "only an aggregate can be ordered or storable",
            ),
            (lacks_merge && (is_storable || !is_ordered), "it needs `merge`, unless it is ordered and not storable"),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(holds, _)| *holds) {
            return Err(fault.to_owned());
        }
        for (position, value) in std::mem::take(&mut self.defaults) {
            let unfit = || format!("the default {value} does not fit parameter {}", position + 1);
            let ty = self.signature.fixed().get(position).filter(|_| !(value.is_null() && self.is_strict(position)));
            self.defaults.insert(position, ty.and_then(|ty| value.clone().cast(ty).ok()).ok_or_else(unfit)?);
        }
        Ok(self)
    }
}

impl fmt::Debug for Overload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}) => {}", self.signature, self.spec)
    }
}

//! The static data that `#[udf]` generates, and the overloads that it stands for.

#![allow(missing_docs, reason = "hidden, and named as the attribute's options are")]

use super::function::same_signature;
use super::{FuncSpec, FunctionKind, Overload, Registry};
use crate::kernel::{Body, state_schema};
use crate::types::{Kind, Shape, Shapes, check};
use crate::{Completed, Contract, Error, Field, Output, Result, Schema, Signature, Type, Value, guard};

/// Every listed item of this program or shared library, in no particular order.
#[linkme::distributed_slice]
pub static ENTRIES: [Entry];

/// Adds functions that only exist at run time, such as those of an embedded script.
pub type Extension = fn(&mut Registry) -> Result<(), Error>;

#[linkme::distributed_slice]
pub static EXTENSIONS: [Extension];

/// An annotated item that has a name in SQL.
pub struct Entry {
    pub name: &'static str,
    /// Only the part before any `::` counts, so that `module_path!()` gives the crate's name.
    pub namespace: &'static str,
    /// Empty to use each target's own.
    pub docs: &'static [&'static str],
    pub file: &'static str,
    pub line: u32,
    pub volatile: bool,
    pub exact: bool,
    pub keys: &'static [Key],
}

/// `overload(..) => Target(..)`
pub struct Key {
    /// Without one, each definition is listed under its own parameters.
    pub signature: Option<(&'static str, Shapes)>,
    pub implementation: &'static str,
    pub target: &'static [Definition],
    pub supplied: &'static [Supplied],
}

/// A type that an overload can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a udf, so it cannot be the target of an overload",
    label = "not a udf",
    note = "put `#[udf(unlisted)]` on an `impl {Self}` block that has `fn eval`, or the methods of an aggregate"
)]
pub trait Target {
    /// One for each type in `for T in [..]`.
    const DEFINITIONS: &'static [Definition];
}

/// One monomorphic implementation.
pub struct Definition {
    pub kind: FunctionKind,
    /// The types of `for T in [..]`, as `<i32>`.
    pub generics: &'static str,
    /// Of the row parameters, then of the parameters of `new`.
    pub names: &'static [&'static str],
    pub docs: &'static [&'static str],
    pub volatile: bool,
    pub exact: bool,
    pub body: Body,
    pub constants: Shapes,
    pub output: OutputRule,
    pub has_computed_partial: bool,
    pub bind: fn(&Contract, &'static Definition) -> Result<Completed>,
}

/// Where an output's type comes from.
#[derive(Clone, Copy)]
pub enum OutputRule {
    Inferred,
    Schema(&'static str),
    SameAs(usize),
    /// From the method `output`, or from a factory written by hand.
    Computed,
}

/// A constructor argument of a FuncSpec.
pub struct Supplied {
    shape: Shape,
    integer: Option<i128>,
    value: fn() -> Value<'static>,
}

/// Owns the value of a constructor argument.
pub fn supplied_value<T: Output>(argument: T) -> Value<'static> {
    argument.into_value().into_owned()
}

impl Supplied {
    pub const NONE: Self = Self { shape: Shape::Plain(Kind::Null), integer: None, value: || Value::Null };

    /// An integer literal has no type of its own, so it comes with its value.
    pub const fn new<T: Output>(
        _: impl Fn() -> T + Copy,
        integer: Option<i128>,
        value: fn() -> Value<'static>,
    ) -> Self {
        Self { shape: T::SHAPE, integer, value }
    }

    pub(crate) const fn fits(&self, parameter: &Shape) -> bool {
        let (ours, theirs) = (self.shape.kind(), parameter.kind());
        match (self.integer, theirs.integer_range()) {
            (Some(whole), Some((least, greatest))) => least <= whole && whole <= greatest,
            (Some(_), None) if theirs.is_number() => true,
            _ if matches!(ours, Kind::Null) => parameter.takes_null(),
            _ if ours.is_float() && theirs.is_number() => theirs.integer_range().is_none(),
            _ => parameter.admits(&self.shape),
        }
    }
}

pub(super) fn gather() -> Result<Registry, Error> {
    let mut entries: Vec<&Entry> = ENTRIES.iter().collect();
    entries.sort_by_key(|entry| (entry.file, entry.line, entry.name));
    let mut registry = Registry::new();
    for entry in entries {
        let namespace = entry.namespace.split("::").next().unwrap_or_default().trim_start_matches("r#");
        let at_entry =
            |error| Error::planning(format!("{namespace}.{} at {}:{}: {error}", entry.name, entry.file, entry.line));
        for overload in guard(|| overloads(entry)).map_err(at_entry)? {
            registry.add(namespace, entry.name, overload)?;
        }
    }
    EXTENSIONS.iter().try_for_each(|extend| extend(&mut registry))?;
    Ok(registry)
}

fn overloads(entry: &Entry) -> Result<Vec<Overload>> {
    let (mut written, mut shortened) = (Vec::new(), Vec::new());
    for key in entry.keys {
        for (signature, definition) in signatures(key)? {
            let rows = definition.body.parameters.slots();
            let is_optional = |position: usize| {
                position >= rows
                    && definition.constants.slot(position - rows + key.supplied.len()).is_some_and(Shape::takes_null)
            };
            for count in (0..signature.fixed().len()).rev().take_while(|position| is_optional(*position)) {
                shortened.push(overload(
                    entry,
                    key,
                    definition,
                    Signature::new(signature.fixed()[..count].to_vec(), None),
                )?);
            }
            written.push(overload(entry, key, definition, signature)?);
        }
    }
    shortened.retain(|short| !written.iter().any(|long| same_signature(long.signature(), short.signature())));
    written.append(&mut shortened);
    Ok(written)
}

fn signatures(key: &Key) -> Result<Vec<(Signature, &'static Definition)>> {
    let Some((text, shapes)) = key.signature else {
        return Ok(key.target.iter().map(|definition| (own_signature(definition), definition)).collect());
    };
    let mut fitting = key.target.iter().filter(|definition| check::key_fits(shapes, definition, key.supplied.len()));
    Ok(vec![(text.parse()?, fitting.next().ok_or("a key differs from its target's parameters")?)])
}

fn own_signature(definition: &Definition) -> Signature {
    let (mut fixed, mut rest) = (Vec::new(), None);
    for shape in definition.body.parameters.iter().chain(definition.constants.iter()) {
        match shape {
            Shape::Contract => {}
            Shape::Rest(inner) => rest = Some(inner.to_type()),
            _ => fixed.push(shape.to_type()),
        }
    }
    Signature::new(fixed, rest)
}

fn overload(entry: &Entry, key: &Key, definition: &'static Definition, signature: Signature) -> Result<Overload> {
    let rows = definition.body.parameters.slots();
    let constant_names = definition.names.get(rows..).unwrap_or_default().iter().copied().chain(std::iter::repeat(""));
    let constants: Vec<(&Shape, &str)> = definition
        .constants
        .iter()
        .zip(constant_names)
        .filter(|(shape, _)| !matches!(shape, Shape::Contract))
        .collect();
    let supplied =
        key.supplied.iter().zip(&constants).map(|(argument, (shape, _))| (argument.value)().cast(&shape.to_type()));
    let supplied = supplied.collect::<Result<Vec<_>, _>>()?;
    let row_names = definition.names.iter().copied().chain(std::iter::repeat(""));
    let parameters: Vec<(&Shape, &str)> =
        definition.body.parameters.iter().zip(row_names).chain(constants.into_iter().skip(supplied.len())).collect();

    let docs = [entry.docs, definition.docs].into_iter().find(|lines| !lines.is_empty()).unwrap_or_default();
    let docs: Vec<&str> = docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let constants = signature.fixed().len().saturating_sub(rows);
    let output = listed_output(definition, &signature)?;
    let mut overload =
        Overload::new(definition.kind, signature, move |contract| (definition.bind)(contract, definition))
            .with_strict(parameters.iter().map(|(shape, _)| !shape.takes_null()))
            .with_parameter_names(parameters.iter().map(|(_, name)| *name))
            .with_constants(constants)
            .with_spec(FuncSpec::new(format!("{}{}", key.implementation, definition.generics), supplied))
            .with_output(output)
            .with_docs(docs.join("\n").trim())
            .with_location(format!("{}:{}", entry.file, entry.line))
            .with_volatile(entry.volatile || definition.volatile)
            .with_exact(entry.exact || definition.exact);
    if let Some(state) = definition.body.state {
        overload = overload.with_partial(state_schema(state.to_type().into()));
    }
    overload.definition = Some(definition);
    Ok(overload)
}

fn listed_output(definition: &Definition, signature: &Signature) -> Result<Schema> {
    let inferred = || definition.body.result.to_type();
    Ok(match definition.output {
        OutputRule::Schema(text) => text.parse()?,
        OutputRule::SameAs(position) => {
            signature.parameter(position).filter(|ty| **ty != Type::Any).cloned().unwrap_or_else(inferred).into()
        }
        OutputRule::Inferred | OutputRule::Computed => Field::from(inferred()).into(),
    })
}

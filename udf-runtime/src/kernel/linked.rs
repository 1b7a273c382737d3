//! The overloads that the generated data stands for.

use udf_schema::{Field, Schema, Signature, Type};

use super::aggregate::{partial_schema, state_schema};
use super::bind::output_field;
use super::check;
use super::definition::{Definition, ENTRIES, EXTENSIONS, Entry, Listing, OutputRule};
use crate::contract::Contract;
use crate::error::{Error, Result, guard};
use crate::registry::{FuncSpec, Overload, Registry, same_signature};
use crate::types::Shape;
use crate::value::Value;

impl Registry {
    /// Every `#[udf]` item in this program or shared library.
    ///
    /// The linker drops a dependency that nothing names. Keep one with `use its_name as _;`.
    ///
    /// # Errors
    /// There are none, or two clash.
    pub fn linked() -> Result<Self, Error> {
        let registry = gather()?;
        if registry.functions().len() == 0 {
            return Err(Error::planning(
                "no #[udf] function is linked in; if they are in a dependency, keep it with `use its_name as _;`",
            ));
        }
        Ok(registry)
    }
}

fn gather() -> Result<Registry, Error> {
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
            let all = parameters(definition, key.supplied.len());
            // Unlike one with a default, such a constant is not in the contract that `new` sees.
            let is_optional = |position: usize| {
                position >= rows
                    && all[position].shape.takes_null()
                    && definition.default(all[position].place).is_none()
            };
            for count in (0..signature.fixed().len()).rev().take_while(|position| is_optional(*position)) {
                let signature = Signature::new(signature.fixed()[..count].to_vec(), None);
                shortened.push(overload(entry, key, definition, signature)?);
            }
            written.push(overload(entry, key, definition, signature)?);
        }
    }
    shortened.retain(|short| !written.iter().any(|long| same_signature(long.signature(), short.signature())));
    written.append(&mut shortened);
    Ok(written)
}

fn signatures(key: &Listing) -> Result<Vec<(Signature, &'static Definition)>> {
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

struct Parameter {
    /// In the definition's `names`.
    place: usize,
    shape: &'static Shape,
}

/// Those that a call gives: the row parameters, and the constants after the ones that the table supplies.
fn parameters(definition: &Definition, supplied: usize) -> Vec<Parameter> {
    let all = (0..).map_while(|place| Some(Parameter { place, shape: definition.shape(place)? }));
    let mut all: Vec<Parameter> = all.filter(|parameter| !matches!(parameter.shape, Shape::Contract)).collect();
    let rows = definition.body.parameters.slots();
    all.drain(rows..all.len().min(rows + supplied));
    all
}

fn overload(entry: &Entry, key: &Listing, definition: &'static Definition, signature: Signature) -> Result<Overload> {
    let rows = definition.body.parameters.slots();
    let supplied = key.supplied.iter().zip(parameters(definition, 0).split_off(rows));
    let supplied = supplied.map(|(argument, to)| argument.value_for(to.shape)).collect::<Result<Vec<_>, _>>()?;
    let parameters = parameters(definition, supplied.len());
    let mut defaults = Vec::new();
    for (position, Parameter { place, shape }) in parameters.iter().enumerate().take(signature.fixed().len()) {
        match definition.default(*place) {
            Some(default) => defaults.push((position, default.default_for(shape)?)),
            None if position >= rows && shape.takes_null() => defaults.push((position, Value::Null)),
            None => {}
        }
    }

    let docs = [entry.docs, definition.docs].into_iter().find(|lines| !lines.is_empty()).unwrap_or_default();
    let docs: Vec<&str> = docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let constants = signature.fixed().len().saturating_sub(rows);
    let output = listed_output(definition, &signature)?;
    let mut overload = Overload::new(definition.kind, signature, move |contract| definition.complete(contract))
        .with_strict(parameters.iter().map(|parameter| !parameter.shape.takes_null()))
        .with_parameter_names(parameters.iter().map(|each| *definition.names.get(each.place).unwrap_or(&"")))
        .with_constants(constants)
        .with_spec(FuncSpec::new(format!("{}{}", key.implementation, definition.generics), supplied))
        .with_output(output)
        .with_docs(docs.join("\n").trim())
        .with_location(format!("{}:{}", entry.file, entry.line))
        .with_volatile(entry.options.volatile || definition.options.volatile)
        .with_exact(entry.options.exact || definition.options.exact)
        .with_properties(definition.options.properties(entry.options));
    overload =
        defaults.into_iter().fold(overload, |overload, (position, value)| overload.with_default(position, value));
    if let Some(state) = definition.body.state {
        overload = overload.with_partial(state_schema(state.to_type().into()));
    }
    overload.is_optional = definition.body.result.takes_null();
    Ok(overload.with_planner(move |contract| planned_schemas(contract, definition)))
}

/// What follows from the arguments' types alone, without `new`.
fn planned_schemas(contract: &Contract, definition: &Definition) -> (Option<Field>, Option<Schema>) {
    let is_inferred = !matches!(definition.output, OutputRule::Computed);
    let output = is_inferred.then(|| output_field(contract, definition, None).ok()).flatten();
    (output, (!definition.has_computed_partial).then(|| partial_schema(contract, definition)).flatten())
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

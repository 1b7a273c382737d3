//! The overloads that the generated data stands for.

use udf_schema::{Field, Schema, Signature, Type};

use super::aggregate::{partial_schema, state_schema};
use super::bind::output_field;
use super::check;
use super::definition::{Definition, ENTRIES, EXTENSIONS, Entry, Key, OutputRule};
use crate::contract::Contract;
use crate::error::{Error, Result, guard};
use crate::registry::{FuncSpec, Overload, Registry, same_signature};
use crate::types::Shape;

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

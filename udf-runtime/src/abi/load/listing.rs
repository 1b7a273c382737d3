//! A library's structs as a registry.

use udf_schema::Schema;

use super::factory::Factory;
use crate::abi::arrays::read_argument;
use crate::abi::c::*;
use crate::abi::pointers::{elements, parsed, read, required, text, violation};
use crate::error::Error;
use crate::registry::{FuncSpec, FunctionKind, Overload, Properties, Registry};

/// # Safety
/// The listing follows the header and lives for good.
pub(in crate::abi) unsafe fn registry(library: *const UdfLibrary) -> Result<Registry, Error> {
    let mut registry = Registry::new();
    // SAFETY: the header gives each list its count, and none is ever freed.
    unsafe {
        let library = read(library)?;
        for function in elements(library.functions, library.function_count) {
            add(&mut registry, &function?)?;
        }
    }
    if registry.functions().len() == 0 {
        return Err(Error::planning("it has no functions"));
    }
    Ok(registry)
}

unsafe fn add(registry: &mut Registry, function: &UdfFunction) -> Result<(), Error> {
    // SAFETY: as for `registry`.
    let name = |pointer, field| required(unsafe { text(pointer, field) }?, field);
    let namespace = name(function.namespace_name, "UdfFunction.namespace_name")?;
    let name = name(function.name, "UdfFunction.name")?;
    let named = |error: Error| Error::planning(format!("{namespace}.{name}: {error}"));
    let kind = match function.kind {
        UDF_SCALAR => FunctionKind::Scalar,
        UDF_AGGREGATE | UDF_ORDERED_AGGREGATE => FunctionKind::Aggregate,
        UDF_TABLE => FunctionKind::Table,
        0 => return Err(named(violation("UdfFunction.kind is not set"))),
        _ => return Ok(()),
    };
    if function.overload_count == 0 {
        return Err(named(violation("UdfFunction.overload_count is 0")));
    }
    // SAFETY: as for `registry`.
    unsafe {
        for listed in elements(function.overloads, function.overload_count) {
            let listed = listed.map_err(named)?;
            // The registry derives them again, and so can tell them from an author's own.
            if listed.flags & UDF_DERIVED == 0 {
                let is_ordered = function.kind == UDF_ORDERED_AGGREGATE;
                registry.add(namespace, name, overload(kind, is_ordered, &listed).map_err(named)?)?;
            }
        }
    }
    Ok(())
}

unsafe fn overload(kind: FunctionKind, is_ordered: bool, listed: &UdfOverload) -> Result<Overload, Error> {
    // SAFETY: as for `registry`.
    unsafe {
        let signature = required(parsed(listed.signature, "UdfOverload.signature")?, "UdfOverload.signature")?;
        let bind = required(Factory::new(listed.bind, listed.data), "UdfOverload.bind")?;
        let parameters = elements(listed.parameters, listed.parameter_count).collect::<Result<Vec<_>, _>>()?;
        let names = parameters.iter().map(|parameter| Ok(text(parameter.name, "UdfParameter.name")?.unwrap_or("")));
        let supplied = elements(listed.supplied, listed.supplied_count)
            .map(|argument| required(read_argument(&argument?)?.1, "a supplied argument's value"));
        let implementation = text(listed.implementation, "UdfOverload.implementation")?.unwrap_or("");
        let mut overload = Overload::new(kind, signature, move |contract| Ok(bind.complete(contract, kind)?))
            .with_strict(parameters.iter().map(|parameter| parameter.flags & UDF_STRICT != 0))
            .with_parameter_names(names.collect::<Result<Vec<_>, Error>>()?)
            .with_constants(listed.constant_count)
            .with_spec(FuncSpec::new(implementation, supplied.collect::<Result<_, _>>()?))
            .with_docs(text(listed.docs, "UdfOverload.docs")?.unwrap_or(""))
            .with_volatile(listed.flags & UDF_VOLATILE != 0)
            .with_exact(listed.flags & UDF_EXACT != 0)
            .with_properties(Properties {
                is_ordered,
                lacks_merge: listed.flags & UDF_LACKS_MERGE != 0,
                is_storable: listed.flags & UDF_STORABLE != 0,
                is_secret: listed.flags & UDF_SECRET != 0,
                is_innocuous: listed.flags & UDF_INNOCUOUS != 0,
                batch: Some(listed.batch).filter(|rows| *rows > 0),
                concurrency: Some(listed.concurrency).filter(|calls| *calls > 0),
                is_unchecked: listed.flags & UDF_UNCHECKED != 0,
                tolerance: Some(listed.tolerance).filter(|fraction| *fraction > 0.0),
                deprecated: text(listed.deprecated, "UdfOverload.deprecated")?.map(str::to_owned),
            });
        for (position, parameter) in parameters.iter().enumerate().filter(|(_, each)| !each.default_value.is_null()) {
            let (_, value) = read_argument(&read(parameter.default_value)?)?;
            overload = overload.with_default(position, required(value, "a default's value")?);
        }
        overload.is_optional = listed.flags & UDF_OPTIONAL != 0;
        if let Some(output) = parsed::<Schema>(listed.output, "UdfOverload.output")? {
            overload = overload.with_output(output);
        }
        if let Some(partial) = parsed::<Schema>(listed.partial, "UdfOverload.partial")? {
            overload = overload.with_partial(partial);
        }
        if let Some(location) = text(listed.location, "UdfOverload.location")? {
            overload = overload.with_location(location);
        }
        if let Some(plan) = Factory::new(listed.plan, listed.data) {
            overload = overload.with_planner(move |contract| plan.schemas(contract));
        }
        Ok(overload)
    }
}

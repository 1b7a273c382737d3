//! A registry as C structs.

use std::ptr::null;
use std::sync::OnceLock;

use udf_schema::Type;

use super::factory::{self, Chosen};
use crate::abi::arrays::lend_argument;
use crate::abi::c::*;
use crate::abi::pointers::{Arena, Growing, flag};
use crate::error::{Error, guard};
use crate::host::linked;
use crate::registry::{Function, FunctionKind, Registry};
use crate::types::is_complete;
use crate::value::Value;

/// The structs that describe a registry, and all that they point to.
pub struct Listing {
    pub(in crate::abi) library: UdfLibrary,
    _arena: Arena,
}

// SAFETY: nothing changes once it is made, and it keeps only bytes, arrays and functions, which threads may share.
unsafe impl Send for Listing {}
// SAFETY: as for `Send`.
unsafe impl Sync for Listing {}

impl Listing {
    /// Of every function in this shared library.
    ///
    /// # Errors
    /// As for [`Registry::linked`].
    pub fn linked() -> Result<&'static Self, Error> {
        static LINKED: OnceLock<Listing> = OnceLock::new();
        if let Some(listing) = LINKED.get() {
            return Ok(listing);
        }
        let listing = Self::new(linked()?)?;
        Ok(LINKED.get_or_init(|| listing))
    }

    pub(in crate::abi) fn new(registry: &Registry) -> Result<Self, Error> {
        let mut arena = Arena::default();
        let mut functions = Vec::new();
        for listed in registry.functions().chain(registry.derived()) {
            functions.push(function(&mut arena, listed).map_err(|why| Error::planning(format!("{listed}: {why}")))?);
        }
        let library =
            UdfLibrary { function_count: functions.len(), functions: arena.list(functions), ..UdfLibrary::blank() };
        Ok(Self { library, _arena: arena })
    }
}

fn function(arena: &mut Arena, function: &Function) -> Result<UdfFunction, Error> {
    let overloads = (0..function.overloads().len()).map(|position| overload(arena, function, position));
    let overloads = overloads.collect::<Result<Vec<_>, _>>()?;
    Ok(UdfFunction {
        namespace_name: arena.text(function.namespace()),
        name: arena.text(function.name()),
        kind: match function.kind() {
            FunctionKind::Scalar => UDF_SCALAR,
            FunctionKind::Aggregate if function.is_ordered() => UDF_ORDERED_AGGREGATE,
            FunctionKind::Aggregate => UDF_AGGREGATE,
            FunctionKind::Table => UDF_TABLE,
        },
        overload_count: overloads.len(),
        overloads: arena.list(overloads),
        ..UdfFunction::blank()
    })
}

fn overload(arena: &mut Arena, function: &Function, position: usize) -> Result<UdfOverload, Error> {
    let overload = &function.overloads()[position];
    let parameter_count = overload.signature().fixed().len() + usize::from(overload.signature().rest().is_some());
    let parameter = |position: usize| {
        let default = overload.default(position).map(|value| {
            let declared = overload.signature().parameter(position).filter(|ty| is_complete(ty));
            lend_argument(arena, declared.unwrap_or(&value.ty()), Some(value))
        });
        Ok(UdfParameter {
            name: overload.parameter_name(position).map_or(null(), |name| arena.text(name)),
            flags: flag(UDF_STRICT, overload.is_strict(position)),
            default_value: default.transpose()?.map_or(null(), |default| arena.list(vec![default])),
            ..UdfParameter::blank()
        })
    };
    let parameters = (0..parameter_count).map(parameter).collect::<Result<_, Error>>()?;
    let properties = overload.properties();
    let supplied = overload.spec().arguments().iter().map(|value| supplied(arena, value));
    let supplied = supplied.collect::<Result<Vec<_>, _>>()?;
    Ok(UdfOverload {
        flags: flag(UDF_VOLATILE, overload.is_volatile())
            | flag(UDF_EXACT, overload.is_exact())
            | flag(UDF_OPTIONAL, overload.is_optional)
            | flag(UDF_SECRET, properties.is_secret)
            | flag(UDF_INNOCUOUS, properties.is_innocuous)
            | flag(UDF_STORABLE, properties.is_storable)
            | flag(UDF_LACKS_MERGE, properties.lacks_merge)
            | flag(UDF_UNCHECKED, properties.is_unchecked)
            | flag(UDF_DERIVED, overload.is_shortened() || function.is_derived()),
        signature: arena.grammar(Some(overload.signature()))?,
        parameters: arena.list(parameters),
        parameter_count,
        constant_count: overload.constant_count(),
        bind: Some(factory::complete::<true>),
        plan: Some(factory::complete::<false>),
        data: arena.list(vec![Chosen { function: function.clone(), position }]).cast(),
        output: arena.grammar(overload.output())?,
        partial: arena.grammar(overload.partial())?,
        implementation: arena.text(overload.spec().implementation()),
        supplied_count: supplied.len(),
        supplied: arena.list(supplied),
        docs: arena.text(overload.docs()),
        location: overload.location().map_or(null(), |location| arena.text(location)),
        deprecated: properties.deprecated.as_deref().map_or(null(), |note| arena.text(note)),
        batch: properties.batch.unwrap_or(0),
        concurrency: properties.concurrency.unwrap_or(0),
        tolerance: properties.tolerance.unwrap_or(0.0),
        ..UdfOverload::blank()
    })
}

/// A value that no one type holds exactly, such as a bag of mixed elements, is listed as its text.
fn supplied(arena: &mut Arena, value: &Value<'_>) -> Result<UdfArgument, Error> {
    let ty = value.ty();
    if guard(|| Ok(value.borrowed().cast(&ty)? == *value)) == Ok(true) {
        lend_argument(arena, &ty, Some(value))
    } else {
        lend_argument(arena, &Type::CharArray, Some(&value.to_string().into()))
    }
}

//! A registry as C structs.

use std::ptr::null;
use std::sync::OnceLock;

use udf_schema::Type;

use super::factory::{self, Chosen};
use crate::abi::arrays::lend_argument;
use crate::abi::c::*;
use crate::abi::pointers::{Growing, Keeper, flag};
use crate::error::{Error, guard};
use crate::host::linked;
use crate::registry::{Function, FunctionKind, Registry};
use crate::value::Value;

/// The structs that describe a registry, and all that they point to.
pub struct Listing {
    pub(in crate::abi) library: UdfLibrary,
    _keeper: Keeper,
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
        let mut keeper = Keeper::default();
        let mut functions = Vec::new();
        for listed in registry.functions() {
            functions.push(function(&mut keeper, listed).map_err(|why| Error::planning(format!("{listed}: {why}")))?);
        }
        let library =
            UdfLibrary { function_count: functions.len(), functions: keeper.list(functions), ..UdfLibrary::blank() };
        Ok(Self { library, _keeper: keeper })
    }
}

fn function(keeper: &mut Keeper, function: &Function) -> Result<UdfFunction, Error> {
    let overloads = (0..function.overloads().len()).map(|position| overload(keeper, function, position));
    let overloads = overloads.collect::<Result<Vec<_>, _>>()?;
    Ok(UdfFunction {
        namespace_name: keeper.text(function.namespace()),
        name: keeper.text(function.name()),
        kind: match function.kind() {
            FunctionKind::Scalar => UDF_SCALAR,
            FunctionKind::Aggregate => UDF_AGGREGATE,
            FunctionKind::Table => UDF_TABLE,
        },
        overload_count: overloads.len(),
        overloads: keeper.list(overloads),
        ..UdfFunction::blank()
    })
}

fn overload(keeper: &mut Keeper, function: &Function, position: usize) -> Result<UdfOverload, Error> {
    let overload = &function.overloads()[position];
    let parameter_count = overload.signature().fixed().len() + usize::from(overload.signature().rest().is_some());
    let parameter = |position: usize| UdfParameter {
        name: overload.parameter_name(position).map_or(null(), |name| keeper.text(name)),
        flags: flag(UDF_STRICT, overload.is_strict(position)),
        ..UdfParameter::blank()
    };
    let parameters = (0..parameter_count).map(parameter).collect();
    let supplied = overload.spec().arguments().iter().map(|value| supplied(keeper, value));
    let supplied = supplied.collect::<Result<Vec<_>, _>>()?;
    Ok(UdfOverload {
        flags: flag(UDF_VOLATILE, overload.is_volatile())
            | flag(UDF_EXACT, overload.is_exact())
            | flag(UDF_OPTIONAL, overload.is_optional)
            | flag(UDF_INFALLIBLE, overload.is_infallible),
        signature: keeper.grammar(Some(overload.signature()))?,
        parameters: keeper.list(parameters),
        parameter_count,
        constant_count: overload.constant_count(),
        bind: Some(factory::complete::<true>),
        plan: Some(factory::complete::<false>),
        data: keeper.list(vec![Chosen { function: function.clone(), position }]).cast(),
        output: keeper.grammar(overload.output())?,
        partial: keeper.grammar(overload.partial())?,
        implementation: keeper.text(overload.spec().implementation()),
        supplied_count: supplied.len(),
        supplied: keeper.list(supplied),
        docs: keeper.text(overload.docs()),
        location: overload.location().map_or(null(), |location| keeper.text(location)),
        ..UdfOverload::blank()
    })
}

/// A value that no one type holds exactly, such as a bag of mixed elements, is listed as its text.
fn supplied(keeper: &mut Keeper, value: &Value<'_>) -> Result<UdfArgument, Error> {
    let ty = value.ty();
    if guard(|| Ok(value.borrowed().cast(&ty)? == *value)) == Ok(true) {
        lend_argument(keeper, &ty, Some(value))
    } else {
        lend_argument(keeper, &Type::CharArray, Some(&value.to_string().into()))
    }
}

//! Scalar functions, and the bag form of table functions.

use std::cell::Cell;
use std::sync::OnceLock;

use udf_runtime::{Error, Function};

use super::api::*;
use super::context::Context;
use super::{Loader, properties};
use crate::Result;
use crate::call::ScalarCall;

pub(super) fn register(loader: &Loader, function: &Function, name: &str) -> Result<()> {
    // SAFETY: the loader's handles are live, and the callbacks expect this user data.
    unsafe {
        let scalar = own!(duckdb_v2_scalar_function_create(loader.context.factory))?;
        let signature = get!(duckdb_v2_scalar_function_get_signature(scalar.0))?;
        loader.describe(function, signature, get!(duckdb_v2_scalar_function_get_docs(scalar.0))?)?;
        call!(duckdb_v2_function_signature_set_return_type(signature, loader.context.any()?.0))?;
        for (key, value) in properties(function) {
            call!(duckdb_v2_scalar_function_set_property(scalar.0, key, value))?;
        }
        call!(duckdb_v2_scalar_function_set_name(scalar.0, &text(name)))?;
        call!(duckdb_v2_scalar_function_set_user_data(scalar.0, &mut opaque(function.clone())))?;
        call!(duckdb_v2_scalar_function_set_resolve_types_callback(scalar.0, Some(resolve_types)))?;
        call!(duckdb_v2_scalar_function_set_bind_callback(scalar.0, Some(bind)))?;
        call!(duckdb_v2_scalar_function_set_exec_callback(scalar.0, Some(execute)))?;
        call!(duckdb_v2_extension_register_scalar_function(loader.extension, scalar.0))
    }
}

struct Bound {
    call: ScalarCall,
    /// The factory may have run again since it told DuckDB the result's type.
    fits_result: OnceLock<Result<()>>,
}

thread_local! {
    /// One callback may set the type, and only the next the bind data. This saves running the factory for both.
    static JUST_RESOLVED: Cell<Option<ScalarCall>> = const { Cell::new(None) };
}

unsafe extern "C" fn resolve_types(
    info: duckdb_v2_function_bind_info_handle,
    result: duckdb_v2_scalar_function_resolve_types_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        callback(error, || {
            let context = Context::new(context)?;
            let call = ScalarCall::new(context.plan(info)?)?;
            let ty = context.logical_type(&call.result).map_err(|error| call.planned.blame(error))?;
            JUST_RESOLVED.set(Some(call));
            call!(duckdb_v2_scalar_function_resolve_types_set_return_type(result, ty.0))
        });
    }
}

unsafe extern "C" fn bind(
    info: duckdb_v2_function_bind_info_handle,
    result: duckdb_v2_scalar_function_bind_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        callback(error, || {
            let resolved = JUST_RESOLVED.take();
            let planned = Context::new(context)?.plan(info)?;
            let call = match resolved {
                Some(call) if call.planned.is_like(&planned) => call,
                _ => ScalarCall::new(planned)?,
            };
            call!(duckdb_v2_scalar_function_bind_set_bind_data(
                result,
                &mut bind_data(Bound { call, fits_result: OnceLock::new() })
            ))
        });
    }
}

unsafe extern "C" fn execute(
    info: duckdb_v2_scalar_function_exec_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback, and its vectors are of the types that were bound.
    unsafe {
        callback(error, || {
            let Bound { call, fits_result } = borrowed(get!(duckdb_v2_scalar_function_exec_get_bind_data(info))?)?;
            let rows = get!(duckdb_v2_scalar_function_exec_get_row_count(info))? as usize;
            let argument = |position: usize| get!(duckdb_v2_scalar_function_exec_get_arg(info, position as u64));
            let result = get!(duckdb_v2_scalar_function_exec_get_result(info))?;
            fits_result.get_or_init(|| check_result(call, Context::new(context)?, result)).clone()?;
            call.run(&argument, 0..rows, result)
        });
    }
}

/// The vector must be live.
unsafe fn check_result(call: &ScalarCall, context: Context, result: duckdb_v2_vector_handle) -> Result<()> {
    let ours = context.logical_type(&call.result)?;
    // SAFETY: as the caller promises.
    let is_same = unsafe {
        let theirs = own!(duckdb_v2_vector_get_logical_type(result))?;
        get!(duckdb_v2_logical_type_is_equal(ours.0, theirs.0))?
    };
    let why = "its result's type changed after it was planned; the type must depend only on the call";
    if is_same { Ok(()) } else { Err(call.planned.blame(Error::execution(why))) }
}

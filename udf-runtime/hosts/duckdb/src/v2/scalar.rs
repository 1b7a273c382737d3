//! Scalar functions, and the bag form of table functions.

use std::cell::Cell;

use udf_runtime::Function;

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
            call!(duckdb_v2_scalar_function_bind_set_bind_data(result, &mut bind_data(call)))
        });
    }
}

unsafe extern "C" fn execute(
    info: duckdb_v2_scalar_function_exec_info_handle,
    _: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback, and its vectors are of the types that were bound.
    unsafe {
        callback(error, || {
            let call: &ScalarCall = borrowed(get!(duckdb_v2_scalar_function_exec_get_bind_data(info))?)?;
            let rows = get!(duckdb_v2_scalar_function_exec_get_row_count(info))? as usize;
            let argument = |position: usize| get!(duckdb_v2_scalar_function_exec_get_arg(info, position as u64));
            call.run(&argument, 0..rows, get!(duckdb_v2_scalar_function_exec_get_result(info))?)
        });
    }
}

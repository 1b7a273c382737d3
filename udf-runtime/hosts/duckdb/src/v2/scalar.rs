//! Scalar functions, and the bag form of table functions.

use std::sync::{LazyLock, OnceLock};
use std::thread::{self, ThreadId};

use udf_runtime::host::{Calls, Planned};
use udf_runtime::{Function, Type, Value};

use super::api::*;
use super::context::Context;
use super::interrupt::interruptible;
use super::{Loader, properties};
use crate::Result;
use crate::call::{Arguments, ExpressionCall};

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
        call!(duckdb_v2_scalar_function_set_init_callback(scalar.0, Some(refuse_indexes)))?;
        call!(duckdb_v2_scalar_function_set_exec_callback(scalar.0, Some(execute)))?;
        call!(duckdb_v2_extension_register_scalar_function(loader.extension, scalar.0))
    }
}

struct ScalarCall {
    call: ExpressionCall,
    /// The factory may have run again since it told DuckDB the result's type.
    fits_result: OnceLock<Result<()>>,
}

impl AsRef<ExpressionCall> for ScalarCall {
    fn as_ref(&self) -> &ExpressionCall {
        &self.call
    }
}

type CallOnThread = (ThreadId, Function, Vec<(Type, Option<Value<'static>>)>);

/// One callback may set the type, and only the next the bind data. This saves running the factory for both.
static HALF_PLANNED: LazyLock<Calls<CallOnThread, Planned>> = LazyLock::new(Calls::default);

fn bind_once(arguments: &Arguments) -> Result<Planned> {
    let known = arguments.known.iter().map(|argument| (argument.ty().clone(), argument.value().cloned()));
    HALF_PLANNED.get((thread::current().id(), arguments.function.clone(), known.collect()), |_| arguments.bind())
}

fn forget_planned() {
    let current = thread::current().id();
    HALF_PLANNED.forget(|(thread, ..), _| *thread == current);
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
            forget_planned();
            let call = context.expression_call(info, bind_once)?;
            let ty = context.logical_type(&call.result).map_err(|error| call.arguments.blame(error))?;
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
            let call = Context::new(context)?.expression_call(info, bind_once);
            forget_planned();
            let call = ScalarCall { call: call?, fits_result: OnceLock::new() };
            call!(duckdb_v2_scalar_function_bind_set_bind_data(result, &mut bind_data(call)))
        });
    }
}

/// DuckDB cannot run this interface's functions for an index, which has no context, and finding that out in a DELETE
/// is fatal. It cannot run this callback either, so CREATE INDEX fails instead.
extern "C" fn refuse_indexes(_: duckdb_v2_scalar_function_init_info_handle, _: duckdb_v2_context_handle, _: ErrorSlot) {
}

unsafe extern "C" fn execute(
    info: duckdb_v2_scalar_function_exec_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback, and its vectors are of the types that were bound.
    unsafe {
        callback(error, || {
            let ScalarCall { call, fits_result } = borrowed(get!(duckdb_v2_scalar_function_exec_get_bind_data(info))?)?;
            let rows = get!(duckdb_v2_scalar_function_exec_get_row_count(info))? as usize;
            let argument = |position: usize| get!(duckdb_v2_scalar_function_exec_get_arg(info, position as u64));
            let result = get!(duckdb_v2_scalar_function_exec_get_result(info))?;
            fits_result.get_or_init(|| check_result(call, Context::new(context)?, result)).clone()?;
            interruptible(context, || call.run(argument, rows, result))
        });
    }
}

/// The vector must be live.
unsafe fn check_result(call: &ExpressionCall, context: Context, result: duckdb_v2_vector_handle) -> Result<()> {
    let ours = context.logical_type(&call.result)?;
    // SAFETY: the vector and both types are live.
    call.planned.confirm(unsafe {
        let theirs = own!(duckdb_v2_vector_get_logical_type(result))?;
        get!(duckdb_v2_logical_type_is_equal(ours.0, theirs.0))?
    })
}

//! Aggregates, which DuckDB also runs over windows by merging.

use udf_runtime::Function;

use super::api::*;
use super::context::Context;
use super::{Loader, properties};
use crate::Result;
use crate::call::{Arguments, ExpressionCall};
use crate::states::{State, Storage};
use crate::vector::{Reader, in_parts, write};

pub(super) fn register(loader: &Loader, function: &Function, name: &str) -> Result<()> {
    // SAFETY: the loader's handles are live, and the callbacks expect this user data.
    unsafe {
        let aggregate = own!(duckdb_v2_aggregate_function_create(loader.context.factory))?;
        let signature = get!(duckdb_v2_aggregate_function_get_signature(aggregate.0))?;
        loader.describe(function, signature, get!(duckdb_v2_aggregate_function_get_docs(aggregate.0))?)?;
        call!(duckdb_v2_function_signature_set_return_type(signature, loader.context.any()?.0))?;
        for (key, value) in properties(function) {
            call!(duckdb_v2_aggregate_function_set_property(aggregate.0, key, value))?;
        }
        call!(duckdb_v2_aggregate_function_set_name(aggregate.0, &text(name)))?;
        call!(duckdb_v2_aggregate_function_set_user_data(aggregate.0, &mut opaque(function.clone())))?;
        call!(duckdb_v2_aggregate_function_set_bind_callback(aggregate.0, Some(bind)))?;
        call!(duckdb_v2_aggregate_function_set_size_callback(aggregate.0, Some(size)))?;
        call!(duckdb_v2_aggregate_function_set_init_callback(aggregate.0, Some(initialize)))?;
        call!(duckdb_v2_aggregate_function_set_update_callback(aggregate.0, Some(update)))?;
        call!(duckdb_v2_aggregate_function_set_combine_callback(aggregate.0, Some(combine)))?;
        call!(duckdb_v2_aggregate_function_set_finalize_callback(aggregate.0, Some(finalize)))?;
        call!(duckdb_v2_aggregate_function_set_destroy_callback(aggregate.0, Some(destroy)))?;
        call!(duckdb_v2_extension_register_aggregate_function(loader.extension, aggregate.0))
    }
}

/// The bind data, which every callback that takes states takes too.
struct AggregateCall {
    call: ExpressionCall,
    storage: Storage,
}

impl AsRef<ExpressionCall> for AggregateCall {
    fn as_ref(&self) -> &ExpressionCall {
        &self.call
    }
}

unsafe extern "C" fn bind(
    info: duckdb_v2_function_bind_info_handle,
    result: duckdb_v2_aggregate_function_bind_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        callback(error, || {
            let context = Context::new(context)?;
            let call = context.expression_call(info, Arguments::bind)?;
            let ty = context.logical_type(&call.result).map_err(|error| call.arguments.blame(error))?;
            let storage = Storage::new(&call.planned.aggregate()?.combinable()?);
            call!(duckdb_v2_aggregate_function_bind_set_return_type(result, ty.0))?;
            call!(duckdb_v2_function_bind_set_bind_data(info, &mut bind_data(AggregateCall { call, storage })))
        });
    }
}

unsafe extern "C" fn size(info: duckdb_v2_aggregate_function_size_info_handle, error: ErrorSlot) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        callback(error, || {
            let call: &AggregateCall = borrowed(get!(duckdb_v2_aggregate_function_size_get_bind_data(info))?)?;
            call!(duckdb_v2_aggregate_function_size_set_state_size(info, call.storage.bytes() as u64))
        });
    }
}

unsafe extern "C" fn initialize(info: duckdb_v2_aggregate_function_init_info_handle, error: ErrorSlot) {
    // SAFETY: DuckDB's handles and states are live during the callback.
    unsafe {
        callback(error, || {
            let count = get!(duckdb_v2_aggregate_function_init_get_state_count(info))?;
            let call: &AggregateCall = borrowed(get!(duckdb_v2_aggregate_function_init_get_bind_data(info))?)?;
            call.storage.initialize(State::all(get!(duckdb_v2_aggregate_function_init_get_states(info))?, count));
            Ok(())
        });
    }
}

unsafe extern "C" fn update(info: duckdb_v2_aggregate_function_update_info_handle, error: ErrorSlot) {
    // SAFETY: DuckDB's handles and states are live during the callback, and its vectors are of the types that were bound.
    unsafe {
        callback(error, || {
            let rows = get!(duckdb_v2_aggregate_function_update_get_row_count(info))?;
            if rows == 0 {
                return Ok(());
            }
            let AggregateCall { call, storage } =
                borrowed(get!(duckdb_v2_aggregate_function_update_get_bind_data(info))?)?;
            let argument = |position: usize| get!(duckdb_v2_aggregate_function_update_get_arg(info, position as u64));
            let reader = Reader::new(call.planned.aggregate()?.may_keep_inputs());
            let states = State::all(get!(duckdb_v2_aggregate_function_update_get_states(info))?, rows);
            in_parts(0..states.len(), &mut |part| {
                storage.update(&states[part.clone()], &call.inputs(reader, argument, part)?)
            })
        });
    }
}

unsafe extern "C" fn combine(info: duckdb_v2_aggregate_function_combine_info_handle, error: ErrorSlot) {
    // SAFETY: DuckDB's handles and states are live during the callback.
    unsafe {
        callback(error, || {
            let count = get!(duckdb_v2_aggregate_function_combine_get_state_count(info))?;
            let sources = State::all(get!(duckdb_v2_aggregate_function_combine_get_sources(info))?, count);
            let targets = State::all(get!(duckdb_v2_aggregate_function_combine_get_targets(info))?, count);
            let call: &AggregateCall = borrowed(get!(duckdb_v2_aggregate_function_combine_get_bind_data(info))?)?;
            call.storage.combine(sources, targets)
        });
    }
}

unsafe extern "C" fn finalize(info: duckdb_v2_aggregate_function_finalize_info_handle, error: ErrorSlot) {
    // SAFETY: DuckDB's handles and states are live during the callback, and the result is of the type that was bound.
    unsafe {
        callback(error, || {
            let count = get!(duckdb_v2_aggregate_function_finalize_get_state_count(info))?;
            if count == 0 {
                return Ok(());
            }
            let AggregateCall { call, storage } =
                borrowed(get!(duckdb_v2_aggregate_function_finalize_get_bind_data(info))?)?;
            let array =
                storage.finish(State::all(get!(duckdb_v2_aggregate_function_finalize_get_states(info))?, count))?;
            let result = get!(duckdb_v2_aggregate_function_finalize_get_result(info))?;
            let start = get!(duckdb_v2_aggregate_function_finalize_get_result_offset(info))?;
            write(result, &call.result, &array, start as usize).map_err(|error| call.arguments.blame(error))
        });
    }
}

unsafe extern "C" fn destroy(info: duckdb_v2_aggregate_function_destroy_info_handle, error: ErrorSlot) {
    // SAFETY: DuckDB's handles and states are live during the callback.
    unsafe {
        callback(error, || {
            let count = get!(duckdb_v2_aggregate_function_destroy_get_state_count(info))?;
            let call: &AggregateCall = borrowed(get!(duckdb_v2_aggregate_function_destroy_get_bind_data(info))?)?;
            call.storage.destroy(State::all(get!(duckdb_v2_aggregate_function_destroy_get_states(info))?, count));
            Ok(())
        });
    }
}

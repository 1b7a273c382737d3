//! Table functions in a FROM clause.

use udf_runtime::{Function, TableRows};

use super::api::*;
use super::context::Context;
use super::interrupt::interruptible;
use super::{Loader, serial};
use crate::Result;
use crate::call::TableCall;

pub(super) fn register(loader: &Loader, function: &Function, name: &str) -> Result<()> {
    // SAFETY: the loader's handles are live, and the callbacks expect this user data.
    unsafe {
        let table = own!(duckdb_v2_table_function_create(loader.context.factory))?;
        let signature = get!(duckdb_v2_table_function_get_signature(table.0))?;
        loader.describe(function, signature, get!(duckdb_v2_table_function_get_docs(table.0))?)?;
        if function.is_volatile() {
            serial::add_parameter(loader, signature)?;
        }
        call!(duckdb_v2_table_function_set_name(table.0, &text(name)))?;
        call!(duckdb_v2_table_function_set_user_data(table.0, &mut opaque(function.clone())))?;
        call!(duckdb_v2_table_function_set_bind_callback(table.0, Some(bind)))?;
        call!(duckdb_v2_table_function_set_init_global_callback(table.0, Some(open)))?;
        call!(duckdb_v2_table_function_set_exec_callback(table.0, Some(next)))?;
        call!(duckdb_v2_extension_register_table_function(loader.extension, table.0))
    }
}

unsafe extern "C" fn bind(
    info: duckdb_v2_function_bind_info_handle,
    result: duckdb_v2_table_function_bind_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        callback(error, || {
            let context = Context::new(context)?;
            let call = TableCall::new(context.table_arguments(info)?)?;
            for (name, ty) in &call.columns {
                call!(duckdb_v2_table_function_bind_add_result_column(
                    result,
                    &text(name),
                    context.logical_type(ty)?.0
                ))?;
            }
            call!(duckdb_v2_function_bind_set_bind_data(info, &mut opaque(call)))
        });
    }
}

unsafe extern "C" fn open(
    info: duckdb_v2_table_function_init_global_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        callback(error, || {
            let call: &TableCall = borrowed(get!(duckdb_v2_table_function_init_global_get_bind_data(info))?)?;
            call!(duckdb_v2_table_function_init_global_set_max_threads(info, 1))?;
            let rows = interruptible(context, || call.open())?;
            call!(duckdb_v2_table_function_init_global_set_global_state(info, &mut opaque(rows)))
        });
    }
}

unsafe extern "C" fn next(
    info: duckdb_v2_table_function_exec_info_handle,
    context: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    // SAFETY: DuckDB's handles are live during the callback, one thread scans, and the chunk has the bound columns.
    unsafe {
        callback(error, || {
            let call: &TableCall = borrowed(get!(duckdb_v2_table_function_exec_get_bind_data(info))?)?;
            let rows = &mut *get!(duckdb_v2_table_function_exec_get_global_state(info))?.cast::<TableRows>();
            let chunk = get!(duckdb_v2_table_function_exec_get_output_chunk(info))?;
            let column = |position: usize, rows: usize| {
                let vector = get!(duckdb_v2_data_chunk_get_vector(chunk, position as u64))?;
                call!(duckdb_v2_vector_set_size(vector, rows as u64)).map(|()| vector)
            };
            interruptible(context, || call.next(rows, column)).map(drop)
        });
    }
}

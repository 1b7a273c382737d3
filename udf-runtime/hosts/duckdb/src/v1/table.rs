//! Table functions in a FROM clause.

use std::mem::ManuallyDrop;

use udf_runtime::host::drop_box;
use udf_runtime::{Function, TableRows};

use super::Loader;
use super::api::*;
use super::types::{Context, LogicalType, constant};
use crate::Result;
use crate::call::{Arguments, TableCall};

pub(super) fn register(loader: &Loader, function: &Function, arguments: usize, name: &str) -> Result<()> {
    // SAFETY: the handles are live, and the callbacks expect this extra info.
    unsafe {
        let table = Owned::new(duckdb_create_table_function(), duckdb_destroy_table_function);
        duckdb_table_function_set_name(table.0, c_string(name).as_ptr());
        for _ in 0..arguments {
            duckdb_table_function_add_parameter(table.0, LogicalType::plain(None).handle());
        }
        let function = Box::into_raw(Box::new(function.clone())).cast();
        duckdb_table_function_set_extra_info(table.0, function, Some(drop_box::<Function>));
        duckdb_table_function_set_bind(table.0, Some(bind));
        duckdb_table_function_set_init(table.0, Some(open));
        duckdb_table_function_set_function(table.0, Some(next));
        check(duckdb_register_table_function(loader.connection(), table.0), REFUSED)
    }
}

unsafe extern "C" fn bind(info: duckdb_bind_info) {
    // SAFETY: DuckDB's handles are live during the callback. Each value is ours, and owns its type.
    unsafe {
        let report = |message| duckdb_bind_set_error(info, message);
        callback(report, || {
            let function = &*duckdb_bind_get_extra_info(info).cast::<Function>();
            let context = Context::new(info, duckdb_table_function_get_client_context);
            let given = |position: u64| {
                let value = Owned::new(duckdb_bind_get_parameter(info, position), duckdb_destroy_value);
                let ty =
                    ManuallyDrop::new(LogicalType::own(duckdb_get_value_type(value.0))).sql_type(&|| context.zone(), 0);
                Ok((value, ty.map_err(|error| error.of_argument(function, position as usize))?))
            };
            let (values, types): (Vec<_>, Vec<_>) =
                (0..duckdb_bind_get_parameter_count(info)).map(given).collect::<Result<_>>()?;
            let evaluate = |position: usize| Ok(Some(constant(values[position].0, &types[position])));
            let call = TableCall::new(Arguments::new(function, &types, evaluate)?)?;
            for (name, ty) in &call.columns {
                duckdb_bind_add_result_column(info, c_string(name).as_ptr(), LogicalType::of(ty)?.handle());
            }
            duckdb_bind_set_bind_data(info, Box::into_raw(Box::new(call)).cast(), Some(drop_box::<TableCall>));
            Ok(())
        });
    }
}

unsafe extern "C" fn open(info: duckdb_init_info) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        let report = |message| duckdb_init_set_error(info, message);
        callback(report, || {
            let rows = (*duckdb_init_get_bind_data(info).cast::<TableCall>()).open()?;
            duckdb_init_set_max_threads(info, 1);
            duckdb_init_set_init_data(info, Box::into_raw(Box::new(rows)).cast(), Some(drop_box::<TableRows>));
            Ok(())
        });
    }
}

unsafe extern "C" fn next(info: duckdb_function_info, chunk: duckdb_data_chunk) {
    // SAFETY: DuckDB's handles are live during the callback, one thread scans, and the chunk has the bound columns.
    unsafe {
        let report = |message| duckdb_function_set_error(info, message);
        callback(report, || {
            let call = &*duckdb_function_get_bind_data(info).cast::<TableCall>();
            let rows = &mut *duckdb_function_get_init_data(info).cast::<TableRows>();
            let count = call.next(rows, |position, _| Ok(duckdb_data_chunk_get_vector(chunk, position as u64)))?;
            duckdb_data_chunk_set_size(chunk, count as u64);
            Ok(())
        });
    }
}

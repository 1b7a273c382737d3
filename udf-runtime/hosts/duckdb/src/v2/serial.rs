//! Tells the calls of a volatile table function apart.
//!
//! DuckDB runs two scans with equal arguments only once, and a table function cannot say that it is volatile. So it
//! gets one more parameter, whose default DuckDB casts afresh for each call, and the cast gives a new number each time.

use std::sync::atomic::{AtomicU64, Ordering};

use DUCKDB_V2_FUNCTION_PARAMETER_KIND::DUCKDB_V2_FUNCTION_PARAMETER_KIND_NAMED_ONLY;

use super::Loader;
use super::api::*;
use crate::Result;
use crate::sql_type::{Plain, SqlType};
use crate::vector::Vector;

const NAME: &str = "udf_serial";

/// The signature must be live.
pub(super) unsafe fn add_parameter(loader: &Loader, signature: duckdb_v2_function_signature_handle) -> Result<()> {
    let (factory, name) = (loader.context.factory, text(NAME));
    let plain = |plain| loader.context.logical_type(&SqlType::plain(plain, || None));
    // SAFETY: the loader's handles are live, and DuckDB copies what it is given.
    unsafe {
        let serial = own!(duckdb_v2_factory_create_type_with_alias(factory, plain(Plain::UBigInt)?.0, &name))?;
        let cast = own!(duckdb_v2_cast_function_create(factory))?;
        call!(duckdb_v2_cast_function_set_source_type(cast.0, plain(Plain::Boolean)?.0))?;
        call!(duckdb_v2_cast_function_set_target_type(cast.0, serial.0))?;
        call!(duckdb_v2_cast_function_set_exec_callback(cast.0, Some(next_numbers)))?;
        call!(duckdb_v2_extension_register_cast_function(loader.extension, cast.0))?;
        let (default, kind) =
            (own!(duckdb_v2_value_create_bool(factory, true))?, DUCKDB_V2_FUNCTION_PARAMETER_KIND_NAMED_ONLY);
        call!(duckdb_v2_function_signature_add_parameter(signature, &name, serial.0, default.0, kind))
    }
}

unsafe extern "C" fn next_numbers(
    info: duckdb_v2_cast_function_exec_info_handle,
    _: duckdb_v2_context_handle,
    error: ErrorSlot,
) {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    // SAFETY: DuckDB's handles are live during the callback, and the output has room for a UBIGINT in each row.
    unsafe {
        callback(error, || {
            let numbers = get!(duckdb_v2_cast_function_exec_get_output(info))?.data_mut()?.cast::<u64>();
            for row in 0..get!(duckdb_v2_cast_function_exec_get_row_count(info))? as usize {
                numbers.add(row).write_unaligned(NEXT.fetch_add(1, Ordering::Relaxed));
            }
            Ok(())
        });
    }
}

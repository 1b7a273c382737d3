//! DuckDB's v1 interface, which later releases keep. [`plan`] says what it can express.

mod aggregate;
mod api;
pub(crate) mod plan;
mod scalar;
mod table;
mod types;

use std::collections::HashSet;
use std::ffi::c_void;
use std::ptr::null_mut;

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::{Error, Function, FunctionKind};

use self::api::*;
use self::plan::Plan;
use self::types::LogicalType;
use crate::Result;
use crate::catalog::{Catalog, SETTING_HELP, install};
use crate::sql_type::{Plain, SqlType};
use crate::vector::Reader;

/// The first release whose stable interface shows a call's arguments at bind.
pub(crate) const OLDEST_RELEASE: &str = "v1.5.6";

/// The v1 entry point.
///
/// # Safety
/// The pointers must be what DuckDB passed to it.
pub unsafe fn load(library: &str, info: *mut c_void, access: *const c_void) -> bool {
    let mut is_loaded = false;
    // SAFETY: both are live while the entry point runs. Where DuckDB withholds its database, it has recorded why.
    unsafe {
        let (info, access) = (info.cast(), &*access.cast::<duckdb_extension_access>());
        let (Some(set_error), Some(get_database)) = (access.set_error, access.get_database) else { return false };
        callback(
            |message| set_error(info, message),
            || {
                if !duckdb_rs_extension_api_init(info, access, OLDEST_RELEASE).map_err(Error::execution)? {
                    return Err(Error::planning(format!("{library} needs DuckDB {OLDEST_RELEASE} or later")));
                }
                let Some(database) = get_database(info).as_ref() else { return Ok(()) };
                let mut connection = Owned::new(null_mut(), duckdb_disconnect);
                check(duckdb_connect(*database, &mut connection.0), "cannot connect to the database")?;
                install(library, &Loader(connection))?;
                is_loaded = true;
                Ok(())
            },
        );
    }
    is_loaded
}

/// A connection of our own, for the length of the load.
struct Loader(Owned<_duckdb_connection>);

impl Loader {
    fn connection(&self) -> duckdb_connection {
        self.0.0
    }

    /// Runs a query, and gives its first column, which must be text.
    fn query(&self, sql: &str) -> Result<Vec<String>> {
        let (varchar, mut texts) = (SqlType::plain(Plain::Varchar, || None), Vec::new());
        // SAFETY: the connection is live, a result starts as zeros, and its chunks are flat.
        unsafe {
            let mut result = std::mem::zeroed();
            let state = duckdb_query(self.connection(), c_string(sql).as_ptr(), &mut result);
            let mut outcome = check(state, &string(duckdb_result_error(&mut result)));
            while outcome.is_ok()
                && let chunk = Owned::new(duckdb_fetch_chunk(result), duckdb_destroy_data_chunk)
                && !chunk.0.is_null()
            {
                let rows = 0..duckdb_data_chunk_get_size(chunk.0) as usize;
                let column = Reader::COPYING.array(duckdb_data_chunk_get_vector(chunk.0, 0), &varchar, rows);
                outcome =
                    column.map(|column| texts.extend(column.as_string_view().iter().flatten().map(str::to_owned)));
            }
            duckdb_destroy_result(&mut result);
            outcome.map(|()| texts)
        }
    }
}

impl Catalog for Loader {
    fn taken(&self) -> Result<HashSet<String>> {
        let sql = "SELECT DISTINCT function_name FROM system.main.duckdb_functions() \
                   WHERE database_name = 'system' AND function_type <> 'pragma'";
        Ok(self.query(sql)?.iter().map(|name| name.to_lowercase()).collect())
    }

    fn register(&self, function: &Function, name: &str) -> Result<Option<String>> {
        let plan = Plan::new(function)?;
        let mut note = plan.note();
        match function.kind() {
            FunctionKind::Aggregate => {
                note = aggregate::check_release().err().map(|why| format!("left out: {why}")).or(note);
                aggregate::register(self, plan.overloads, name)?;
            }
            _ if plan.overloads.is_empty() => {}
            _ => scalar::register(self, plan.overloads, name)?,
        }
        if let Some(count) = plan.table_arguments {
            table::register(self, function, count, name)?;
        }
        Ok(note)
    }

    fn register_table(&self, function: &Function, name: &str) -> Result<()> {
        table::register(self, function, 0, name)
    }

    fn add_setting(&self, name: &str, value: &str) -> Result<()> {
        // SAFETY: the handles are live, and DuckDB copies what it is given.
        unsafe {
            let option = Owned::new(duckdb_create_config_option(), duckdb_destroy_config_option);
            let value = Owned::new(duckdb_create_varchar(c_string(value).as_ptr()), duckdb_destroy_value);
            duckdb_config_option_set_name(option.0, c_string(name).as_ptr());
            duckdb_config_option_set_type(option.0, LogicalType::plain(Some(Plain::Varchar)).handle());
            duckdb_config_option_set_default_value(option.0, value.0);
            duckdb_config_option_set_description(option.0, c_string(SETTING_HELP).as_ptr());
            check(duckdb_register_config_option(self.connection(), option.0), "DuckDB refused the extension's setting")
        }
    }

    fn warn(&self, message: &str) {
        // The listing has the same news, should the log refuse it.
        let _ =
            self.query(&format!("SELECT write_log('{}', level := 'warning')::VARCHAR", message.replace('\'', "''")));
    }
}

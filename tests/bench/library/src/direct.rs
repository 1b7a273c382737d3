//! The same functions written directly on rusqlite, as a second SQLite extension in this file.

use std::ffi::{c_char, c_int};

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::{Connection, ffi};

use crate::mean::{Mean, Tally};
use crate::scalars::{ascii_upper, wrapping_add};

impl Aggregate<Tally, Option<f64>> for Mean {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Tally> {
        Ok(Tally::default())
    }

    fn step(&self, row: &mut Context<'_>, state: &mut Tally) -> rusqlite::Result<()> {
        if let Some(x) = row.get(0)? {
            Mean::update(state, x);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, state: Option<Tally>) -> rusqlite::Result<Option<f64>> {
        Ok(state.as_ref().and_then(Mean::finish))
    }
}

fn register_directly(connection: Connection) -> rusqlite::Result<bool> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("direct_add", 2, flags, |row| {
        Ok(row.get::<Option<i64>>(0)?.zip(row.get(1)?).map(|(a, b)| wrapping_add(a, b)))
    })?;
    connection.create_scalar_function("direct_capitals", 1, flags, |row| {
        Ok(row.get_raw(0).as_str_or_null()?.map(ascii_upper))
    })?;
    connection.create_aggregate_function("direct_mean", 1, flags, Mean)?;
    Ok(true)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sqlite3_direct_init(
    connection: *mut ffi::sqlite3,
    message: *mut *mut c_char,
    routines: *mut ffi::sqlite3_api_routines,
) -> c_int {
    // SAFETY: SQLite calls this as it calls any extension's entry point.
    unsafe { Connection::extension_init2(connection, message, routines, register_directly) }
}

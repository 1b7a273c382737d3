//! Functions written with `#[udf]` and again directly on rusqlite, for sqlite_bench.py.

use std::ffi::{c_char, c_int};

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::{Connection, ffi};
use udf_runtime::prelude::*;

udf_runtime::export!();
udf_sqlite::export!(sqlite_race);

#[udf]
fn add(a: i64, b: i64) -> i64 {
    a.wrapping_add(b)
}

#[udf]
fn capitals(text: &str) -> String {
    text.to_ascii_uppercase()
}

struct Mean;

/// It has no `retract`, which is the slower case.
#[udf(aggregate)]
impl Mean {
    fn update(state: &mut (f64, i64), x: f64) {
        *state = (state.0 + x, state.1 + 1);
    }

    fn merge(state: &mut (f64, i64), other: &(f64, i64)) {
        *state = (state.0 + other.0, state.1 + other.1);
    }

    fn finish(&(sum, rows): &(f64, i64)) -> Option<f64> {
        (rows > 0).then(|| sum / rows as f64)
    }
}

impl Aggregate<(f64, i64), Option<f64>> for Mean {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<(f64, i64)> {
        Ok((0.0, 0))
    }

    fn step(&self, row: &mut Context<'_>, state: &mut (f64, i64)) -> rusqlite::Result<()> {
        if let Some(x) = row.get(0)? {
            Mean::update(state, x);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, state: Option<(f64, i64)>) -> rusqlite::Result<Option<f64>> {
        Ok(state.as_ref().and_then(Mean::finish))
    }
}

fn register_directly(connection: Connection) -> rusqlite::Result<bool> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("direct_add", 2, flags, |row| {
        Ok(row.get::<Option<i64>>(0)?.zip(row.get(1)?).map(|(a, b)| add(a, b)))
    })?;
    connection.create_scalar_function("direct_capitals", 1, flags, |row| {
        Ok(row.get_raw(0).as_str_or_null()?.map(capitals))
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

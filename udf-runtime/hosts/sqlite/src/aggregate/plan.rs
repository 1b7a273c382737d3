//! Finds out whether the statements now running take rows out of an aggregate.

use std::ffi::CStr;

use rusqlite::{Connection, ffi};

use crate::load::Registration;

/// SQLite does not promise the form of EXPLAIN, so this is false only where the aggregate's steps are recognised in it.
#[cold]
pub(super) fn may_slide(registration: &Registration) -> bool {
    let Some(opcodes) = opcodes(registration) else { return true };
    !opcodes.iter().any(|opcode| opcode.starts_with("AggStep")) || opcodes.iter().any(|opcode| opcode == "AggInverse")
}

/// Those that name the function, in every running statement with its views and triggers.
fn opcodes(registration: &Registration) -> Option<Vec<String>> {
    let handle = registration.loaded.connection();
    let operand = format!("{}(", registration.name.to_str().ok()?);
    // SAFETY: a callback of this connection is in progress, and this does not take it over.
    let (connection, running) = unsafe { (Connection::from_handle(handle).ok()?, running(handle)?) };
    let mut opcodes = Vec::new();
    for sql in running {
        let mut explanation = connection.prepare(&format!("EXPLAIN {sql}")).ok()?;
        let mut rows = explanation.raw_query();
        while let Some(row) = rows.next().ok()? {
            if row.get_ref("p4").ok()?.as_bytes().is_ok_and(|p4| p4.starts_with(operand.as_bytes())) {
                opcodes.push(row.get("opcode").ok()?);
            }
        }
    }
    Some(opcodes)
}

unsafe fn running(connection: *mut ffi::sqlite3) -> Option<Vec<String>> {
    let (mut texts, mut statement) = (Vec::new(), std::ptr::null_mut());
    loop {
        // SAFETY: the connection is held by this thread, so its statements stay as they are.
        unsafe {
            statement = ffi::sqlite3_next_stmt(connection, statement);
            if statement.is_null() {
                return Some(texts);
            }
            // Handles for blobs are statements with no text, and call no functions.
            let sql = ffi::sqlite3_sql(statement);
            if ffi::sqlite3_stmt_busy(statement) != 0 && !sql.is_null() {
                texts.push(CStr::from_ptr(sql).to_str().ok()?.to_owned());
            }
        }
    }
}

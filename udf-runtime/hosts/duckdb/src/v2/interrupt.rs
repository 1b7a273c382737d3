//! Lets a function that waits, as a script's does, stop when its query is interrupted.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use udf_runtime::host::interrupt::watching;

use super::api::*;
use crate::Result;

/// `context` must be that of the callback that is running.
pub(super) unsafe fn interruptible<T>(
    context: duckdb_v2_context_handle,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let was_seen = Cell::new(false);
    let is_interrupted = || {
        // The interface has no word for this. But a glob looks for an interrupt first, and an empty one reads no file.
        // SAFETY: the context is live until `work` returns, and only this thread asks.
        let outcome = unsafe {
            get!(duckdb_v2_context_get_file_system(context))
                .and_then(|files| call!(duckdb_v2_file_system_path_glob(files, &text(""), Some(ignore), null_mut())))
        };
        was_seen.set(was_seen.get() || outcome == Err(interrupted()));
        was_seen.get()
    };
    watching(&is_interrupted, work).map_err(|error| if was_seen.get() { interrupted() } else { error })
}

extern "C" fn ignore(_: *const duckdb_v2_str, _: *mut c_void, _: ErrorSlot) {}

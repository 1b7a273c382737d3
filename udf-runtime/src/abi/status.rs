//! Errors, as a status and a report.

use std::ffi::{CStr, c_char};

use super::c::*;
use super::pointers::{Growing, c_string, read};
use crate::error::{Error, ErrorKind, Result, guard};

const KINDS: [(UdfStatus, ErrorKind); 3] =
    [(UDF_REFUSED, ErrorKind::Planning), (UDF_BAD_ROW, ErrorKind::Row), (UDF_PANICKED, ErrorKind::Panic)];

/// Runs the body of an exported function, which nothing may unwind out of.
///
/// # Safety
/// `error` is null or the host's.
#[inline]
pub(super) unsafe fn as_status(error: *mut UdfError, body: impl FnOnce() -> Result<()>) -> UdfStatus {
    // SAFETY: `error` is null, which `report_failure` allows, or the host's to write.
    guard(body).map_or_else(|failure| unsafe { report_failure(error, &failure) }, |()| UDF_OK)
}

#[cold]
unsafe fn report_failure(error: *mut UdfError, failure: &Error) -> UdfStatus {
    let row = failure.row().and_then(|row| row.try_into().ok()).unwrap_or(UDF_NO_ROW);
    // SAFETY: as for `as_status`.
    unsafe {
        if let Ok(UdfError { report: Some(report), .. }) = read(error) {
            report(error, row, c_string(&failure.to_string()).as_ptr());
        }
    }
    KINDS.iter().find(|(_, kind)| *kind == failure.kind()).map_or(UDF_FAILED, |(status, _)| *status)
}

type Report = Option<(i64, String)>;

/// Calls into a library.
#[inline]
pub(super) fn call_library(call: impl FnOnce(*mut UdfError) -> UdfStatus) -> Result<(), Error> {
    let mut report: Report = None;
    let mut error = UdfError { report: Some(keep), data: (&raw mut report).cast(), ..UdfError::blank() };
    match call(&raw mut error) {
        UDF_OK => Ok(()),
        status => Err(failure(status, report)),
    }
}

unsafe extern "C" fn keep(error: *mut UdfError, row: i64, message: *const c_char) {
    if !message.is_null() {
        // SAFETY: the library passes back the struct that `call_library` made, with a C string.
        unsafe { *(*error).data.cast::<Report>() = Some((row, CStr::from_ptr(message).to_string_lossy().into())) };
    }
}

#[cold]
fn failure(status: UdfStatus, report: Report) -> Error {
    let kind = KINDS.iter().find(|(known, _)| *known == status).map_or(ErrorKind::Execution, |(_, kind)| *kind);
    let (row, message) = report.unwrap_or_else(|| (UDF_NO_ROW, format!("it returned status {status} with no message")));
    let error = Error::new(kind, message);
    match row.try_into() {
        Ok(row) => error.at_row(row),
        Err(_) => error,
    }
}

//! The conventions of the v2 interface: error slots, out parameters and owned handles.

use std::ffi::c_void;

pub(super) use libduckdb_sys::v2::*;
use udf_runtime::host::drop_box;
use udf_runtime::{Error, ErrorKind, guard};

use crate::Result;
use crate::call::ExpressionCall;

pub(super) type ErrorSlot = *mut duckdb_v2_error_info_handle;

/// Calls a function whose last parameter is the error slot.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = std::ptr::null_mut();
        let code = $function($($argument,)* &mut error);
        if code == DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_NONE { Ok(()) } else { Err(taken_error(code, error)) }
    }};
}

/// Calls a function whose last parameters are its result and the error slot.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = std::mem::MaybeUninit::zeroed();
        call!($function($($argument,)* result.as_mut_ptr())).map(|()| result.assume_init())
    }};
}

/// As `get!`, for a handle that we must destroy.
macro_rules! own {
    ($($call:tt)*) => {
        get!($($call)*).map(Owned)
    };
}

pub(super) use {call, get, own};

/// What a bind reports for a `?` whose type or value is not known yet. DuckDB then binds again when it is.
pub(super) fn unresolved_parameter() -> Error {
    Error::planning("a parameter is not resolved")
}

pub(super) fn interrupted() -> Error {
    Error::execution("Interrupted!")
}

/// DuckDB's binder errors become planning errors. The handle must be null or owned.
#[cold]
pub(super) unsafe fn taken_error(code: DUCKDB_V2_ERROR, error: duckdb_v2_error_info_handle) -> Error {
    let (error, mut message) = (Owned(error), text(""));
    // SAFETY: the text is borrowed from the error, which is still alive.
    let message = unsafe {
        duckdb_v2_error_info_get_raw_text(error.0, &mut message);
        if message.len == 0 {
            duckdb_v2_error_info_get_text(error.0, &mut message);
        }
        string(message)
    };
    match code {
        DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_QUERY_PARAMETER_NOT_RESOLVED => unresolved_parameter(),
        DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_RUNTIME_INTERRUPT => interrupted(),
        DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_QUERY_BINDER => Error::planning(message),
        _ => Error::execution(message),
    }
}

/// Runs a callback's body, and puts its error or panic in the live slot that DuckDB passed.
pub(super) unsafe fn callback(slot: ErrorSlot, body: impl FnOnce() -> Result<()>) {
    let Err(error) = guard(|| Ok(body()?)) else { return };
    // DuckDB's TRY catches invalid input, and must not hide a panic or a limit.
    let code = match error.kind() {
        _ if error == unresolved_parameter() => DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_QUERY_PARAMETER_NOT_RESOLVED,
        _ if error == interrupted() => DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_RUNTIME_INTERRUPT,
        ErrorKind::Planning => DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_QUERY_BINDER,
        ErrorKind::Row => DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_INPUT_INVALID,
        _ => DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_QUERY_EXECUTOR,
    };
    // SAFETY: DuckDB passed the slot to the callback that is running, and copies the text.
    unsafe {
        duckdb_v2_error_info_set_code(*slot, code);
        duckdb_v2_error_info_set_text(*slot, &text(&error.to_string()));
    }
}

pub(super) fn text(text: &str) -> duckdb_v2_str {
    duckdb_v2_str { ptr: text.as_ptr().cast(), len: text.len() as u64 }
}

/// Whatever the text is borrowed from must be alive.
pub(super) unsafe fn string(text: duckdb_v2_str) -> String {
    if text.len == 0 {
        return String::new();
    }
    // SAFETY: its owner is alive, and holds `len` bytes.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(text.ptr.cast(), text.len as usize) }).into_owned()
}

/// A value for DuckDB to own.
pub(super) fn opaque<T: Send>(value: T) -> duckdb_v2_opaque {
    duckdb_v2_opaque { ptr: Box::into_raw(Box::new(value)).cast(), destroy: Some(drop_box::<T>), equals: None }
}

/// Bind data. DuckDB compares it only for calls of one function on equal values, which differ at most in their names.
pub(super) fn bind_data<T: AsRef<ExpressionCall> + Send + Sync>(value: T) -> duckdb_v2_opaque {
    unsafe extern "C" fn equals<T: AsRef<ExpressionCall>>(a: *mut c_void, b: *mut c_void) -> bool {
        // SAFETY: both are bind data of one function, and so of one type.
        unsafe { (*a.cast::<T>()).as_ref().naming == (*b.cast::<T>()).as_ref().naming }
    }
    duckdb_v2_opaque { equals: Some(equals::<T>), ..opaque(value) }
}

/// The pointer must be null or that of a live [`opaque`] `T`.
pub(super) unsafe fn borrowed<'a, T>(data: *mut c_void) -> Result<&'a T> {
    // SAFETY: it is null or points to a box of `T` that DuckDB keeps for the callback.
    unsafe { data.cast::<T>().as_ref() }.ok_or_else(|| Error::execution("DuckDB ran a call that it had not bound"))
}

pub(super) trait Handle: Copy {
    unsafe fn destroy(&mut self);
}

/// A handle that is null or ours to destroy.
pub(super) struct Owned<H: Handle>(pub(super) H);

impl<H: Handle> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and not used again.
        unsafe { self.0.destroy() }
    }
}

macro_rules! handles {
    ($($handle:ty => $destroy:ident,)*) => {$(
        impl Handle for $handle {
            unsafe fn destroy(&mut self) {
                if !self.is_null() {
                    // SAFETY: the caller owns the handle.
                    unsafe { $destroy(self) };
                }
            }
        }
    )*};
}

handles! {
    duckdb_v2_aggregate_function_handle => duckdb_v2_aggregate_function_destroy,
    duckdb_v2_cast_function_handle => duckdb_v2_cast_function_destroy,
    duckdb_v2_custom_option_handle => duckdb_v2_custom_option_destroy,
    duckdb_v2_data_chunk_handle => duckdb_v2_data_chunk_destroy,
    duckdb_v2_error_info_handle => duckdb_v2_error_info_destroy,
    duckdb_v2_logical_type_handle => duckdb_v2_logical_type_destroy,
    duckdb_v2_option_handle => duckdb_v2_option_destroy,
    duckdb_v2_scalar_function_handle => duckdb_v2_scalar_function_destroy,
    duckdb_v2_table_function_handle => duckdb_v2_table_function_destroy,
    duckdb_v2_value_handle => duckdb_v2_value_destroy,
}

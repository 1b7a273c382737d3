//! The conventions of the v1 interface: C strings, owned handles and vectors that are always flat.

use std::ffi::{CStr, CString, c_char};

pub(super) use libduckdb_sys::v1::*;
use udf_runtime::host::Budget;
use udf_runtime::{Error, guard};

use crate::Result;
use crate::vector::{Encoding, Vector, View};

/// Runs a callback's body, and gives its error or panic to `report`.
pub(super) fn callback(report: impl FnOnce(*const c_char), body: impl FnOnce() -> Result<()>) {
    if let Err(error) = guard(|| Ok(body()?)) {
        report(c_string(&error.to_string()).as_ptr());
    }
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// The pointer must be null or a live C string.
pub(super) unsafe fn string(text: *const c_char) -> String {
    // SAFETY: it is live, and ends in a NUL.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

pub(super) fn check(state: duckdb_state, why: &str) -> Result<()> {
    if state == DuckDBSuccess { Ok(()) } else { Err(Error::execution(why)) }
}

pub(super) const REFUSED: &str = "DuckDB refused to register it";

/// A handle that is null or ours, and the function that destroys it.
pub(super) struct Owned<T>(pub(super) *mut T, unsafe fn(*mut *mut T));

impl<T> Owned<T> {
    /// The handle must be ours, and `destroy` the function for it.
    pub(super) unsafe fn new(handle: *mut T, destroy: unsafe fn(*mut *mut T)) -> Self {
        Self(handle, destroy)
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, this is its destructor, and it is not used again.
        unsafe { self.1(&mut self.0) }
    }
}

/// Takes a string that DuckDB allocated.
pub(super) unsafe fn taken_string(text: *mut c_char) -> String {
    // SAFETY: the caller owns the string.
    unsafe {
        let copy = string(text);
        duckdb_free(text.cast());
        copy
    }
}

impl Vector for duckdb_vector {
    unsafe fn view(self, _: bool) -> Result<View> {
        // SAFETY: the vector is live.
        unsafe {
            Ok(View { data: self.data_mut()?, validity: duckdb_vector_get_validity(self), encoding: Encoding::Flat })
        }
    }

    unsafe fn struct_field(self, position: usize) -> Result<Self> {
        // SAFETY: the vector is a live struct with this field.
        Ok(unsafe { duckdb_struct_vector_get_child(self, position as u64) })
    }

    unsafe fn list_items(self) -> Result<Self> {
        // SAFETY: the vector is a live list.
        Ok(unsafe { duckdb_list_vector_get_child(self) })
    }

    unsafe fn array_items(self) -> Result<Self> {
        // SAFETY: the vector is a live array.
        Ok(unsafe { duckdb_array_vector_get_child(self) })
    }

    unsafe fn data_mut(self) -> Result<*mut u8> {
        // SAFETY: the vector is live.
        Ok(unsafe { duckdb_vector_get_data(self) }.cast())
    }

    unsafe fn validity_mut(self) -> Result<*mut u64> {
        // SAFETY: the vector is live.
        unsafe {
            duckdb_vector_ensure_validity_writable(self);
            Ok(duckdb_vector_get_validity(self))
        }
    }

    unsafe fn grow_list(self, count: usize) -> Result<usize> {
        const FULL: &str = "DuckDB has no room for the lists";
        // SAFETY: the vector is a live list.
        unsafe {
            let size = duckdb_list_vector_get_size(self);
            check(duckdb_list_vector_reserve(self, size + count as u64), FULL)?;
            check(duckdb_list_vector_set_size(self, size + count as u64), FULL)?;
            Ok(size as usize)
        }
    }

    unsafe fn hold(self, bytes: &[u8], row: usize) -> Result<*const u8> {
        // DuckDB throws through us if it has no memory for them.
        Budget::default().spend(bytes.len().min(i32::MAX as usize))?;
        // SAFETY: the vector is live and has this row. A long string ends in the address of its copy.
        unsafe {
            duckdb_unsafe_vector_assign_string_element_len(self, row as u64, bytes.as_ptr().cast(), bytes.len() as u64);
            Ok(self.data_mut()?.cast::<[*const u8; 2]>().add(row).read_unaligned()[1])
        }
    }
}

//! The library's side: the two symbols that a host looks up.
//!
//! They are defined here, once, and not by `export!`, so that several exported crates can share a program.

mod aggregate;
mod factory;
mod listing;
mod scalar;
mod table;

pub use listing::Listing;

use super::c::{UDF_ABI_VERSION, UdfError, UdfLibrary, UdfStatus};
use super::pointers::required;
use super::status::as_status;
use crate::error::Error;

/// One for each `export!`. With none, the linker leaves out the rest of this module.
#[linkme::distributed_slice]
pub static EXPORTS: [fn() -> Result<&'static Listing, Error>];

/// Returns the UDF_ABI_VERSION that the library was built with. A host calls nothing else if it is not its own.
#[unsafe(no_mangle)]
pub extern "C" fn udf_abi_version() -> u32 {
    UDF_ABI_VERSION
}

/// Gives the library's functions. It may be called any number of times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn udf_library(library: *mut *const UdfLibrary, error: *mut UdfError) -> UdfStatus {
    let missing = || Error::planning("it exports no functions; add `udf_runtime::export!();` to its crate");
    // SAFETY: the host follows the header.
    unsafe {
        as_status(error, || {
            *required(library.as_mut(), "library")? = &EXPORTS.first().ok_or_else(missing)?()?.library;
            Ok(())
        })
    }
}

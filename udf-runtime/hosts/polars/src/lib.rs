//! Makes a udf library a Polars expression plugin, and lets Python call it at once on values and arrays.
//!
//! [`export!`] is all there is. The wheel that `udf build` writes holds the Python side.

mod allocator;
mod batches;
mod calls;
mod constants;
mod eager;
mod entry;
mod interrupt;
#[cfg(feature = "package")]
#[doc(hidden)]
pub mod package;
mod plan;
mod request;
mod runner;
mod series;
mod types;

/// Exports the entry points that Polars and the wheel's `eager` look for. Write it once, in a `cdylib`.
///
/// ```
/// udf_polars::export!();
/// ```
#[macro_export]
macro_rules! export {
    () => {
        const _: () = {
            use ::core::ffi::c_char;
            use ::core::primitive::{u8, u32, usize};

            use $crate::__private::{Allocator, Schema, Series};

            $crate::__private::require_unwinding!("the Python interpreter");

            #[unsafe(no_mangle)]
            extern "C" fn _polars_plugin_get_version() -> u32 {
                $crate::__private::INTERFACE_VERSION
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn udf_eager(request: *const u8, request_len: usize) -> *const c_char {
                // SAFETY: the wheel passes the bytes of a request that it made.
                unsafe { $crate::__private::handle_request(::core::slice::from_raw_parts(request, request_len)) }
            }

            #[unsafe(no_mangle)]
            extern "C" fn udf_polars_use_allocator(allocator: &'static Allocator) {
                $crate::__private::allocate_results_with(allocator)
            }

            #[unsafe(no_mangle)]
            extern "C" fn _polars_plugin_get_last_error_message() -> *const c_char {
                $crate::__private::last_error()
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn _polars_plugin_field_udf(
                fields: *const Schema,
                count: usize,
                output: *mut Schema,
                request: *const u8,
                request_len: usize,
            ) {
                // SAFETY: in version 0.1 of its interface, Polars passes two slices and an empty schema.
                unsafe { $crate::__private::plan(fields, count, request, request_len, output) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn _polars_plugin_udf(
                inputs: *mut Series,
                count: usize,
                request: *const u8,
                request_len: usize,
                output: *mut Series,
                _context: *const u8,
            ) {
                // SAFETY: in that version, Polars passes two slices and an empty series, and forgets the inputs.
                unsafe { $crate::__private::run(inputs, count, request, request_len, output) }
            }
        };
    };
}

/// What [`export!`] calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema as Schema;
    pub use udf_runtime::host::allocate_results_with;
    pub use udf_runtime::require_unwinding;

    pub use crate::allocator::Allocator;
    pub use crate::eager::handle_request;
    pub use crate::entry::{INTERFACE_VERSION, last_error, plan, run};
    pub use crate::series::Series;
}

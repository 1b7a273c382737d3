//! Makes a udf library a PostgreSQL extension.
//!
//! The library itself links nothing of PostgreSQL's. `udf build` compiles a small shim in C for one major version, and
//! that opens the library.

mod aggregate;
mod binding;
mod builtin;
mod choice;
mod entry;
#[cfg(feature = "package")]
#[doc(hidden)]
pub mod package;
mod plan;
mod protocol;
mod scalar;
mod server;
mod site;
mod table;
mod values;

/// What [`export!`] calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use udf_runtime::require_unwinding;

    pub use crate::entry::start;
}

/// Lets `udf build` make this `cdylib` an extension for PostgreSQL 13 and later.
///
/// ```
/// #[udf_runtime::udf]
/// fn twice(x: f64) -> f64 {
///     x * 2.0
/// }
///
/// udf_postgres::export!(mine);
/// ```
#[macro_export]
macro_rules! export {
    ($name:ident) => {
        $crate::__private::require_unwinding!("PostgreSQL");
        const _: () = {
            #[unsafe(export_name = "udf_postgres_1")]
            unsafe extern "C" fn entry_point(services: *const ::core::ffi::c_void) -> *const ::core::ffi::c_void {
                // SAFETY: only a shim of this protocol looks for this name.
                unsafe { $crate::__private::start(services) }
            }
        };
    };
}

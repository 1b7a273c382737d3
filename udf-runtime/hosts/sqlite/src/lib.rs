//! Makes a udf library a SQLite extension.

mod aggregate;
mod callback;
mod load;
#[cfg(feature = "package")]
#[doc(hidden)]
pub mod package;
mod runs;
mod scalar;
mod table;
mod values;

/// What [`export!`] calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use udf_runtime::require_unwinding;

    pub use crate::load::load;
}

/// Makes this `cdylib` an extension that SQLite 3.40 and later can load.
///
/// SQLite finds the entry point whatever the file is called. It is also exported as `sqlite3_<name>_init`.
///
/// ```
/// #[udf_runtime::udf]
/// fn twice(x: f64) -> f64 {
///     x * 2.0
/// }
///
/// udf_sqlite::export!(mine);
/// ```
#[macro_export]
macro_rules! export {
    ($name:ident) => {
        $crate::__private::require_unwinding!("SQLite");
        $crate::__entry_point!("sqlite3_extension_init");
        $crate::__entry_point!(::core::concat!("sqlite3_", ::core::stringify!($name), "_init"));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __entry_point {
    ($symbol:expr) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C" fn entry_point(
                connection: *mut ::core::ffi::c_void,
                message: *mut *mut ::core::ffi::c_char,
                routines: *mut ::core::ffi::c_void,
            ) -> ::core::ffi::c_int {
                // SAFETY: SQLite calls this as it calls any extension's entry point.
                unsafe { $crate::__private::load(connection.cast(), message, routines.cast()) }
            }
        };
    };
}

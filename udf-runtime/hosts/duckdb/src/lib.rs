//! Makes a udf library a DuckDB extension. See [`export!`].

mod call;
mod catalog;
mod nesting;
#[cfg(feature = "package")]
#[doc(hidden)]
pub mod package;
mod sql_type;
mod states;
mod v1;
mod v2;
mod vector;

use udf_runtime::Error;

/// Exports the entry points of the DuckDB extension `name`, which must be the library's name, in any letter case.
///
/// There is one for each of DuckDB's two C interfaces. `udf build` writes a file for each.
///
/// ```
/// udf_duckdb::export!(mine);
/// ```
#[macro_export]
macro_rules! export {
    ($name:ident) => {
        const _: () = {
            $crate::__private::require_unwinding!("DuckDB");

            // DuckDB looks for the name in lower case.
            $crate::__private::paste! {
                #[unsafe(export_name = ::core::stringify!([<$name:lower _init_c_api_v2>]))]
                unsafe extern "C" fn load_v2(input: *mut ::core::ffi::c_void) {
                    // SAFETY: only DuckDB calls this, with the input of a v2 entry point.
                    unsafe { $crate::__private::load_v2(::core::stringify!([<$name:lower>]), input) }
                }

                #[unsafe(export_name = ::core::stringify!([<$name:lower _init_c_api>]))]
                unsafe extern "C" fn load_v1(
                    info: *mut ::core::ffi::c_void,
                    access: *const ::core::ffi::c_void,
                ) -> ::core::primitive::bool {
                    // SAFETY: only DuckDB calls this, with the arguments of a v1 entry point.
                    unsafe { $crate::__private::load_v1(::core::stringify!([<$name:lower>]), info, access) }
                }
            }
        };
    };
}

/// What `export!` calls. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use pastey::paste;
    pub use udf_runtime::require_unwinding;

    pub use crate::v1::load as load_v1;
    pub use crate::v2::load as load_v2;
}

type Result<T, E = Error> = std::result::Result<T, E>;

//! Makes a udf library a DuckDB extension. See [`export!`].

mod call;
mod catalog;
#[cfg(feature = "package")]
#[doc(hidden)]
pub mod package;
mod placed;
mod sql_type;
mod states;
mod v1;
mod v2;
mod vector;

use udf_runtime::Error;

/// Exports the entry points of the DuckDB extension `name`, which must be the library's name, in lower case.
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
            #[cfg(panic = "abort")]
            ::core::compile_error!("a panic would end DuckDB's process; remove `panic = \"abort\"` from the profile");

            #[unsafe(export_name = ::core::concat!(::core::stringify!($name), "_init_c_api_v2"))]
            unsafe extern "C" fn load_v2(input: *mut ::core::ffi::c_void) {
                // SAFETY: only DuckDB calls this, with the input of a v2 entry point.
                unsafe { $crate::__private::load_v2(::core::stringify!($name), input) }
            }

            #[unsafe(export_name = ::core::concat!(::core::stringify!($name), "_init_c_api"))]
            unsafe extern "C" fn load_v1(
                info: *mut ::core::ffi::c_void,
                access: *const ::core::ffi::c_void,
            ) -> ::core::primitive::bool {
                // SAFETY: only DuckDB calls this, with the arguments of a v1 entry point.
                unsafe { $crate::__private::load_v1(::core::stringify!($name), info, access) }
            }
        };
    };
}

/// What `export!` and the `udf` command call. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::catalog::is_builtin;
    pub use crate::v1::{OLDEST_RELEASE, left_out as left_out_of_v1, load as load_v1};
    pub use crate::v2::{RELEASE, load as load_v2};
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// The destructor of a `Box<T>` that was handed to DuckDB.
unsafe extern "C" fn drop_box<T>(data: *mut std::ffi::c_void) {
    // No query is left to fail.
    let _ = udf_runtime::guard(|| {
        // SAFETY: DuckDB calls this once, with the pointer that it was registered with.
        drop(unsafe { Box::from_raw(data.cast::<T>()) });
        Ok(())
    });
}

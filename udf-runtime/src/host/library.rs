//! The functions of this shared library, and what keeps their panics from the engine.

use std::ffi::c_void;
use std::sync::OnceLock;

use crate::error::{Contained, Error};
use crate::registry::{Function, Overload, Registry, TypeName};

/// [`Registry::linked`], made once for all the hosts of a library.
///
/// # Errors
/// As for [`Registry::linked`]. A failure is not kept, since what a script needs may be installed before the next try.
pub fn linked() -> Result<&'static Registry, Error> {
    static LINKED: OnceLock<Registry> = OnceLock::new();
    if let Some(registry) = LINKED.get() {
        return Ok(registry);
    }
    let registry = Registry::linked()?;
    Ok(LINKED.get_or_init(|| registry))
}

/// The same function, which advises casts in the host's own words.
pub fn with_type_names(function: &Function, type_name: TypeName) -> Function {
    let mut function = function.clone();
    function.type_name = type_name;
    function
}

/// Whether the overload returns an `Option`, so that null is a result that its author expects.
pub fn is_optional(overload: &Overload) -> bool {
    overload.is_optional
}

/// The destructor of a `Box<T>` that was handed to an engine. No query is left to fail, so a panic is only reported.
///
/// # Safety
/// `boxed` is null, or came from `Box::<T>::into_raw` and is not used again.
pub unsafe extern "C" fn drop_box<T>(boxed: *mut c_void) {
    if !boxed.is_null() {
        // SAFETY: it is a box of `T` that nothing else owns.
        drop(Contained::new(unsafe { Box::from_raw(boxed.cast::<T>()) }));
    }
}

/// For a host's `export!`: refuses to compile a library whose panics cannot be caught. It takes the host's name.
///
/// ```
/// udf_runtime::require_unwinding!("DuckDB");
/// ```
#[macro_export]
macro_rules! require_unwinding {
    ($host:literal) => {
        #[cfg(not(panic = "unwind"))]
        ::core::compile_error!(::core::concat!(
            "this library cannot use `panic = \"abort\"`, since a function's panic would end ",
            $host,
            "; remove that setting from the profile in Cargo.toml"
        ));
    };
}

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

/// For an aggregate of no rows, in an engine that passes constants only with a row. The result is then null.
///
/// # Errors
/// `finish` returns no `Option`, so null is a result that its author does not expect.
pub fn allow_null_for_no_rows(function: &Function, overload: &Overload) -> Result<(), Error> {
    overload.is_optional.then_some(()).ok_or_else(|| {
        Error::planning(format!(
            "{function} has no result for no rows, since its constant arguments come only with a row; \
             give each group or frame a row, which may be NULL: in place of FILTER or WHERE, \
             pass CASE WHEN condition THEN x END"
        ))
    })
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

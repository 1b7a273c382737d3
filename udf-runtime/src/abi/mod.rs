//! The C ABI, from both sides: `export` offers a registry through it, and `load` makes a registry of a library.
//!
//! It carries kernels, not calls. Nulls, casts, `try_` and the naming of errors happen once, in the host.

mod arrays;
mod batch;
mod c;
mod export;
mod flat;
mod groups;
mod load;
mod pointers;
mod row;
mod status;
mod values;

pub use export::{EXPORTS, Listing};

use crate::error::Error;
use crate::registry::Registry;

/// Lets any host load this crate's functions, and those of the crates that it links, through the C ABI.
///
/// The crate must be a `cdylib`. Crates that each have this line can still be linked into one program.
///
/// ```
/// #[udf_runtime::udf]
/// fn twice(x: f64) -> f64 {
///     x * 2.0
/// }
///
/// udf_runtime::export!();
/// ```
#[macro_export]
macro_rules! export {
    () => {
        const _: () = {
            $crate::require_unwinding!("its host");

            #[$crate::__private::linkme::distributed_slice($crate::abi::EXPORTS)]
            #[linkme(crate = $crate::__private::linkme)]
            static __UDF_EXPORT: fn() -> ::core::result::Result<&'static $crate::abi::Listing, $crate::Error> =
                $crate::abi::Listing::linked;
        };
    };
}

/// The registry that a host would get by loading a library of these functions. Its listing is never freed.
///
/// # Errors
/// As for [`Registry::load`].
pub fn round_trip(registry: &Registry) -> Result<Registry, Error> {
    let listing = Box::leak(Box::new(Listing::new(registry)?));
    // SAFETY: the listing follows the ABI and lives for good.
    unsafe { load::registry(&listing.library) }
}

//! What the hosts' packaging shares with the `udf` command. It may change in any release.

#![doc(hidden)]

pub mod staged;
mod wheel;

use std::path::PathBuf;

use udf_runtime::Registry;
pub use wheel::WheelPart;

/// What each host's package is made from.
pub struct Built {
    /// The library's name, which is a Rust identifier.
    pub name: String,
    pub version: String,
    /// The shared library, already in `out`.
    pub library: PathBuf,
    pub registry: Registry,
    pub out: PathBuf,
}

impl Built {
    /// Whether the library has this symbol, and so the export line that makes it.
    pub fn exports(&self, symbol: &str) -> bool {
        // SAFETY: the same code has been loaded for the registry already, and the symbol is never used.
        unsafe {
            // Never unloaded, since its start-up code may have left callbacks behind.
            libloading::Library::new(self.library.as_os_str())
                .map(std::mem::ManuallyDrop::new)
                .is_ok_and(|library| library.get::<*const ()>(symbol.as_bytes()).is_ok())
        }
    }
}

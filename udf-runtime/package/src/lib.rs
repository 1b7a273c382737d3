//! What the hosts' packaging shares with the `udf` command. It may change in any release.

#![doc(hidden)]

mod dist;
mod library;
mod platform;
pub mod staged;
mod wheel;

pub use dist::Dist;
pub use library::{Library, Needs};
pub use platform::{Platform, System};
use udf_runtime::Registry;
pub use wheel::{WheelFile, WheelPart};

/// What each host's package is made from.
pub struct Built {
    /// The library's name, which is a Rust identifier.
    pub name: String,
    pub version: String,
    pub registry: Registry,
    /// One for each platform, and at least one.
    pub libraries: Vec<Library>,
}

impl Built {
    /// Whether each library has this symbol, and so the export line that makes it.
    pub fn exports(&self, symbol: &str) -> bool {
        self.libraries.iter().all(|library| library.exports(symbol))
    }
}

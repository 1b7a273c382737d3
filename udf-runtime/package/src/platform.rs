//! The kinds of computer that a library can be for.

use std::env::consts::{ARCH, OS};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    MacOs,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    pub system: System,
    /// In Rust's words, such as `x86_64`.
    pub processor: &'static str,
}

impl Platform {
    /// Where this program runs. Other Unix systems have the same kind of library as Linux.
    pub fn here() -> Self {
        Self { system: if OS == "macos" { System::MacOs } else { System::Linux }, processor: ARCH }
    }
}

/// As the wheel and the jar record it, such as `linux-x86_64`.
impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = match self.system {
            System::Linux => "linux",
            System::MacOs => "macos",
            System::Windows => "windows",
        };
        write!(f, "{system}-{}", self.processor)
    }
}

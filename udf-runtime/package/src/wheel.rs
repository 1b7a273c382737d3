//! What a host adds to the Python wheel.

use crate::Built;

/// One host's part of the wheel for one platform.
pub struct WheelPart {
    /// The source of its modules, by file name.
    pub python: &'static [(&'static str, &'static str)],
    /// The name that they give to `_library.file`.
    pub host: &'static str,
    /// What the engine loads, or why there is nothing.
    pub file: Result<WheelFile, String>,
    /// What they read from `_library.RECORD`.
    pub facts: Vec<(&'static str, String)>,
}

/// A wheel holds the shared library once, whatever hosts it serves.
pub enum WheelFile {
    Library,
    /// The library under this name and with these bytes after it, which other hosts ignore.
    LibraryAs(String, Vec<u8>),
    /// A name and its contents.
    Own(String, Vec<u8>),
}

impl Built {
    /// `file` if the library has this symbol, or else the advice to add the export `line` that makes it.
    pub fn if_exported(&self, symbol: &str, line: &str, file: WheelFile) -> Result<WheelFile, String> {
        let advice = || format!("add `{line};` to the library and run `udf build` again");
        self.exports(symbol).then_some(file).ok_or_else(advice)
    }
}

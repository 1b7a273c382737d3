//! What a host adds to the Python wheel.

use std::path::PathBuf;

use crate::Built;

/// One host's part of the wheel.
pub struct WheelPart {
    /// The source of its modules, by file name.
    pub python: &'static [(&'static str, &'static str)],
    /// By the name that they give to `_library.file`: what the engine loads, or why there is nothing.
    pub files: Vec<(&'static str, Result<PathBuf, String>)>,
    /// What they read from `_library.RECORD`.
    pub facts: Vec<(&'static str, String)>,
}

impl Built {
    /// The shared library if it has this symbol, or else the advice to add the export `line` that makes it.
    pub fn library_with(&self, symbol: &str, line: &str) -> Result<PathBuf, String> {
        let advice = || format!("add `{line};` to the library and run `udf build` again");
        self.exports(symbol).then(|| self.library.clone()).ok_or_else(advice)
    }
}

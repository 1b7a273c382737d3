//! Shows which instructions the row loops run with.

use std::backtrace::Backtrace;

use udf_runtime::prelude::*;

/// The level of the loop that called it.
#[udf(volatile)]
fn vector_level() -> &'static str {
    let stack = Backtrace::force_capture().to_string();
    ["avx512", "avx2", "baseline"].into_iter().find(|level| stack.contains(&format!("::{level}"))).unwrap_or("none")
}

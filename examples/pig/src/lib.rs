//! Apache Pig's built-in functions, written as a user would write them.

#![forbid(unsafe_code)]

mod aggregates;
mod math;
mod size;
mod text;

udf_runtime::export!();
udf_pig::export!(pig);

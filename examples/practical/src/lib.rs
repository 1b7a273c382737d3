//! Functions for everyday data work.

#![forbid(unsafe_code)]

mod distance;
mod distinct;
mod json;
mod money;
mod sessions;
mod urls;

udf_runtime::export!();

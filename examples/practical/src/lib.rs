//! Functions for everyday data work.

#![forbid(unsafe_code)]

mod distance;
mod distinct;
mod json;
mod money;
mod patterns;
mod personal;
mod series;
mod service;
mod sessions;
mod urls;

udf_runtime::export!();
udf_duckdb::export!(practical);
udf_polars::export!();
udf_spark::export!(practical);
udf_sqlite::export!(practical);

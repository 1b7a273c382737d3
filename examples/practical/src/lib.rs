//! Functions for everyday data work.

#![forbid(unsafe_code)]

mod calendar;
mod delays;
mod distance;
mod distinct;
mod embeddings;
mod histogram;
mod ids;
mod json;
mod money;
mod networks;
mod orders;
mod patterns;
mod personal;
mod series;
mod service;
mod sessions;
mod urls;

udf_runtime::export!();
udf_duckdb::export!(practical);
udf_pig::export!(practical);
udf_polars::export!();
udf_postgres::export!(practical);
udf_spark::export!(practical);
udf_sqlite::export!(practical);

//! An author's crate, written against the first release. It never changes.

#![allow(warnings, clippy::all)]

#[forbid(unsafe_code)]
pub mod aggregates;
#[forbid(unsafe_code)]
pub mod by_hand;
#[forbid(unsafe_code)]
pub mod options;
#[forbid(unsafe_code)]
pub mod tables;
#[forbid(unsafe_code)]
pub mod types;

udf_runtime::export!();
udf_duckdb::export!(author);
udf_polars::export!();
udf_spark::export!(author);
udf_sqlite::export!(author);

udf_scripts::embed!("shout.py");
udf_scripts::embed!("shout.py", namespace = "loud", using = "jython");

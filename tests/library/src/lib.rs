//! The functions that the conformance suite calls in every host.

#![allow(clippy::ptr_arg, reason = "an aggregate's methods name its state's own type")]

mod aggregates;
mod everyday;
mod forms;
mod hosts;
mod limits;
mod names;
mod panics;
mod scalars;
mod service;
mod tables;
mod types;
mod unruly;
mod vectors;

udf_runtime::export!();
udf_duckdb::export!(suite);
udf_pig::export!(suite);
udf_polars::export!();
udf_postgres::export!(suite);
udf_spark::export!(suite);
udf_sqlite::export!(suite);

udf_scripts::embed!("scripted.py");

// As in the crate that `udf new` writes, so that every test of a host, a fork or a limit runs with it.
#[cfg(not(feature = "system-allocator"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

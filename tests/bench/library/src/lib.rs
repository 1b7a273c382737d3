//! The functions that the benchmarks race against each host's own.

mod direct;
mod everyday;
mod mean;
mod ordered;
mod scalars;
mod tpch;
mod vectors;

udf_runtime::export!();
udf_duckdb::export!(race);
udf_pig::export!(race);
udf_polars::export!();
udf_postgres::export!(race);
udf_spark::export!(race);
udf_sqlite::export!(race);
udf_scripts::embed!("scripted.py");

// As in the crate that `udf new` writes.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

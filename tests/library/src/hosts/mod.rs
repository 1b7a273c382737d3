//! Functions that try what is particular to one host.

mod datafusion;
mod duckdb;
mod polars;
mod spark;
mod sqlite;

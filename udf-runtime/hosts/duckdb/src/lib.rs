//! Makes a udf library a DuckDB extension.

/// Exports the entry points of the DuckDB extension `name`.
#[macro_export]
macro_rules! export {
    ($name:ident) => {};
}

//! Makes a udf library a DuckDB extension.

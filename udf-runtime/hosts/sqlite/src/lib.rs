//! Makes a udf library a SQLite extension.

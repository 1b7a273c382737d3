//! Makes a udf library a Polars expression plugin.

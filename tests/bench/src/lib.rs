//! Benchmarks of udf.

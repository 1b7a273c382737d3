//! The compile-time messages of udf, one mistake a file.

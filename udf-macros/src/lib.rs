//! The attribute and derive macros of udf.

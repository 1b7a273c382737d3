//! Makes a udf library a Spark function catalog.

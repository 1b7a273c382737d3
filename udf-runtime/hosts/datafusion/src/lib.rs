//! Runs a udf registry in DataFusion.

//! The udf command.

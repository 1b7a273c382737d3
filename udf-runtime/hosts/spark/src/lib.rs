//! Makes a udf library a Spark function catalog.

/// Makes this library the Spark catalog class `udf.<name>.Catalog`, where `name` is the crate's.
#[macro_export]
macro_rules! export {
    ($name:ident) => {};
}

//! Makes a udf library a Polars expression plugin.

/// Exports the entry points that Polars looks for. Write it once, in a `cdylib`.
#[macro_export]
macro_rules! export {
    () => {};
}

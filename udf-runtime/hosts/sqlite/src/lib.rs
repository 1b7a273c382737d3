//! Makes a udf library a SQLite extension.

/// Makes this library a SQLite extension: `udf_sqlite::export!(mine);`, where `mine` is the library's name.
#[macro_export]
macro_rules! export {
    ($name:ident) => {};
}

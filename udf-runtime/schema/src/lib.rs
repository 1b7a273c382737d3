//! The types of udf and their grammar.
//!
//! The macros and the runtime share this one parser. Use it through `udf-runtime`, which re-exports it.

mod error;
mod lexer;
mod parse;
mod print;
mod types;

pub use error::{ParseError, nearest};
pub use types::{DateTimeType, DecimalType, Field, MAX_DEPTH, Schema, Signature, TimeUnit, Type};

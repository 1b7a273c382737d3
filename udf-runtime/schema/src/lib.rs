//! The types of udf and their grammar.
//!
//! The macros and the runtime share this one parser. Use it through `udf-runtime`, which re-exports it.

mod error;
mod kind;
mod lexer;
mod parse;
mod print;
mod types;

pub use error::{ParseError, nearest};
#[doc(hidden)]
pub use kind::Kind;
pub use types::{DateTimeType, DecimalType, Field, MAX_DEPTH, MAX_VECTOR_LENGTH, Schema, Signature, TimeUnit, Type};

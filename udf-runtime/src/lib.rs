//! Write a function once, in plain Rust, and run it in any query engine.
//!
//! An author annotates functions with [`udf`]. A host finds them in a [`Registry`], resolves a [`Call`] and runs it.
//!
//! ```
//! use std::sync::Arc;
//! use udf_runtime::arrow::array::{ArrayRef, Int64Array};
//! use udf_runtime::prelude::*;
//!
//! /// The greatest common divisor.
//! #[udf]
//! fn gcd(a: i64, b: i64) -> i64 {
//!     if b == 0 { a.abs() } else { gcd(b, a % b) }
//! }
//!
//! let a: ArrayRef = Arc::new(Int64Array::from(vec![Some(12), None]));
//! let b: ArrayRef = Arc::new(Int64Array::from(vec![18, 5]));
//! let result = Registry::linked()?.call("gcd", &[a, b])?;
//! assert_eq!(Value::from_array(&result)?, [Value::Long(6), Value::Null]);
//! # Ok::<(), udf_runtime::Error>(())
//! ```

extern crate self as udf_runtime;

#[doc(hidden)]
pub mod abi;
mod adapters;
mod bound;
mod column;
mod contract;
mod error;
pub mod host;
mod interrupt;
mod kernel;
mod registry;
mod resolve;
pub mod tester;
pub mod text;
mod typed;
mod types;
mod value;

pub use arrow_array::timezone::Tz;
pub use bound::{Aggregate, GroupStates, Scalar, Table, TableRows, Window};
pub use chrono;
pub use contract::{
    AggregateKernel, Batch, Completed, Contract, Groups, Input, Row, RowBuffer, RowStream, ScalarKernel, States,
    TableChunk, TableKernel,
};
pub use error::{Error, ErrorKind, Overflow, Result, guard};
pub use kernel::Scratch;
pub use registry::{FuncSpec, Function, FunctionKind, HostNames, Overload, Properties, Registry};
pub use resolve::{Argument, Call, NoFit, best_fit};
#[cfg(feature = "json")]
pub use typed::Json;
pub use typed::{
    Any, Arg, Bag, BagIter, BagOf, BagWriter, BytesWriter, FromArg, IntoOutput, Map, MapOf, Number, Output, Parsed,
    Rest, State, StrWriter, Text, TryFromArg, Tuple,
};
pub use types::{from_arrow, to_arrow};
pub use udf_macros::{Enum, Record, udf};
pub use udf_schema::{DateTimeType, DecimalType, Field, MAX_DEPTH, ParseError, Schema, Signature, TimeUnit, Type};
pub use value::{Date, Decimal, Interval, Rounding, Timestamp, Value};

/// The Arrow crates that this one is built on, so that a library needs no dependency of its own on them.
///
/// `cast` and `select` come with the default feature `arrow-kernels`.
pub mod arrow {
    pub use arrow_array as array;
    pub use arrow_buffer as buffer;
    #[cfg(feature = "arrow-kernels")]
    pub use arrow_cast as cast;
    pub use arrow_data as data;
    pub use arrow_schema as schema;
    #[cfg(feature = "arrow-kernels")]
    pub use arrow_select as select;
}

/// What authors of functions need.
pub mod prelude {
    pub use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

    pub use crate::{
        Any, Bag, BagOf, BagWriter, BytesWriter, Contract, Decimal, DecimalType, Field, FromArg, IntoOutput, Map,
        Number, Overflow, Record, Registry, Rest, Result, Rounding, Schema, StrWriter, TimeUnit, Timestamp, Tuple,
        Type, Value, udf,
    };
}

/// What generated code and our own hosts call. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use linkme;

    pub use crate::__udf_with_async as with_async;
    pub use crate::column::Builder;
    pub use crate::kernel::check::raise;
    pub use crate::kernel::definition::{
        Bind, Definition, ENTRIES, EXTENSIONS, Entry, Extension, Listing, Options, OutputRule, Supplied, Target,
        supplied_value,
    };
    pub use crate::kernel::{
        Body, Methods, WithScratch, aggregate, batched, check, constant, construct, default_state, describe,
        describe_aggregate, describe_batch, describe_new, describe_table, native, results, same_arguments, saved,
        scalar, scratch, table,
    };
    #[cfg(feature = "async")]
    pub use crate::kernel::{Permits, describe_async, describe_async_batch};
    pub use crate::typed::{
        Fields, MapKey, Mapped, Named, OutputType, Record, Refined, Variants, arg, done, returned, rows, slice, writer,
        written,
    };
    pub use crate::types::{Kind, Refinement, Shape, Shapes};

    /// What `save` returns, for crates with no prelude.
    pub type Bytes = Vec<u8>;
}

//! The agreement between a host and a function: the host states the call, and the function's factory completes it
//! with schemas and a kernel, or rejects it. `#[udf]` generates all of this; it is public for functions that work on
//! whole columns or on every type.

mod batch;
mod kernels;
mod packed;

use std::sync::Arc;

pub use batch::{Batch, Input, Row, RowBuffer};
pub(crate) use kernels::only_value;
pub use kernels::{AggregateKernel, Groups, Placement, RowStream, ScalarKernel, States, TableChunk, TableKernel};
pub(crate) use packed::RowCodec;
use udf_schema::{DecimalType, Field, Schema, Type};

use crate::error::Error;
use crate::value::Value;

/// One call of a function, as planning knows it. It is incomplete: it has no output yet, and nothing can run it.
#[derive(Clone, Debug)]
pub struct Contract {
    pub(crate) name: String,
    pub(crate) arguments: Vec<Type>,
    pub(crate) constants: Vec<Option<Value<'static>>>,
    pub(crate) row_arguments: usize,
    pub(crate) supplied: Vec<Value<'static>>,
}

impl Contract {
    /// The function's name, without its namespace.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of each argument after widening, with nothing left open. The row arguments come first.
    pub fn arguments(&self) -> &[Type] {
        &self.arguments
    }

    /// The types of the arguments that the kernel gets for each row: all but the trailing constant parameters.
    #[inline]
    pub fn row_arguments(&self) -> &[Type] {
        &self.arguments[..self.row_arguments]
    }

    /// The value of an argument, if the host knows it to be constant. Constant parameters always have one.
    pub fn constant(&self, position: usize) -> Option<&Value<'static>> {
        self.constants.get(position)?.as_ref()
    }

    /// The precision and scale of an argument.
    ///
    /// # Errors
    /// It is not a decimal.
    pub fn decimal(&self, position: usize) -> Result<DecimalType, Error> {
        match self.arguments.get(position) {
            Some(Type::BigDecimal(Some(decimal))) => Ok(*decimal),
            _ => Err(Error::planning(format!("argument {} is not a decimal", position + 1))),
        }
    }

    /// Completes the contract of a scalar function. An output of several fields is one tuple.
    pub fn scalar(&self, output: impl Into<Schema>, kernel: impl ScalarKernel) -> Completed {
        self.complete(output.into(), Kernel::Scalar(Box::new(kernel)))
    }

    /// Completes the contract of an aggregate with the schemas of its partial state and its output.
    pub fn aggregate(
        &self,
        partial: impl Into<Schema>,
        output: impl Into<Schema>,
        kernel: impl AggregateKernel,
    ) -> Completed {
        self.complete(output.into(), Kernel::Aggregate(Arc::new(kernel), partial.into()))
    }

    /// Completes the contract of a table function with the schema of its rows.
    pub fn table(&self, output: impl Into<Schema>, kernel: impl TableKernel) -> Completed {
        self.complete(output.into(), Kernel::Table(Arc::new(kernel)))
    }

    fn complete(&self, output: Schema, kernel: Kernel) -> Completed {
        Completed { output: self.named(output.to_field()), kernel, has_text_views: false, is_generated: false }
    }

    /// An output with no name of its own takes the function's.
    pub(crate) fn named(&self, output: Field) -> Field {
        Field::named(output.name.unwrap_or_else(|| self.name.clone()), output.ty)
    }
}

/// A contract with its schemas and its kernel. Only a [`Contract`] makes one.
#[must_use]
pub struct Completed {
    pub(crate) output: Field,
    pub(crate) kernel: Kernel,
    pub(crate) has_text_views: bool,
    pub(crate) is_generated: bool,
}

impl Completed {
    /// Plans a scalar's `chararray` output as `Utf8View`, so that the kernel can return views of its input.
    pub fn with_text_views(self) -> Self {
        Self { has_text_views: self.output.ty == Type::CharArray, ..self }
    }

    /// For a kernel of `#[udf]`, which never shows its arrays to an author's code and nulls the rows that are not live.
    pub(crate) fn generated(self) -> Self {
        Self { is_generated: true, ..self }
    }
}

pub(crate) enum Kernel {
    Scalar(Box<dyn ScalarKernel>),
    Aggregate(Arc<dyn AggregateKernel>, Schema),
    Table(Arc<dyn TableKernel>),
}

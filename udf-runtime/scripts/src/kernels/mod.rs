//! The kernels, which send rows to a worker and check what comes back.

mod aggregate;
mod scalar;
mod table;

use std::sync::Arc;

pub(crate) use aggregate::Aggregate;
pub(crate) use scalar::Scalar;
pub(crate) use table::Table;
use udf_runtime::arrow::array::{ArrayRef, UInt64Array};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::host::arrays::take;
use udf_runtime::{Batch, Error, Field, Input, Row, Type, Value};

use crate::declaration::Declaration;
use crate::wire::{Item, Reply, Request};
use crate::{memory, results, retyped};

/// A function, with the types of one call.
pub(crate) struct BoundFunction {
    function: Arc<Declaration>,
    arguments: Vec<Type>,
    output: Field,
    /// The output's type as text, from which a worker can tell how best to pack the results.
    output_type: String,
}

impl BoundFunction {
    pub(crate) fn new(function: Arc<Declaration>, arguments: Vec<Type>, output: Field) -> Self {
        Self { function, arguments, output_type: output.ty.to_string(), output }
    }

    /// Starts a request, which takes this many more items.
    fn request(&self, word: &str, more: usize) -> Request {
        let mut request = Request::new(word, 2 + more);
        request.index(self.function.number).text(&self.output_type);
        request
    }

    fn send(&self, request: Request) -> Result<Reply, Error> {
        self.function.pool.lease()?.send(request)
    }

    fn malformed(&self, why: &str) -> Error {
        self.function.pool.malformed(why)
    }

    /// Writes two items: the number of live rows, and their columns.
    fn write_batch(&self, request: &mut Request, batch: &Batch<'_>) -> Result<Sent, Error> {
        let live = batch.live().filter(|live| live.null_count() > 0);
        let sent = Sent { rows: live.map(|live| live.valid_indices().collect()), all: batch.rows() };
        let live = live.map(|live| UInt64Array::from_iter_values(live.valid_indices().map(|row| row as u64)));
        request.index(sent.count()).list(self.arguments.len());
        for (position, (input, ty)) in batch.inputs().iter().zip(&self.arguments).enumerate() {
            let column = match input {
                Input::Column(views) if *views.data_type() == DataType::Utf8View => views.clone(),
                Input::Constant(constant) => {
                    request.expect_copies(constant, sent.count())?;
                    batch.column(position)?
                }
                _ => batch.column(position)?,
            };
            if live.is_some() && !memory::has_room(column.get_buffer_memory_size()) {
                return Err(Error::execution(memory::EXHAUSTED));
            }
            request.column(&live.as_ref().map_or(Ok(column.clone()), |live| take(&column, live))?, ty)?;
        }
        Ok(sent)
    }

    /// Writes a row as [`write_batch`](Self::write_batch) would a batch of one.
    fn write_row(&self, request: &mut Request, row: Row<'_>) -> Result<(), Error> {
        request.index(1).list(self.arguments.len());
        row.values().iter().zip(&self.arguments).try_for_each(|(value, ty)| request.list(1).value(value, ty))
    }

    /// The one item of a reply, which is a list of `count` items.
    fn list_in<'a>(&self, reply: &'a Reply, count: usize) -> Result<Item<'a>, Error> {
        let [list] = reply.items().map_err(|why| self.malformed(why))?;
        self.counted(list, count)
    }

    fn counted<'a>(&self, list: Item<'a>, count: usize) -> Result<Item<'a>, Error> {
        Some(list)
            .filter(|list| list.length() == Some(count))
            .ok_or_else(|| self.malformed("it lacks one result a row"))
    }

    fn values<'a>(&self, results: Item<'a>, is_try: bool) -> Result<Vec<Value<'a>>, Error> {
        let value = |(row, item)| match results::checked(item, &self.output) {
            Err(_) if is_try => Ok(Value::Null),
            checked => checked.map_err(|why| Error::bad_row(format!("{}: {why}", self.function.location)).at_row(row)),
        };
        let mut results = results.into_list().map_err(|why| self.malformed(why))?;
        if self.function.is_pigs {
            results.iter_mut().for_each(|item| retyped::retype(item, &self.output.ty));
        }
        results.iter().enumerate().map(value).collect()
    }

    fn array(&self, results: Item<'_>, is_try: bool) -> Result<ArrayRef, Error> {
        match results::unpacked(&results, &self.output.ty, None) {
            Some(array) => Ok(array),
            None => Value::to_array(&self.values(results, is_try)?, &self.output.ty),
        }
    }
}

/// Which rows of a batch a worker was given.
struct Sent {
    /// None if it was all of them.
    rows: Option<Vec<usize>>,
    all: usize,
}

impl Sent {
    fn count(&self) -> usize {
        self.rows.as_ref().map_or(self.all, Vec::len)
    }

    /// The batch's row for one of the worker's.
    fn row(&self, sent: usize) -> usize {
        self.rows.as_ref().map_or(sent, |rows| rows[sent])
    }

    fn blame(&self, error: Error) -> Error {
        match error.row() {
            Some(sent) if sent < self.count() => error.at_row(self.row(sent)),
            _ => without_row(error),
        }
    }
}

fn without_row(error: Error) -> Error {
    Error::new(error.kind(), error)
}

//! The traits that do a function's work.
//!
//! Arrays that a kernel returns may be in any encoding of the type that it promised. Panics are caught around every
//! method. An error of the author's own type counts as a row's; see [`Error::at_row`] to say which.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;

use super::{Batch, Row, RowBuffer};
use crate::error::{Error, Result};
use crate::value::{Cell, Value};

/// A scalar function, bound to one call. Many threads may use it at once.
pub trait ScalarKernel: Send + Sync + 'static {
    /// One result for each row. Those of rows that are not [live](Batch::live) are discarded.
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef>;

    /// The result for one row. By default this pays for a batch of one.
    fn call_row<'a>(&'a self, row: Row<'a>, _buffer: &'a mut RowBuffer) -> Result<Value<'a>> {
        only_value(&row.as_batch(|batch| self.call(batch))?)
    }

    /// As `call_row`, over a null in `out`. Moving a value that has just been written stalls the processor.
    #[doc(hidden)]
    fn call_row_into<'a>(&'a self, row: Row<'a>, buffer: &'a mut RowBuffer, out: &mut Value<'a>) -> Result<()> {
        *out = self.call_row(row, buffer)?;
        Ok(())
    }

    /// As `call_row`, with no values between. It leaves `out` empty, having done nothing, if it cannot take these cells.
    #[doc(hidden)]
    fn call_cells<'a>(
        &'a self,
        _: &[Cell<&'a [u8]>],
        _: &'a mut RowBuffer,
        _out: &mut Option<Cell<&'a [u8]>>,
    ) -> Result<(), Error> {
        Ok(())
    }
}

pub(crate) fn only_value(array: &ArrayRef) -> Result<Value<'static>> {
    let [value] =
        Value::from_array(array)?.try_into().map_err(|_| Error::execution("one row did not give one result"))?;
    Ok(value)
}

/// An aggregate, bound to one call. Many threads may use it at once.
pub trait AggregateKernel: Send + Sync + 'static {
    /// States for no groups yet.
    fn states(self: Arc<Self>) -> Result<Box<dyn States>>;

    /// Whether its states implement [`States::retract`].
    fn retracts(&self) -> bool {
        false
    }

    #[doc(hidden)]
    fn placed(self: Arc<Self>) -> Option<Placement> {
        None
    }
}

/// States for a host to keep in its own rows. No other crate can name it, so only the kernels of `#[udf]` have them.
pub struct Placement {
    pub(crate) bytes: usize,
    /// Only [`Placed`](crate::host::Placed) hands these out, and its caller vouches for the addresses.
    pub(crate) states: Box<dyn States>,
}

/// Group numbers: the group of each row of a batch, or the groups to give results for.
#[derive(Clone, Debug)]
pub enum Groups<'a> {
    /// This group, for all rows.
    One(usize),
    /// A group for each row.
    Each(&'a [usize]),
    /// Consecutive groups, a row each.
    Range(Range<usize>),
}

impl Groups<'_> {
    /// The group of `row`.
    #[inline]
    pub fn of(&self, row: usize) -> usize {
        match self {
            Groups::One(group) => *group,
            Groups::Each(groups) => groups[row],
            Groups::Range(groups) => groups.start + row,
        }
    }

    /// Each listed group, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> {
        let count = match self {
            Groups::One(_) => 1,
            Groups::Each(groups) => groups.len(),
            Groups::Range(groups) => groups.len(),
        };
        (0..count).map(|row| self.of(row))
    }
}

/// The states of an aggregate for groups numbered from zero.
///
/// Rows and partials arrive in any order, unless it [is ordered](crate::Properties::is_ordered).
pub trait States: Send + std::any::Any {
    /// Drops the last groups, or adds groups in their starting state, to leave `groups`.
    fn resize(&mut self, groups: usize) -> Result<()>;

    /// Drops the first `groups` groups, and numbers the rest from zero.
    fn discard(&mut self, groups: usize) -> Result<()>;

    /// Puts one group back in its starting state.
    fn reset(&mut self, group: usize) -> Result<()>;

    /// Adds each [live](Batch::live) row to its group.
    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()>;

    /// Adds each partial state to its group. The array is of the partial schema, but its values may be malformed.
    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()>;

    /// The groups' states, in the partial schema.
    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef>;

    /// The groups' results. It may be called again after more rows.
    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef>;

    /// The bytes of memory in use.
    fn size(&self) -> Result<usize>;

    /// Takes back rows that were added.
    fn retract(&mut self, _batch: &Batch<'_>, _groups: Groups<'_>) -> Result<()> {
        Err(Error::execution("this aggregate cannot retract rows").into())
    }

    /// Adds one row. By default this pays for a batch of one.
    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        row.as_batch(|batch| self.update(batch, Groups::One(group)))
    }

    /// As `update_row`, with no values between. It gives false, having done nothing, if it cannot take these cells.
    #[doc(hidden)]
    fn update_cells(&mut self, _: &[Cell<&[u8]>], _group: usize) -> Result<bool, Error> {
        Ok(false)
    }

    /// As `update`, with the group's result after each row, live or not. `None`, having done nothing, leaves it to the caller.
    #[doc(hidden)]
    fn running(&mut self, _: &Batch<'_>, _group: usize) -> Result<Option<ArrayRef>> {
        Ok(None)
    }

    /// Takes back one row. By default this pays for a batch of one.
    fn retract_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        row.as_batch(|batch| self.retract(batch, Groups::One(group)))
    }

    /// One group's result. By default this pays for an array of one.
    fn finish_row(&self, group: usize) -> Result<Value<'static>> {
        only_value(&self.finish(Groups::One(group))?)
    }

    /// Merges group `from` of `source`, or of these states, into group `into`, and leaves it intact.
    /// By default this goes through a partial state.
    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        let from = Groups::One(from);
        let partial = source.map_or_else(|| self.partials(from.clone()), |source| source.partials(from.clone()))?;
        self.merge(&partial, Groups::One(into))
    }
}

/// A table function, bound to one call. Many threads may use it at once.
pub trait TableKernel: Send + Sync + 'static {
    /// Starts on the rows that each [live](Batch::live) row of the batch yields.
    fn open(self: Arc<Self>, batch: &Batch<'_>) -> Result<Box<dyn RowStream>>;
}

/// The rows of a table function, in the order of their source rows.
pub trait RowStream: Send {
    /// At least one and at most `most` more rows, or `None` at the end.
    fn next(&mut self, most: usize) -> Result<Option<TableChunk>>;
}

/// Some rows of a table function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableChunk {
    /// For each row, the row of the input batch that yielded it.
    pub source_rows: Vec<usize>,
    /// The rows: a struct array if the output has several columns.
    pub values: ArrayRef,
}

impl TableChunk {
    /// Rows, and the source row of each.
    pub fn new(source_rows: Vec<usize>, values: ArrayRef) -> Self {
        Self { source_rows, values }
    }
}

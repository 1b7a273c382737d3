//! Passes every step on to a kernel of any kind, with a say in what goes in and comes out.

use std::any::Any;
use std::sync::Arc;

use arrow_array::ArrayRef;

use crate::contract::{
    AggregateKernel, Batch, Completed, Groups, Kernel, Row, RowBuffer, RowStream, ScalarKernel, States, TableChunk,
    TableKernel,
};
use crate::error::{Error, Hush, Result};
use crate::value::{Cell, Value};

/// What a wrapper changes. By default it changes nothing.
pub(crate) trait Adapter: Send + Sync + 'static {
    /// Whether an aggregate's results are other than its kernel's.
    const HAS_OWN_RESULTS: bool = false;

    /// Runs any step.
    fn around<T>(&self, step: impl FnOnce() -> T) -> T {
        step()
    }

    fn batch<T>(&self, batch: &Batch<'_>, step: impl FnOnce(&Batch<'_>) -> T) -> T {
        self.around(|| step(batch))
    }

    fn row<T>(&self, row: Row<'_>, step: impl FnOnce(Row<'_>) -> T) -> T {
        self.around(|| step(row))
    }

    /// It may leave the step out, and the row then comes as values.
    fn cells<'a>(&'a self, cells: &[Cell<&'a [u8]>], step: impl FnOnce(&[Cell<&'a [u8]>])) {
        self.around(|| step(cells));
    }

    fn finish(&self, states: &dyn States, groups: Groups<'_>) -> Result<ArrayRef> {
        self.around(|| states.finish(groups))
    }
}

/// Keeps the messages of a `secret` function's panics out of the log.
pub(crate) struct Secret;

impl Adapter for Secret {
    fn around<T>(&self, step: impl FnOnce() -> T) -> T {
        Hush::Message.during(step)
    }
}

pub(crate) fn wrapped(completed: Completed, adapter: impl Adapter) -> Completed {
    let adapter = Arc::new(adapter);
    let kernel = match completed.kernel {
        Kernel::Scalar(inner) => Kernel::Scalar(Box::new(Wrapped { inner, adapter })),
        Kernel::Aggregate(inner, partial) => Kernel::Aggregate(Arc::new(Wrapped { inner, adapter }), partial),
        Kernel::Table(inner) => Kernel::Table(Arc::new(Wrapped { inner, adapter })),
    };
    Completed { kernel, ..completed }
}

struct Wrapped<K, A> {
    inner: K,
    adapter: Arc<A>,
}

impl<A: Adapter> ScalarKernel for Wrapped<Box<dyn ScalarKernel>, A> {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        self.adapter.batch(batch, |batch| self.inner.call(batch))
    }

    fn call_row<'a>(&'a self, row: Row<'a>, buffer: &'a mut RowBuffer) -> Result<Value<'a>> {
        self.adapter.row(row, |row| self.inner.call_row(row, buffer).map(Value::into_owned))
    }

    fn call_cells<'a>(
        &'a self,
        cells: &[Cell<&'a [u8]>],
        buffer: &'a mut RowBuffer,
        out: &mut Option<Cell<&'a [u8]>>,
    ) -> Result<(), Error> {
        let (mut outcome, buffer) = (Ok(()), Some(buffer));
        self.adapter.cells(cells, |cells| {
            outcome = buffer.map_or(Ok(()), |buffer| self.inner.call_cells(cells, buffer, out));
        });
        outcome
    }
}

impl<A: Adapter> TableKernel for Wrapped<Arc<dyn TableKernel>, A> {
    fn open(self: Arc<Self>, batch: &Batch<'_>) -> Result<Box<dyn RowStream>> {
        let inner = self.adapter.batch(batch, |batch| Arc::clone(&self.inner).open(batch))?;
        Ok(Box::new(Wrapped { inner, adapter: self.adapter.clone() }))
    }
}

impl<A: Adapter> RowStream for Wrapped<Box<dyn RowStream>, A> {
    fn next(&mut self, most: usize) -> Result<Option<TableChunk>> {
        self.adapter.around(|| self.inner.next(most))
    }
}

impl<A: Adapter> AggregateKernel for Wrapped<Arc<dyn AggregateKernel>, A> {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(Wrapped { inner: Arc::clone(&self.inner).states()?, adapter: self.adapter.clone() }))
    }

    fn retracts(&self) -> bool {
        self.inner.retracts()
    }
}

impl<A: Adapter> States for Wrapped<Box<dyn States>, A> {
    fn resize(&mut self, groups: usize) -> Result<()> {
        self.adapter.around(|| self.inner.resize(groups))
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        self.adapter.around(|| self.inner.discard(groups))
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.adapter.around(|| self.inner.reset(group))
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.adapter.batch(batch, |batch| self.inner.update(batch, groups))
    }

    fn retract(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.adapter.batch(batch, |batch| self.inner.retract(batch, groups))
    }

    fn running(&mut self, batch: &Batch<'_>, group: usize) -> Result<Option<ArrayRef>> {
        if A::HAS_OWN_RESULTS { Ok(None) } else { self.adapter.batch(batch, |batch| self.inner.running(batch, group)) }
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        self.adapter.row(row, |row| self.inner.update_row(row, group))
    }

    fn retract_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        self.adapter.row(row, |row| self.inner.retract_row(row, group))
    }

    fn update_cells(&mut self, cells: &[Cell<&[u8]>], group: usize) -> Result<bool, Error> {
        let mut outcome = Ok(false);
        self.adapter.cells(cells, |cells| outcome = self.inner.update_cells(cells, group));
        outcome
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        self.adapter.around(|| self.inner.merge(partials, groups))
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        let source = source.map(same_kind::<Self>).transpose()?.map(|source| &*source.inner);
        self.adapter.around(|| self.inner.combine(into, source, from))
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        self.adapter.around(|| self.inner.partials(groups))
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        self.adapter.finish(&*self.inner, groups)
    }

    fn finish_row(&self, group: usize) -> Result<Value<'static>> {
        if A::HAS_OWN_RESULTS {
            return crate::contract::only_value(&self.finish(Groups::One(group))?);
        }
        self.adapter.around(|| self.inner.finish_row(group))
    }

    fn size(&self) -> Result<usize> {
        self.adapter.around(|| self.inner.size())
    }
}

/// The source of a `combine`, as states of the same adapter.
pub(super) fn same_kind<T: States>(source: &dyn States) -> Result<&T, Error> {
    (source as &dyn Any).downcast_ref().ok_or_else(|| Error::execution("the states are of another aggregate"))
}

//! A generated aggregate's states, in one vector indexed by group.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef};

use super::aggregate::{FinishJob, Form, Generated};
use super::fold::{Fold, FoldEntry, Input};
use crate::column::{Builder, Column};
use crate::contract::{Batch, Groups, Row, States};
use crate::error::{Error, ErrorKind, Result, guard};
use crate::value::{self, Value};

pub(super) struct StateVector<C, S> {
    kernel: Arc<Generated<C, S>>,
    states: Vec<S>,
    /// Grows with what has gone into the states, in bytes of input.
    added: usize,
    /// `added` and the states' heap memory when they were last measured.
    measured: Cell<(usize, usize)>,
}

impl<C, S> StateVector<C, S> {
    pub(super) fn new(kernel: Arc<Generated<C, S>>) -> Self {
        Self { kernel, states: Vec::new(), added: 0, measured: Cell::new((0, 0)) }
    }

    fn fold(&mut self, entry: FoldEntry<C, S>, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.note(batch.rows, batch.inputs.iter().map(crate::contract::Input::array));
        let input = Input { slot: &mut None, batch };
        let listed: Vec<usize>;
        let fold = match groups {
            Groups::One(group) => Fold::Single(input, &mut self.states[group]),
            Groups::Each(groups) => Fold::Grouped(input, groups, &mut self.states),
            Groups::Range(groups) => {
                listed = groups.collect();
                Fold::Grouped(input, &listed, &mut self.states)
            }
        };
        Ok(fold.run(entry, &self.kernel.context).map(drop)?)
    }

    #[inline]
    fn fold_row(&mut self, entry: FoldEntry<C, S>, row: Row<'_>, group: usize) -> Result<()> {
        self.added += size_of_val(row.values);
        Ok(Fold::Row(row.values, &mut self.states[group]).run(entry, &self.kernel.context).map(drop)?)
    }

    fn retraction(&self) -> Result<FoldEntry<C, S>, Error> {
        self.kernel.methods.retract.ok_or_else(|| Error::execution("this aggregate has no `retract`"))
    }

    fn has_heap(&self) -> bool {
        let methods = &self.kernel.methods;
        methods.size.is_some() || !matches!(methods.codec.form, Form::Native { heap_size: None, .. })
    }

    fn note<'a>(&mut self, rows: usize, arrays: impl Iterator<Item = &'a ArrayRef>) {
        if self.has_heap() {
            self.added +=
                rows + arrays.map(|array| array.to_data().get_slice_memory_size().unwrap_or(0)).sum::<usize>();
        }
    }

    fn heap_size(&self, state: &S) -> Result<usize, Error> {
        let Generated { context, methods, .. } = &*self.kernel;
        match (methods.size, &methods.codec.form) {
            (Some(size), _) => size(context, state),
            (None, Form::Native { heap_size, .. }) => Ok(heap_size.map_or(0, |size| size(state))),
            (None, Form::Saved { save, .. }) => Ok(save(context, state)?.len()),
        }
    }

    /// Drops states one at a time, since a second panic while one unwinds would abort the host.
    fn remove(&mut self, groups: Range<usize>) -> Result<(), Error> {
        let left = self.states.len() - groups.len();
        self.added = (self.added as f64 * left as f64 / self.states.len().max(1) as f64) as usize;
        self.measured.set((0, 0));
        let mut outcome = Ok(());
        for state in self.states.drain(groups).filter(|_| std::mem::needs_drop::<S>()) {
            outcome = outcome.and(guard(|| {
                drop(state);
                Ok(())
            }));
        }
        if left < self.states.capacity() / 4 {
            self.states.shrink_to(left * 2);
        }
        outcome
    }
}

impl<C, S> Drop for StateVector<C, S> {
    fn drop(&mut self) {
        // No query is left to fail.
        let _ = self.remove(0..self.states.len());
    }
}

impl<C: Send + Sync + 'static, S: Send + 'static> States for StateVector<C, S> {
    fn resize(&mut self, groups: usize) -> Result<()> {
        if groups < self.states.len() {
            return Ok(self.remove(groups..self.states.len())?);
        }
        self.states.reserve(groups - self.states.len());
        while self.states.len() < groups {
            self.states.push((self.kernel.methods.reset)(&self.kernel.context)?);
        }
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        Ok(self.remove(0..groups)?)
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.states[group] = (self.kernel.methods.reset)(&self.kernel.context)?;
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.fold(self.kernel.methods.update, batch, groups)
    }

    fn retract(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.fold(self.retraction()?, batch, groups)
    }

    fn running(&mut self, batch: &Batch<'_>, group: usize) -> Result<Option<ArrayRef>> {
        let Generated { context, methods, output, .. } = &*self.kernel;
        let mut builder = Builder::new(output, batch.rows)?;
        let mut emit = |state: &S| (methods.finish)(context, state, FinishJob { builder: &mut builder, value: None });
        Fold::Running(Input { slot: &mut None, batch }, &mut self.states[group], &mut emit)
            .run(methods.update, context)?;
        Ok(Some(builder.finish()?))
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        self.fold_row(self.kernel.methods.update, row, group)
    }

    fn update_cells(&mut self, cells: &[value::Cell<&[u8]>], group: usize) -> Result<bool, Error> {
        self.added += size_of_val(cells);
        let Generated { context, methods, .. } = &*self.kernel;
        Fold::Cells(cells, &mut self.states[group]).run(methods.update, context)
    }

    fn retract_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        self.fold_row(self.retraction()?, row, group)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        self.note(partials.len(), [partials].into_iter());
        let Generated { context, methods, .. } = &*self.kernel;
        let malformed = |why: &dyn Display| Error::execution(format!("a partial state is malformed: {why}"));
        let column = Column::new(partials, &methods.codec.shape)?;
        if !methods.codec.shape.holds_null() && column.nulls.as_ref().is_some_and(|nulls| nulls.null_count() > 0) {
            return Err(malformed(&"it has a null where the state's type has none").into());
        }
        for row in 0..column.len() {
            // SAFETY: the column was opened for the state's shape and has no null that it cannot hold. States are owned.
            let other = unsafe {
                match methods.codec.form {
                    Form::Native { read, .. } => read(&column, row),
                    Form::Saved { load, .. } => load(context, column.bytes(row)).map_err(|error| malformed(&error))?,
                }
            };
            match methods.merge {
                Some(merge) => merge(context, &mut self.states[groups.of(row)], &other)?,
                None => self.states[groups.of(row)] = other,
            }
        }
        Ok(())
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        self.added += size_of::<S>();
        let Some(source) = source else {
            let [state, other] = self.states.get_disjoint_mut([into, from]).map_err(Error::execution)?;
            return Ok(self.kernel.merge(state, other)?);
        };
        let source: &Self =
            (source as &dyn std::any::Any).downcast_ref().ok_or("the states are of another aggregate")?;
        Ok(self.kernel.merge(&mut self.states[into], &source.states[from])?)
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let mut builder = Builder::new(&self.kernel.partial, groups.iter().len())?;
        for state in groups.iter().map(|group| &self.states[group]) {
            match self.kernel.methods.codec.form {
                Form::Native { write, .. } => write(state, &mut builder).map_err(|error| {
                    let hint = "in its state; give the state's type in a method `partial`";
                    if error.kind() == ErrorKind::Row { Error::bad_row(format!("{error}, {hint}")) } else { error }
                })?,
                Form::Saved { save, .. } => builder.push_bytes(&save(&self.kernel.context, state)?)?,
            }
        }
        Ok(builder.finish()?)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        Ok(self.kernel.results(groups, |group| &self.states[group])?)
    }

    fn finish_row(&self, group: usize) -> Result<Value<'static>> {
        Ok(self.kernel.result(&self.states[group])?)
    }

    /// Hosts ask after every batch. Walking the states each time would be quadratic, so they are walked when the input
    /// has grown by an eighth, and are taken to grow with it in between.
    fn size(&self) -> Result<usize> {
        let inline = self.states.capacity() * size_of::<S>();
        if !self.has_heap() {
            return Ok(inline);
        }
        let (then, mut heap) = self.measured.get();
        if then == 0 || self.added > then + then / 8 {
            heap = self.states.iter().map(|state| self.heap_size(state)).sum::<Result<_, _>>()?;
            self.measured.set((self.added, heap));
        } else {
            heap = (heap as f64 * self.added as f64 / then as f64) as usize;
        }
        Ok(inline + heap)
    }
}

//! States that lie in a host's own rows. Each group's number is the address of its state.
//!
//! An engine that has just found a group's row then finds the state in its cache, and counts and spills it as its own.

use std::ptr::with_exposed_provenance_mut;
use std::sync::Arc;

use arrow_array::ArrayRef;

use super::aggregate::Generated;
use super::fold::{Fold, Input};
use crate::contract::{Batch, Groups, Row, States};
use crate::error::{Error, Result};
use crate::value::{Cell, Value};

/// Whether a state needs no destructor, and fits a row that is aligned for words.
pub(super) const fn is_placeable<S>() -> bool {
    size_of::<S>() <= 256 && align_of::<S>() <= 8 && !std::mem::needs_drop::<S>()
}

pub(super) struct Placed<C, S>(pub(super) Arc<Generated<C, S>>);

#[inline(always)]
pub(super) fn at<S>(address: usize) -> *mut S {
    let state: *mut S = with_exposed_provenance_mut(address);
    assert!(state.is_aligned(), "the host's state is not aligned");
    state
}

fn unsupported<T>() -> Result<T> {
    Err(Error::execution("placed states can only be reset, updated, combined and finished").into())
}

impl<C: Send + Sync + 'static, S: Send + 'static> States for Placed<C, S> {
    fn reset(&mut self, group: usize) -> Result<()> {
        let start = (self.0.methods.reset)(&self.0.context)?;
        // SAFETY: the host has room for a state there.
        unsafe { at::<S>(group).write(start) };
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        let input = Input { slot: &mut None, batch };
        let fold = match groups {
            // SAFETY: the host has a state there for this thread.
            Groups::One(group) => Fold::Single(input, unsafe { &mut *at(group) }),
            Groups::Each(groups) => Fold::Placed(input, groups),
            Groups::Range(_) => return unsupported(),
        };
        Ok(fold.run(self.0.methods.update, &self.0.context).map(drop)?)
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        // SAFETY: the host has a state there for this thread.
        Ok(Fold::Row(row.values, unsafe { &mut *at(group) }).run(self.0.methods.update, &self.0.context).map(drop)?)
    }

    fn update_cells(&mut self, cells: &[Cell<&[u8]>], group: usize) -> Result<bool, Error> {
        // SAFETY: the host has a state there for this thread.
        Fold::Cells(cells, unsafe { &mut *at(group) }).run(self.0.methods.update, &self.0.context)
    }

    fn finish_row(&self, group: usize) -> Result<Value<'static>> {
        // SAFETY: the host has a state there.
        Ok(self.0.result(unsafe { &*at(group) })?)
    }

    fn combine(&mut self, into: usize, _: Option<&dyn States>, from: usize) -> Result<()> {
        assert_ne!(into, from, "a state cannot be merged with itself");
        // SAFETY: the host has states at both, and the target is for this thread. Plain data can be shared.
        let (state, other) = unsafe { (&mut *at(into), &*at(from)) };
        Ok(self.0.merge(state, other)?)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        // SAFETY: the host has a state at each address.
        Ok(self.0.results(groups, |group| unsafe { &*at(group) })?)
    }

    fn size(&self) -> Result<usize> {
        Ok(0)
    }

    fn resize(&mut self, _: usize) -> Result<()> {
        unsupported()
    }

    fn discard(&mut self, _: usize) -> Result<()> {
        unsupported()
    }

    fn merge(&mut self, _: &ArrayRef, _: Groups<'_>) -> Result<()> {
        unsupported()
    }

    fn partials(&self, _: Groups<'_>) -> Result<ArrayRef> {
        unsupported()
    }
}

//! Sliding frames: by `retract` where the aggregate has it, or else by `merge`, or else by running each frame.

use std::collections::VecDeque;

use super::{Aggregate, GroupStates, update_cells};
use crate::contract::{Groups, Input};
use crate::error::Error;
use crate::value::{Cell, Value};

/// The rows of a sliding frame, at an amortised constant cost a row. Rows leave in the order that they entered.
///
/// With neither `retract` nor `merge`, each result costs a pass over the frame.
///
/// A frame that only grows needs no more than one of [`GroupStates`].
#[derive(Debug)]
pub struct Window(Frame);

#[derive(Debug)]
enum Frame {
    Retracting {
        state: GroupStates,
        live_rows: usize,
    },
    Merging(Box<Stacks>),
    /// The state has had the first `added` rows, unless it is stale since one has left.
    Repeating {
        state: GroupStates,
        rows: VecDeque<Vec<Value<'static>>>,
        added: Option<usize>,
    },
}

impl Window {
    pub(super) fn new(aggregate: &Aggregate) -> Result<Self, Error> {
        if aggregate.retracts() {
            return Ok(Self(Frame::Retracting { state: aggregate.states(1)?, live_rows: 0 }));
        }
        if !aggregate.merges() {
            return Ok(Self(Frame::Repeating { state: aggregate.states(1)?, rows: VecDeque::new(), added: Some(0) }));
        }
        let (front, back, sums) = (aggregate.states(0)?, aggregate.states(0)?, aggregate.states(LATER_CHUNKS)?);
        Ok(Self(Frame::Merging(Box::new(Stacks { front, first: 0, chunk: 1, back, sums }))))
    }

    /// Adds rows at the end. The inputs are as for [`Scalar::call`](crate::Scalar::call).
    pub fn add(&mut self, inputs: &[Input], rows: usize) -> Result<(), Error> {
        match &mut self.0 {
            Frame::Retracting { state, live_rows } => {
                *live_rows += state
                    .fold(inputs, rows, Groups::One(0), None, |states, batch, groups| states.update(batch, groups))?;
                Ok(())
            }
            Frame::Merging(stacks) => {
                stacks.push(rows, |back, first| back.update(inputs, rows, Groups::Range(first..first + rows), None))
            }
            Frame::Repeating { state, rows: kept, .. } => {
                state.aggregate().rows_of(inputs, rows).map(|new| kept.extend(new))
            }
        }
    }

    /// Adds one row at the end.
    pub fn add_row(&mut self, values: &[Value<'_>]) -> Result<(), Error> {
        match &mut self.0 {
            Frame::Retracting { state, live_rows } => {
                *live_rows += state.fold_row(values, |states, row| states.update_row(row, 0))?;
                Ok(())
            }
            Frame::Merging(stacks) => stacks.push(1, |back, group| back.update_row(values, group)),
            Frame::Repeating { rows, .. } => {
                rows.push_back(values.iter().cloned().map(Value::into_owned).collect());
                Ok(())
            }
        }
    }

    /// Takes out the oldest rows, which must be these.
    pub fn remove(&mut self, inputs: &[Input], rows: usize) -> Result<(), Error> {
        self.take_out(rows, |state| {
            state.fold(inputs, rows, Groups::One(0), None, |states, batch, groups| states.retract(batch, groups))
        })
    }

    /// Takes out the oldest row, which must be this one.
    pub fn remove_row(&mut self, values: &[Value<'_>]) -> Result<(), Error> {
        self.take_out(1, |state| state.fold_row(values, |states, row| states.retract_row(row, 0)))
    }

    fn take_out(
        &mut self,
        rows: usize,
        retract: impl FnOnce(&mut GroupStates) -> Result<usize, Error>,
    ) -> Result<(), Error> {
        match &mut self.0 {
            Frame::Retracting { state, live_rows } => {
                let retracted = retract(state)?;
                *live_rows = live_rows.saturating_sub(retracted);
                // A sum of no rows is null, not zero, and its author need not count rows to know it.
                if retracted > 0 && *live_rows == 0 { state.reset(0) } else { Ok(()) }
            }
            Frame::Merging(stacks) => stacks.pop(rows),
            Frame::Repeating { rows: kept, added, .. } => {
                kept.drain(..rows.min(kept.len()));
                *added = added.filter(|_| rows == 0);
                Ok(())
            }
        }
    }

    /// The result for the rows now in the frame.
    pub fn value(&mut self) -> Result<Value<'static>, Error> {
        match &mut self.0 {
            Frame::Retracting { state, .. } => state.finish_row(0),
            Frame::Merging(stacks) => stacks.value(),
            Frame::Repeating { state, rows, added } => {
                let first = added.take().map_or_else(|| state.reset(0).map(|()| 0), Ok)?;
                rows.range(first..).try_for_each(|row| state.update_row(row, 0))?;
                *added = Some(rows.len());
                state.finish_row(0)
            }
        }
    }

    /// The bytes of memory in use.
    pub fn size(&self) -> Result<usize, Error> {
        match &self.0 {
            Frame::Retracting { state, .. } => state.size(),
            Frame::Merging(stacks) => Ok(stacks.front.size()? + stacks.back.size()? + stacks.sums.size()?),
            Frame::Repeating { state, rows, .. } => {
                let row = rows.front().into_iter().flatten().map(|value| size_of_val(value) + value.heap_size());
                Ok(state.size()? + rows.len() * row.sum::<usize>())
            }
        }
    }
}

/// As [`update_cells`], for [`Window::add_row`].
///
/// # Errors
/// As for `add_row`.
#[inline(always)]
pub fn add_cells(window: &mut Window, cells: &[Cell<&[u8]>]) -> Result<bool, Error> {
    let Frame::Retracting { state, live_rows } = &mut window.0 else { return Ok(false) };
    update_cells(state, cells, 0).inspect(|is_taken| *live_rows += usize::from(*is_taken))
}

/// A queue as two stacks. The front is cut into about √n chunks, so that states which grow with their rows, such as a
/// median's, take n√n memory and not n².
#[derive(Debug)]
struct Stacks {
    /// For each older row, it and the later rows of its chunk.
    front: GroupStates,
    /// The oldest row of the front that is still in the frame.
    first: usize,
    chunk: usize,
    /// Each newer row, alone.
    back: GroupStates,
    sums: GroupStates,
}

// The groups of `sums`.
const WHOLE_BACK: usize = 0;
const RESULT: usize = 1;
/// From here on, for each chunk, all the chunks after it.
const LATER_CHUNKS: usize = 2;

impl Stacks {
    fn push(
        &mut self,
        rows: usize,
        fill: impl FnOnce(&mut GroupStates, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let first = self.back.groups();
        self.back.resize(first + rows)?;
        fill(&mut self.back, first)?;
        (first..first + rows).try_for_each(|row| self.sums.combine(WHOLE_BACK, Some(&self.back), row))
    }

    fn pop(&mut self, rows: usize) -> Result<(), Error> {
        self.first += rows;
        if self.first <= self.front.groups() {
            return Ok(());
        }
        self.first = (self.first - self.front.groups()).min(self.back.groups());
        std::mem::swap(&mut self.front, &mut self.back);
        self.back.resize(0)?;
        let rows = self.front.groups();
        self.chunk = rows.isqrt().max(16);
        self.sums.resize(0)?;
        self.sums.resize(LATER_CHUNKS + rows.div_ceil(self.chunk))?;
        for row in (self.first + 1..rows).rev() {
            if !row.is_multiple_of(self.chunk) {
                self.front.combine(row - 1, None, row)?;
                continue;
            }
            let later = LATER_CHUNKS + row / self.chunk;
            self.sums.combine(later - 1, Some(&self.front), row)?;
            self.sums.combine(later - 1, None, later)?;
        }
        Ok(())
    }

    fn value(&mut self) -> Result<Value<'static>, Error> {
        if self.first == self.front.groups() {
            return self.sums.finish_row(WHOLE_BACK);
        }
        self.sums.reset(RESULT)?;
        self.sums.combine(RESULT, Some(&self.front), self.first)?;
        self.sums.combine(RESULT, None, LATER_CHUNKS + self.first / self.chunk)?;
        self.sums.combine(RESULT, None, WHOLE_BACK)?;
        self.sums.finish_row(RESULT)
    }
}

//! An aggregate with no `merge`, for an engine that merges all the same: a state is its rows, and they run to finish it.
//!
//! Such an engine makes each frame of a window afresh, from the nodes of a tree. So states share the states that were
//! merged into them, and a frame that starts with all of the one before runs only its further rows.

use std::cell::RefCell;
use std::sync::Arc;

use arrow_array::ArrayRef;
use udf_schema::Type;

use super::wrapped::same_kind;
use crate::column::{concat, reserve};
use crate::contract::{AggregateKernel, Batch, Completed, Groups, Input, Kernel, Row, RowCodec, States};
use crate::error::{Contained, Error, Result, guard};
use crate::value::{Value, abridged};

/// The aggregate that kept rows are run through.
pub(super) struct Inner {
    kernel: Arc<dyn AggregateKernel>,
    types: Vec<Type>,
    /// Whether a row alone costs it no more than one in a batch.
    takes_rows: bool,
}

impl Inner {
    pub(super) fn new(completed: Completed, types: &[Type]) -> Result<Self, Error> {
        let Kernel::Aggregate(kernel, _) = completed.kernel else {
            return Err(Error::planning("its factory did not complete the contract of an aggregate"));
        };
        Ok(Self { kernel, types: types.to_vec(), takes_rows: completed.is_generated })
    }

    pub(super) fn states(&self, groups: usize) -> Result<Contained<Box<dyn States>>> {
        let mut states = Contained::new(Arc::clone(&self.kernel).states()?);
        states.resize(groups)?;
        Ok(states)
    }

    /// Adds the rows of each log, less any keys before the arguments.
    pub(super) fn replay<'a>(
        &self,
        states: &mut dyn States,
        group: usize,
        codec: &RowCodec,
        logs: impl Iterator<Item = &'a [u8]>,
    ) -> Result<()> {
        const BATCH_ROWS: usize = 2048;
        let (mut values, mut waiting) = (Vec::new(), Vec::new());
        for mut log in logs {
            while !log.is_empty() {
                codec.read(&mut log, &mut values)?;
                let row = &values[values.len() - self.types.len()..];
                if self.takes_rows {
                    let added = guard(|| states.update_row(Row { values: row, types: &self.types }, group));
                    added.map_err(|error| in_row(&error, row))?;
                    continue;
                }
                waiting.push(row.to_vec());
                if waiting.len() == BATCH_ROWS {
                    self.add(states, group, &std::mem::take(&mut waiting))?;
                }
            }
        }
        if waiting.is_empty() { Ok(()) } else { self.add(states, group, &waiting) }
    }

    fn add(&self, states: &mut dyn States, group: usize, rows: &[Vec<Value<'_>>]) -> Result<()> {
        let column = |(position, ty): (usize, &Type)| {
            Value::to_array(&Vec::from_iter(rows.iter().map(|row| row[position].borrowed())), ty).map(Input::Column)
        };
        let added = guard(|| {
            let inputs = self.types.iter().enumerate().map(column).collect::<Result<Vec<_>, _>>()?;
            states.update(&Batch::of(&inputs, &self.types, rows.len()), Groups::One(group))
        });
        Ok(added.map_err(|error| {
            error.row().and_then(|row| rows.get(row)).map_or(error.clone(), |row| in_row(&error, row))
        })?)
    }
}

/// The row's batch is long gone, so nothing else could show it.
#[cold]
fn in_row(error: &Error, row: &[Value<'_>]) -> Error {
    Error::new(error.kind(), format!("{error}, in the row ({})", Vec::from_iter(row.iter().map(abridged)).join(", ")))
}

pub(crate) struct Replayed {
    inner: Inner,
    rows: RowCodec,
}

impl Replayed {
    pub(crate) fn new(kernel: Arc<dyn AggregateKernel>, types: &[Type], takes_rows: bool) -> Result<Self, Error> {
        Ok(Self { inner: Inner { kernel, types: types.to_vec(), takes_rows }, rows: RowCodec::new(types)? })
    }
}

impl AggregateKernel for Replayed {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        let latest = RefCell::new((None, self.inner.states(1)?));
        Ok(Box::new(Ropes { kernel: self, ropes: Vec::new(), latest }))
    }
}

/// Rows in their order.
#[derive(Clone, Default)]
struct Rope {
    parts: Vec<Part>,
    bytes: usize,
}

#[derive(Clone)]
enum Part {
    Rows(Vec<u8>),
    Merged(Arc<Rope>),
}

/// What is left to read of a rope, last first.
struct Unread<'a>(Vec<Piece<'a>>);

#[derive(Clone, Copy)]
enum Piece<'a> {
    Rows(&'a [u8]),
    Whole(&'a Rope),
}

impl<'a> Unread<'a> {
    fn open(&mut self, rope: &'a Rope) {
        self.0.extend(rope.parts.iter().rev().map(|part| match part {
            Part::Rows(rows) => Piece::Rows(rows),
            Part::Merged(rope) => Piece::Whole(rope),
        }));
    }

    /// What `later` has after `earlier`, if it starts with all of that. Shared parts are not read.
    fn after(earlier: &Rope, later: &'a Rope) -> Option<Self> {
        let (mut old, mut new) = (Unread(vec![Piece::Whole(earlier)]), Unread(vec![Piece::Whole(later)]));
        while let Some(ours) = old.0.pop() {
            match (ours, new.0.pop()?) {
                (Piece::Whole(a), Piece::Whole(b)) if std::ptr::eq(a, b) => {}
                (Piece::Whole(a), Piece::Whole(b)) if a.bytes <= b.bytes => {
                    old.0.push(ours);
                    new.open(b);
                }
                (Piece::Whole(a), theirs) => {
                    old.open(a);
                    new.0.push(theirs);
                }
                (_, Piece::Whole(b)) => {
                    old.0.push(ours);
                    new.open(b);
                }
                (Piece::Rows(a), Piece::Rows(b)) => {
                    old.0.extend(a.get(b.len()..).filter(|rest| !rest.is_empty()).map(Piece::Rows));
                    new.0.extend(b.get(a.len()..).filter(|rest| !rest.is_empty()).map(Piece::Rows));
                    (a.starts_with(b) || b.starts_with(a)).then_some(())?;
                }
            }
        }
        Some(new)
    }
}

impl<'a> Iterator for Unread<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            match self.0.pop()? {
                Piece::Rows(rows) => return Some(rows),
                Piece::Whole(rope) => self.open(rope),
            }
        }
    }
}

struct Ropes {
    kernel: Arc<Replayed>,
    /// None until a group has a row.
    ropes: Vec<Option<Arc<Rope>>>,
    /// The rows that were finished last, and the real state after them.
    #[expect(clippy::type_complexity, reason = "the two change together")]
    latest: RefCell<(Option<Arc<Rope>>, Contained<Box<dyn States>>)>,
}

impl Ropes {
    fn rope(&mut self, group: usize) -> &mut Rope {
        Arc::make_mut(self.ropes[group].get_or_insert_default())
    }

    fn result(&self, group: usize) -> Result<ArrayRef> {
        let (Replayed { inner, rows }, (latest, state)) = (&*self.kernel, &mut *self.latest.borrow_mut());
        // After a failure the state is of no known rows.
        let (earlier, rope) = (latest.take(), self.ropes[group].clone().unwrap_or_default());
        let unread = match earlier.and_then(|earlier| Unread::after(&earlier, &rope)) {
            Some(further) => further,
            None => state.reset(0).map(|()| Unread(vec![Piece::Whole(&rope)]))?,
        };
        inner.replay(&mut ***state, 0, rows, unread)?;
        *latest = Some(rope);
        state.finish(Groups::One(0))
    }
}

fn only_in_process<T>() -> Result<T> {
    Err(Error::execution("it has no `merge`, so it has no partial state to pass on").into())
}

impl States for Ropes {
    fn resize(&mut self, groups: usize) -> Result<()> {
        self.ropes.resize(groups, None);
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        self.ropes.drain(..groups);
        Ok(())
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.ropes[group] = None;
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        Ok(Arc::clone(&self.kernel).rows.each_row(batch, |row, bytes| {
            let rope = self.rope(groups.of(row));
            match rope.parts.last_mut() {
                Some(Part::Rows(rows)) => {
                    reserve(rows, bytes.len())?;
                    rows.extend_from_slice(bytes);
                }
                _ => rope.parts.push(Part::Rows(bytes.to_vec())),
            }
            rope.bytes += bytes.len();
            Ok(())
        })?)
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        let source = source.map_or(Ok(&*self), same_kind::<Self>)?;
        if let Some(later) = source.ropes[from].clone() {
            let rope = self.rope(into);
            rope.bytes += later.bytes;
            rope.parts.push(Part::Merged(later));
        }
        Ok(())
    }

    fn merge(&mut self, _: &ArrayRef, _: Groups<'_>) -> Result<()> {
        only_in_process()
    }

    fn partials(&self, _: Groups<'_>) -> Result<ArrayRef> {
        only_in_process()
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        if groups.iter().len() == 0 {
            return self.latest.borrow().1.finish(Groups::Range(0..0));
        }
        let results = groups.iter().map(|group| self.result(group)).collect::<Result<Vec<_>>>()?;
        Ok(concat(&results)?)
    }

    /// What is shared is counted by the state that it came from.
    fn size(&self) -> Result<usize> {
        let own = |part: &Part| size_of::<Part>() + if let Part::Rows(rows) = part { rows.capacity() } else { 0 };
        Ok(size_of_val(&*self.ropes) + self.ropes.iter().flatten().flat_map(|rope| &rope.parts).map(own).sum::<usize>())
    }
}

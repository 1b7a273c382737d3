//! Aggregates. Their states lie here as bytes that only the script's engine reads, so any worker can serve any group,
//! and a state can go to another process.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::{AggregateKernel, Batch, Error, ErrorKind, Field, Groups, Result, Row, States, Type, Value};

use super::{BoundFunction, without_row};
use crate::wire::{Item, Reply, Request};

/// A group, and a saved state that belongs to it.
type GroupPiece = (usize, Arc<[u8]>);

/// The fewest pieces that are worth a request to merge them.
const PIECES_TO_MERGE: usize = 16;

pub(crate) struct Aggregate(pub(crate) BoundFunction);

impl Aggregate {
    pub(crate) fn partial_schema() -> Field {
        Field::named("state", Type::ByteArray)
    }
}

impl AggregateKernel for Aggregate {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(GroupedPieces { aggregate: self, groups: Vec::new(), bytes: 0 }))
    }
}

/// A group's state, as the states of its batches in their order.
///
/// They are merged only once the later ones outweigh the first, so a state that grows with its rows, such as a
/// median's, does not cross the pipe for every batch.
#[derive(Clone, Default)]
struct Pieces {
    states: Vec<Arc<[u8]>>,
    bytes: usize,
}

impl Pieces {
    fn is_due(&self) -> bool {
        self.states.len() >= PIECES_TO_MERGE && self.bytes >= 2 * footprint(&self.states[0])
    }
}

fn footprint(state: &[u8]) -> usize {
    state.len() + 2 * size_of::<Arc<[u8]>>()
}

struct GroupedPieces {
    aggregate: Arc<Aggregate>,
    groups: Vec<Pieces>,
    bytes: usize,
}

impl GroupedPieces {
    fn bound(&self) -> &BoundFunction {
        &self.aggregate.0
    }

    fn add(&mut self, states: impl IntoIterator<Item = (usize, Arc<[u8]>)>) -> Result<()> {
        let mut due = Vec::new();
        // No bytes stand for no rows.
        for (group, state) in states.into_iter().filter(|(_, state)| !state.is_empty()) {
            let pieces = &mut self.groups[group];
            let was_due = pieces.is_due();
            self.bytes += footprint(&state);
            pieces.bytes += footprint(&state);
            pieces.states.push(state);
            due.extend((pieces.is_due() && !was_due).then_some(group));
        }
        for (group, state) in due.iter().zip(self.merged(&due)?) {
            self.replace(*group, Pieces { bytes: footprint(&state), states: vec![state] });
        }
        Ok(())
    }

    fn replace(&mut self, group: usize, pieces: Pieces) {
        self.bytes += pieces.bytes;
        self.bytes -= std::mem::replace(&mut self.groups[group], pieces).bytes;
    }

    fn remove(&mut self, groups: impl std::ops::RangeBounds<usize>) {
        self.bytes -= self.groups.drain(groups).map(|pieces| pieces.bytes).sum::<usize>();
    }

    /// An exception in any step is the fault of the values, as an `Err` from a Rust aggregate is.
    fn send(&self, request: Request) -> Result<Reply, Error> {
        self.bound().function.pool.lease()?.send_blaming(request, ErrorKind::Row)
    }

    /// Sends the pieces of each group.
    fn send_pieces(&self, word: &str, groups: impl ExactSizeIterator<Item = usize>) -> Result<Reply, Error> {
        let mut request = self.bound().request(word, 1);
        request.list(groups.len());
        for Pieces { states, .. } in groups.map(|group| &self.groups[group]) {
            request.list(states.len());
            states.iter().for_each(|state| _ = request.bytes(state));
        }
        self.send(request).map_err(without_row)
    }

    fn merged(&self, groups: &[usize]) -> Result<Vec<Arc<[u8]>>, Error> {
        if groups.is_empty() {
            return Ok(Vec::new());
        }
        self.states_in(&self.send_pieces("merge", groups.iter().copied())?, groups.len())
    }

    fn states_in(&self, reply: &Reply, count: usize) -> Result<Vec<Arc<[u8]>>, Error> {
        let state = |item: &Item<'_>| match item {
            Item::Plain(Value::ByteArray(bytes)) if !bytes.is_empty() => Ok(Arc::from(&**bytes)),
            _ => Err("a state is not one or more bytes"),
        };
        let states = self.bound().list_in(reply, count)?.into_list();
        states.and_then(|states| states.iter().map(state).collect()).map_err(|why| self.bound().malformed(why))
    }

    /// With no `merge`, a group is one piece, which the worker takes up again.
    fn resumes(&self) -> bool {
        self.bound().function.properties.lacks_merge
    }

    fn request_for_rows(&self) -> Request {
        self.bound().request(if self.resumes() { "resume" } else { "update" }, 4)
    }

    fn keep(&mut self, pieces: Vec<GroupPiece>) -> Result<()> {
        if self.resumes() {
            pieces.iter().for_each(|(group, _)| self.replace(*group, Pieces::default()));
        }
        self.add(pieces)
    }

    /// Completes that request with the rows' groups, and gives a new piece for each group among them.
    fn pieces_of(&self, mut request: Request, groups: impl Iterator<Item = usize>) -> Result<Vec<GroupPiece>, Error> {
        let (mut touched, mut places) = (Vec::new(), HashMap::new());
        let mut latest = None;
        let mut place = |group: usize| match latest {
            Some((same, place)) if same == group => place,
            _ => {
                let place = *places.entry(group).or_insert_with(|| {
                    touched.push(group);
                    touched.len() - 1
                });
                latest.insert((group, place)).1
            }
        };
        let rows: Vec<usize> = groups.map(&mut place).collect();
        if self.resumes() {
            request.list(touched.len());
            touched
                .iter()
                .for_each(|group| _ = request.bytes(self.groups[*group].states.first().map_or(&[], |state| state)));
        } else {
            request.index(touched.len());
        }
        request.indexes(rows.into_iter());
        let states = self.states_in(&self.send(request)?, touched.len())?;
        Ok(touched.into_iter().zip(states).collect())
    }
}

impl States for GroupedPieces {
    fn resize(&mut self, groups: usize) -> Result<()> {
        self.remove(groups.min(self.groups.len())..);
        self.groups.resize_with(groups, Pieces::default);
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        self.remove(..groups);
        Ok(())
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.replace(group, Pieces::default());
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        let mut request = self.request_for_rows();
        let sent = self.bound().write_batch(&mut request, batch)?;
        let pieces = self.pieces_of(request, (0..sent.count()).map(|row| groups.of(sent.row(row))));
        self.keep(pieces.map_err(|error| sent.blame(error))?)
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        let mut request = self.request_for_rows();
        self.bound().write_row(&mut request, row)?;
        self.keep(self.pieces_of(request, std::iter::once(group))?)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        let states = partials.as_binary::<i32>().iter().enumerate();
        self.add(states.map(|(row, state)| (groups.of(row), state.unwrap_or_default().into())))
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        let source = source.map_or(Some(&*self), |source| (source as &dyn Any).downcast_ref());
        let states = source.ok_or("the states are another aggregate's")?.groups[from].states.clone();
        self.add(states.into_iter().map(|state| (into, state)))
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let several: Vec<usize> = groups.iter().filter(|group| self.groups[*group].states.len() > 1).collect();
        let merged = self.merged(&several)?;
        let mut merged = merged.iter();
        let state = |group: usize| match &self.groups[group].states[..] {
            [_, _, ..] => merged.next().map_or(&[][..], |state| state),
            fewer => fewer.first().map_or(&[][..], |state| state),
        };
        Ok(Value::to_array(&groups.iter().map(state).map(Value::from).collect::<Vec<_>>(), &Type::ByteArray)?)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let reply = self.send_pieces("finish", groups.iter())?;
        let results = self.bound().list_in(&reply, groups.iter().len())?;
        Ok(self.bound().array(results, false).map_err(without_row)?)
    }

    fn size(&self) -> Result<usize> {
        Ok(self.groups.capacity() * size_of::<Pieces>() + self.bytes)
    }
}

//! One vector of states, whose slots are given out and taken back.
//!
//! DuckDB makes a state for each of 2,048 window frames at a time, by merging the nodes of a tree. If states grow with
//! their rows, those would be 2,048 copies of the frame. So a large state that is merged twice is set aside and shared,
//! and a frame is put together only when its result is wanted.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use udf_runtime::arrow::array::{ArrayRef, BooleanArray};
use udf_runtime::host::arrays::concat;
use udf_runtime::{Aggregate, GroupStates, Groups, Input};

use crate::Result;
use crate::vector::CHUNK_ROWS;

/// A smaller state is copied rather than shared.
const LEAST_SHARED_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    NeverMerged,
    MergedOnce,
    TooSmall,
    /// It has a [`Prefix`].
    Shared,
}

/// States to merge, in order, before the one in the slot.
#[derive(Clone, Default)]
struct Prefix {
    parts: Vec<Arc<Mutex<GroupStates>>>,
    /// Whether the one in the slot has had rows since the last part.
    has_rest: bool,
}

pub(super) struct Slots {
    states: GroupStates,
    /// One for each slot that has ever been given out. The states catch up before they are used.
    sharing: Vec<Sharing>,
    prefixes: HashMap<usize, Prefix>,
    free: Vec<usize>,
    pub(super) live: usize,
}

impl Slots {
    pub(super) fn new(aggregate: &Aggregate) -> Result<Self> {
        Ok(Self {
            states: aggregate.states(0)?,
            sharing: Vec::new(),
            prefixes: HashMap::new(),
            free: Vec::new(),
            live: 0,
        })
    }

    pub(super) fn take(&mut self) -> usize {
        self.live += 1;
        self.free.pop().unwrap_or_else(|| {
            self.sharing.push(Sharing::NeverMerged);
            self.sharing.len() - 1
        })
    }

    pub(super) fn give_back(&mut self, slot: usize) {
        self.live -= 1;
        if std::mem::replace(&mut self.sharing[slot], Sharing::NeverMerged) == Sharing::Shared {
            self.prefixes.remove(&slot);
        }
        if slot < self.states.groups() && self.states.reset(slot).is_ok() {
            self.free.push(slot);
        }
        // A window would at once use this many again.
        if self.live == 0
            && self.sharing.len() > 2 * CHUNK_ROWS
            && let Ok(none) = Self::new(self.states.aggregate())
        {
            *self = none;
        }
    }

    pub(super) fn update(
        &mut self,
        inputs: &[Input],
        rows: usize,
        slots: Groups<'_>,
        filter: Option<&BooleanArray>,
    ) -> Result<()> {
        if !self.prefixes.is_empty() {
            slots.iter().for_each(|slot| self.note_rows(slot));
        }
        self.states.resize(self.sharing.len())?;
        self.states.update(inputs, rows, slots, filter)
    }

    #[inline]
    fn note_rows(&mut self, slot: usize) {
        if self.sharing[slot] == Sharing::Shared {
            self.prefixes.entry(slot).or_default().has_rest = true;
        }
    }

    /// Merges the slot `from` of `source`, or of these, into the slot `into`. `is_new` says that it has had no rows.
    #[inline]
    pub(super) fn combine(
        &mut self,
        (into, is_new): (usize, bool),
        mut source: Option<&mut Slots>,
        from: usize,
    ) -> Result<()> {
        self.states.resize(self.sharing.len())?;
        if let Some(Prefix { parts, has_rest }) = source.as_deref_mut().unwrap_or(self).shared(from)? {
            if self.prefixes.get(&into).map_or(!is_new, |prefix| prefix.has_rest) {
                self.set_aside(into, self.copy_of(into)?)?;
            }
            self.sharing[into] = Sharing::Shared;
            self.prefixes.entry(into).or_default().parts.extend(parts);
            if !has_rest {
                return Ok(());
            }
        }
        self.note_rows(into);
        self.states.combine(into, source.map(|source| &source.states), from)
    }

    /// The prefix of a slot that is about to be merged into another.
    #[inline]
    fn shared(&mut self, slot: usize) -> Result<Option<Prefix>> {
        match self.sharing[slot] {
            Sharing::NeverMerged => self.sharing[slot] = Sharing::MergedOnce,
            Sharing::MergedOnce => {
                self.sharing[slot] = Sharing::TooSmall;
                let copy = self.copy_of(slot)?;
                if copy.size()? >= LEAST_SHARED_BYTES {
                    self.set_aside(slot, copy)?;
                }
            }
            Sharing::TooSmall | Sharing::Shared => {}
        }
        Ok(if self.sharing[slot] == Sharing::Shared { self.prefixes.get(&slot).cloned() } else { None })
    }

    fn copy_of(&self, slot: usize) -> Result<GroupStates> {
        let mut copy = self.states.aggregate().states(1)?;
        copy.combine(0, Some(&self.states), slot)?;
        Ok(copy)
    }

    /// Makes `copy`, of the state in the slot, the last part of its prefix.
    fn set_aside(&mut self, slot: usize, copy: GroupStates) -> Result<()> {
        self.states.reset(slot)?;
        self.sharing[slot] = Sharing::Shared;
        let prefix = self.prefixes.entry(slot).or_default();
        prefix.parts.push(Arc::new(Mutex::new(copy)));
        prefix.has_rest = false;
        Ok(())
    }

    pub(super) fn finish(&self, slots: &[usize]) -> Result<ArrayRef> {
        if self.prefixes.is_empty() {
            return self.states.finish(Groups::Each(slots));
        }
        let is_whole = |slot: &usize| self.sharing[*slot] != Sharing::Shared;
        let results = |run: &[usize]| {
            let Some(prefix) = self.prefixes.get(&run[0]) else { return self.states.finish(Groups::Each(run)) };
            let mut whole = self.states.aggregate().states(1)?;
            for part in &prefix.parts {
                whole.combine(0, Some(&part.lock().unwrap_or_else(PoisonError::into_inner)), 0)?;
            }
            whole.combine(0, Some(&self.states), run[0])?;
            whole.finish(Groups::One(0))
        };
        let results = slots.chunk_by(|a, b| is_whole(a) && is_whole(b)).map(results).collect::<Result<Vec<_>>>()?;
        concat(&results)
    }
}

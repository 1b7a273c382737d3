//! States that cannot be placed. The runtime keeps them in vectors, so each of DuckDB's states is only a place in one.
//!
//! Each thread fills a vector of its own, and locks it once for a chunk. A state gets its place at its first row, so
//! making one cannot fail.

use std::ptr::{self, null};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use udf_runtime::arrow::array::{Array, ArrayRef, BooleanArray};
use udf_runtime::host::arrays::interleave;
use udf_runtime::{Aggregate, Error, Groups, Input};

use super::State;
use super::slots::Slots;
use crate::Result;

/// What DuckDB stores for one group.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// Null until the group has a row.
    arena: *const Arena,
    slot: usize,
}

impl State {
    pub(crate) unsafe fn clear(self) {
        // SAFETY: DuckDB reserved the size of a place.
        unsafe { self.set(Place { arena: null(), slot: 0 }) }
    }

    unsafe fn set(self, place: Place) {
        // SAFETY: DuckDB gives a state that is being changed to one thread.
        unsafe { self.0.cast::<Place>().write_unaligned(place) }
    }

    unsafe fn get(self) -> Place {
        // SAFETY: the state was initialised.
        unsafe { self.0.cast::<Place>().read_unaligned() }
    }
}

/// Threads past this many share vectors.
const ARENAS: usize = 256;

/// The states of one bound call.
pub(crate) struct Pool {
    pub(crate) aggregate: Aggregate,
    arenas: [OnceLock<Box<Arena>>; ARENAS],
}

struct Arena {
    pool: Weak<Pool>,
    contents: Mutex<Contents>,
}

struct Contents {
    slots: Slots,
    /// Keeps the arena alive while any place points to it.
    pin: Option<Arc<Pool>>,
}

impl Arena {
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pool(&self) -> Result<Arc<Pool>> {
        self.pool.upgrade().ok_or_else(|| Error::execution("an aggregate's state outlived its query"))
    }

    unsafe fn admit(&self, contents: &mut Contents, state: State) -> usize {
        if contents.slots.live == 0 {
            contents.pin = self.pool.upgrade();
        }
        let slot = contents.slots.take();
        // SAFETY: DuckDB gave this thread the state to change.
        unsafe { state.set(Place { arena: self, slot }) };
        slot
    }

    /// The v1 interface shows constants only as columns, so one group may meet two values of a "constant".
    fn check_constants(&self, other: &Pool) -> Result<()> {
        if ptr::eq(self.pool.as_ptr(), other) {
            return Ok(());
        }
        let pool = self.pool()?;
        let (ours, theirs) = (pool.aggregate.resolved().contract(), other.aggregate.resolved().contract());
        let differs = |position: &usize| ours.constant(*position) != theirs.constant(*position);
        let position = (ours.row_arguments().len()..ours.arguments().len()).find(differs);
        position.map_or(Ok(()), |position| Err(not_constant(&other.aggregate, position)))
    }
}

pub(crate) fn not_constant(aggregate: &Aggregate, position: usize) -> Error {
    Error::execution(format!("argument {} must be a constant", position + 1))
        .of_function(aggregate.resolved().function())
}

impl Pool {
    pub(crate) fn new(aggregate: Aggregate) -> Arc<Self> {
        Arc::new(Self { aggregate, arenas: [const { OnceLock::new() }; ARENAS] })
    }

    /// Lets go of the states that DuckDB never destroyed. None may be used afterwards.
    pub(super) unsafe fn abandon(&self) {
        self.arenas.iter().filter_map(OnceLock::get).for_each(|arena| arena.lock().pin = None);
    }

    fn local(self: &Arc<Self>) -> Result<&Arena> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static THREAD: usize = THREADS.fetch_add(1, Ordering::Relaxed));
        let cell = &self.arenas[THREAD.with(|thread| thread % ARENAS)];
        if let Some(arena) = cell.get() {
            return Ok(arena);
        }
        let contents = Mutex::new(Contents { slots: Slots::new(&self.aggregate)?, pin: None });
        Ok(cell.get_or_init(|| Box::new(Arena { pool: Arc::downgrade(self), contents })))
    }

    /// Adds each row to its state.
    pub(crate) unsafe fn update(self: &Arc<Self>, states: &[State], inputs: &[Input]) -> Result<()> {
        let (rows, is_one) = (states.len(), State::are_one(states));
        let states = if is_one { &states[..1] } else { states };
        // SAFETY: the states are live, and so the arenas that they point to.
        unsafe {
            // A task may move between threads. New states join its old ones, so that a chunk seldom spans arenas.
            let known = states.iter().find_map(|state| state.get().arena.as_ref());
            let mut arenas = vec![ptr::from_ref(known.map_or_else(|| self.local(), Ok)?)];
            let mut done = 0;
            while let Some(arena) = arenas.get(done).map(|arena| &**arena) {
                arena.check_constants(self)?;
                let mut contents = arena.lock();
                let slot = |state: &State| match state.get() {
                    place if ptr::eq(place.arena, arena) => place.slot,
                    place if place.arena.is_null() => arena.admit(&mut contents, *state),
                    place => {
                        if !arenas.contains(&place.arena) {
                            arenas.push(place.arena);
                        }
                        0
                    }
                };
                let groups: Vec<usize> = states.iter().map(slot).collect();
                let is_here = |state: &State| ptr::eq(state.get().arena, arena);
                let filter = (arenas.len() > 1).then(|| BooleanArray::from(Vec::from_iter(states.iter().map(is_here))));
                let groups = if is_one { Groups::One(groups[0]) } else { Groups::Each(&groups) };
                contents.slots.update(inputs, rows, groups, filter.as_ref())?;
                done += 1;
            }
        }
        Ok(())
    }
}

/// Merges each source into its target, and leaves the source's value intact.
pub(crate) unsafe fn combine(sources: &[State], targets: &[State]) -> Result<()> {
    // SAFETY: the states are live, and so the arenas that they point to.
    unsafe {
        let pairs = sources.iter().zip(targets).map(|(source, target)| (source.get(), *target));
        let mut pairs = pairs.filter(|(source, _)| !source.arena.is_null()).peekable();
        while let Some((source, target)) = pairs.peek() {
            let from = &*source.arena;
            let pool = from.pool()?;
            let into = target.get().arena.as_ref().map_or_else(|| pool.local(), Ok)?;
            into.check_constants(&pool)?;
            // Two locks are always taken in the order of their addresses.
            let earlier = (ptr::from_ref(from) < ptr::from_ref(into)).then(|| from.lock());
            let mut contents = into.lock();
            let mut other = earlier.or_else(|| (!ptr::eq(from, into)).then(|| from.lock()));
            let is_between = |(source, target): &(Place, State)| {
                ptr::eq(source.arena, from) && target.get().arena.as_ref().is_none_or(|arena| ptr::eq(arena, into))
            };
            while let Some((source, target)) = pairs.next_if(is_between) {
                let is_new = target.get().arena.is_null();
                let slot = if is_new { into.admit(&mut contents, target) } else { target.get().slot };
                contents.slots.combine((slot, is_new), other.as_mut().map(|other| &mut other.slots), source.slot)?;
            }
        }
    }
    Ok(())
}

/// The result of each state, of which there must be one at least. `empty` gives the result of one with no rows.
pub(crate) unsafe fn finish(states: &[State], empty: impl Fn() -> Result<ArrayRef>) -> Result<ArrayRef> {
    let mut parts: Vec<(*const Arena, Vec<usize>)> = Vec::new();
    let mut picks = Vec::with_capacity(states.len());
    for state in states {
        // SAFETY: the states are live.
        let Place { arena, slot } = unsafe { state.get() };
        let part = parts.iter().position(|(known, _)| *known == arena).unwrap_or_else(|| {
            parts.push((arena, Vec::new()));
            parts.len() - 1
        });
        picks.push((part, if arena.is_null() { 0 } else { parts[part].1.len() }));
        parts[part].1.push(slot);
    }
    // SAFETY: a live state keeps its arena alive.
    let result = |(arena, slots): &(*const Arena, Vec<usize>)| match unsafe { arena.as_ref() } {
        Some(arena) => arena.lock().slots.finish(slots),
        None => empty(),
    };
    match parts.iter().map(result).collect::<Result<Vec<_>>>()?.as_slice() {
        [only] if only.len() == states.len() => Ok(only.clone()),
        results => interleave(results, &picks),
    }
}

/// Frees the states' places. DuckDB takes no error from here.
pub(crate) unsafe fn destroy(states: &[State]) {
    let mut states = states.iter().peekable();
    // SAFETY: the states are live until they are cleared, and the pin is dropped after the last use of its arena.
    unsafe {
        while let Some(first) = states.peek() {
            let Some(arena) = first.get().arena.as_ref() else {
                states.next();
                continue;
            };
            let mut contents = arena.lock();
            while let Some(state) = states.next_if(|state| ptr::eq(state.get().arena, arena)) {
                let slot = state.get().slot;
                state.clear();
                contents.slots.give_back(slot);
            }
            let pin = (contents.slots.live == 0).then(|| contents.pin.take());
            drop(contents);
            drop(pin);
        }
    }
}

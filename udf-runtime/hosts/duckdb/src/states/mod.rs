//! The states of an aggregate. Every method needs states of this call that DuckDB has initialised and not destroyed.

pub(crate) mod pool;
mod slots;

use std::ffi::c_void;
use std::sync::Arc;

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::host::Placed;
use udf_runtime::{Aggregate, Groups, Input};

use self::pool::{Place, Pool};
use crate::Result;

/// The address of what DuckDB stores for one group.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct State(pub(crate) *mut c_void);

impl State {
    /// `states` must be DuckDB's array of `count` states, and the result must not outlive the callback.
    pub(crate) unsafe fn all<'a, T>(states: *mut *mut T, count: u64) -> &'a [State] {
        // SAFETY: the array has that many pointers, and a `State` is a pointer.
        if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(states.cast(), count as usize) } }
    }

    fn addresses(states: &[State]) -> &[usize] {
        // SAFETY: a `State` is a pointer, and DuckDB's memory counts as exposed.
        unsafe { std::slice::from_raw_parts(states.as_ptr().cast(), states.len()) }
    }

    /// Whether there are some, and all the same, as they are with no GROUP BY.
    fn are_one(states: &[State]) -> bool {
        let Some(first) = states.first() else { return false };
        let differences =
            |states: &[State]| states.iter().fold(0, |bits, state| bits | (state.0.addr() ^ first.0.addr()));
        states.chunks(64).all(|some| differences(some) == 0)
    }
}

/// Where the states of one call lie. It must outlive them.
pub(crate) enum Storage {
    /// In DuckDB's own rows.
    Placed(Placed),
    /// In the runtime's vectors.
    Pooled(Arc<Pool>),
}

impl Storage {
    pub(crate) fn new(aggregate: &Aggregate) -> Self {
        Placed::new(aggregate).map_or_else(|| Self::Pooled(Pool::new(aggregate.clone())), Self::Placed)
    }

    /// What DuckDB must reserve for each group.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Placed(placed) => placed.bytes(),
            Self::Pooled(_) => size_of::<Place>(),
        }
    }

    /// These need only be room for states.
    pub(crate) unsafe fn initialize(&self, states: &[State]) {
        // SAFETY: DuckDB reserved `bytes` at each address.
        unsafe {
            match self {
                Self::Placed(placed) => placed.initialize(State::addresses(states)),
                Self::Pooled(_) => states.iter().for_each(|state| state.clear()),
            }
        }
    }

    /// Adds each row to its state.
    pub(crate) unsafe fn update(&self, states: &[State], inputs: &[Input]) -> Result<()> {
        // SAFETY: DuckDB gives a state that is being changed to one thread.
        unsafe {
            match self {
                Self::Placed(placed) => {
                    let all = State::addresses(states);
                    let groups = if State::are_one(states) { Groups::One(all[0]) } else { Groups::Each(all) };
                    placed.update(inputs, states.len(), groups)
                }
                Self::Pooled(pool) => pool.update(states, inputs),
            }
        }
    }

    /// Merges each source into its target, and leaves the source's value intact.
    pub(crate) unsafe fn combine(&self, sources: &[State], targets: &[State]) -> Result<()> {
        // SAFETY: DuckDB gives a target to one thread, and changes no source meanwhile.
        unsafe {
            match self {
                Self::Placed(placed) => placed.combine(State::addresses(sources), State::addresses(targets)),
                Self::Pooled(_) => pool::combine(sources, targets),
            }
        }
    }

    /// The result of each state, of which there must be one at least.
    pub(crate) unsafe fn finish(&self, states: &[State]) -> Result<ArrayRef> {
        // SAFETY: DuckDB changes no state while it asks for its result.
        unsafe {
            match self {
                Self::Placed(placed) => placed.finish(State::addresses(states)),
                Self::Pooled(pool) => pool::finish(states, || pool.aggregate.states(1)?.finish(Groups::One(0))),
            }
        }
    }

    pub(crate) unsafe fn destroy(&self, states: &[State]) {
        if let Self::Pooled(_) = self {
            // SAFETY: DuckDB uses the states no more.
            unsafe { pool::destroy(states) }
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Self::Pooled(pool) = self {
            // SAFETY: states are reached only through this storage, so none is used afterwards.
            unsafe { pool.abandon() }
        }
    }
}

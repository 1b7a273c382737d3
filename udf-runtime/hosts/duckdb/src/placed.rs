//! Small, plain states, which lie in DuckDB's own rows. Every function needs states that it has initialised.

use std::mem::MaybeUninit;

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::{Aggregate, GroupStates, Groups, Input};

use crate::Result;
use crate::states::State;

pub(crate) struct Placed {
    aggregate: Aggregate,
    /// Made ahead, since initialising a state may not fail.
    start: Vec<MaybeUninit<u64>>,
}

/// The runtime takes a state's address as its group's number.
fn addresses(states: &[State]) -> &[usize] {
    // SAFETY: a `State` is a pointer, and DuckDB's memory counts as exposed.
    unsafe { std::slice::from_raw_parts(states.as_ptr().cast(), states.len()) }
}

impl Placed {
    pub(crate) fn new(aggregate: &Aggregate) -> Option<Self> {
        if aggregate.resolved().overload().is_volatile() {
            return None;
        }
        // SAFETY: the only address is that of room for a state.
        let (bytes, mut states) = unsafe { aggregate.placed() }?;
        let mut start = vec![MaybeUninit::uninit(); bytes.div_ceil(8).max(1)];
        states.reset(start.as_mut_ptr().expose_provenance()).ok()?;
        Some(Self { aggregate: aggregate.clone(), start })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.start[..])
    }

    /// The result must be given only the addresses of live states of this call.
    unsafe fn states(&self) -> GroupStates {
        // SAFETY: as the caller promises.
        unsafe { self.aggregate.placed() }.expect("its states were placed before").1
    }

    pub(crate) unsafe fn initialize(&self, states: &[State]) {
        for state in states {
            // SAFETY: DuckDB reserved that many bytes.
            unsafe { state.0.copy_from_nonoverlapping(self.start.as_ptr().cast(), self.bytes()) };
        }
    }

    pub(crate) unsafe fn update(&self, states: &[State], inputs: &[Input]) -> Result<()> {
        let all = addresses(states);
        let groups = if State::are_one(states) { Groups::One(all[0]) } else { Groups::Each(all) };
        // SAFETY: DuckDB gives a state that is being changed to one thread.
        unsafe { self.states() }.update(inputs, states.len(), groups, None)
    }

    pub(crate) unsafe fn combine(&self, sources: &[State], targets: &[State]) -> Result<()> {
        // SAFETY: as for `update`.
        let mut states = unsafe { self.states() };
        addresses(sources)
            .iter()
            .zip(addresses(targets))
            .try_for_each(|(from, into)| states.combine(*into, None, *from))
    }

    pub(crate) unsafe fn finish(&self, states: &[State]) -> Result<ArrayRef> {
        // SAFETY: the states are live.
        unsafe { self.states() }.finish(Groups::Each(addresses(states)))
    }
}

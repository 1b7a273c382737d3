//! Small, plain states that lie in an engine's own rows, where it counts, copies and spills them as its own.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use arrow_array::ArrayRef;

use udf_schema::{Schema, Type};

use crate::bound::{Aggregate, GroupStates, update_cells};
use crate::contract::{Groups, Input};
use crate::error::Error;
use crate::value::{Cell, Value};

/// An aggregate whose states the engine keeps. A state may be copied, and needs no destructor.
///
/// Every method takes the exposed addresses of states: each of [`bytes`](Self::bytes) bytes, aligned for a word.
#[derive(Debug)]
pub struct Placed {
    aggregate: Aggregate,
    /// Made ahead, since an engine takes no error when it starts a state.
    start: Vec<MaybeUninit<u64>>,
    /// Handles that no thread is using. They hold no state of their own.
    idle: Mutex<Vec<GroupStates>>,
}

impl Placed {
    /// `None` unless the aggregate's state is small, owns nothing and always starts the same.
    pub fn new(aggregate: &Aggregate) -> Option<Self> {
        if aggregate.resolved().overload().is_volatile() {
            return None;
        }
        // SAFETY: the only address that they are given here is that of room for a state.
        let (bytes, mut states) = unsafe { aggregate.placed() }?;
        let mut start = vec![MaybeUninit::uninit(); bytes.div_ceil(8).max(1)];
        states.reset(start.as_mut_ptr().expose_provenance()).ok()?;
        Some(Self { aggregate: aggregate.clone(), start, idle: Mutex::new(vec![states]) })
    }

    /// The size of a state, in whole words.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.start[..])
    }

    /// Puts each state at its start.
    ///
    /// # Safety
    /// There is room for a state at each address, which no other thread is using.
    pub unsafe fn initialize(&self, states: &[usize]) {
        for state in states.iter().map(|address| std::ptr::with_exposed_provenance_mut::<u8>(*address)) {
            // SAFETY: there is room for that many bytes.
            unsafe { state.copy_from_nonoverlapping(self.start.as_ptr().cast(), self.bytes()) };
        }
    }

    /// Adds each of `rows` rows to its state: [`Groups::One`] or [`Groups::Each`] of addresses.
    ///
    /// # Safety
    /// They are states of this call, which no other thread is using.
    pub unsafe fn update(&self, inputs: &[Input], rows: usize, states: Groups<'_>) -> Result<(), Error> {
        self.with_handle(|handle| handle.update(inputs, rows, states, None))
    }

    /// Merges each source into its target, and leaves it intact.
    ///
    /// # Safety
    /// They are states of this call. No other thread is using a target or changing a source.
    pub unsafe fn combine(&self, sources: &[usize], targets: &[usize]) -> Result<(), Error> {
        self.with_handle(|handle| {
            sources.iter().zip(targets).try_for_each(|(from, into)| handle.combine(*into, None, *from))
        })
    }

    /// The result of each state.
    ///
    /// # Safety
    /// They are states of this call, which no other thread is changing.
    pub unsafe fn finish(&self, states: &[usize]) -> Result<ArrayRef, Error> {
        self.with_handle(|handle| handle.finish(Groups::Each(states)))
    }

    fn with_handle<T>(&self, work: impl FnOnce(&mut GroupStates) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        // SAFETY: only the methods above use a handle, on addresses that their callers vouch for.
        let mut handle = kept.unwrap_or_else(|| unsafe { self.aggregate.placed() }.expect("it was placed before").1);
        let outcome = work(&mut handle);
        idle().push(handle);
        outcome
    }
}

/// Two placed states on one thread, for an engine that keeps each group's words itself and may send them to another
/// process of the same library. It copies a group's words in before each step, and out after it.
#[derive(Debug)]
pub struct Portable {
    handle: GroupStates,
    /// The state that steps work on, and then the one that is merged into it.
    words: Box<[UnsafeCell<MaybeUninit<u64>>]>,
}

impl Portable {
    /// Both states are at their start. `None` unless they can be [`Placed`] and hold no address, as a time zone is.
    pub fn new(aggregate: &Aggregate) -> Option<Self> {
        fn has_zone(schema: &Schema) -> bool {
            schema.fields().iter().any(|field| match &field.ty {
                Type::Tuple(inside) => has_zone(inside),
                other => matches!(other, Type::DateTime(_)),
            })
        }
        let Placed { start, idle, .. } = Placed::new(aggregate).filter(|_| !has_zone(aggregate.partial()))?;
        let words = start.repeat(2).into_iter().map(UnsafeCell::new).collect();
        Some(Self { handle: idle.into_inner().ok()?.pop()?, words })
    }

    /// The words of both states. Only the words of a state of this same call may be written there, between steps.
    pub fn words(&self) -> *mut [u64] {
        std::ptr::slice_from_raw_parts_mut(self.words.as_ptr().cast_mut().cast(), self.words.len())
    }

    #[inline(always)]
    fn first(&self) -> usize {
        self.words.as_ptr().expose_provenance()
    }

    /// As [`update_cells`], on the first state.
    #[inline(always)]
    pub fn update_cells(&mut self, cells: &[Cell<&[u8]>]) -> Result<bool, Error> {
        let first = self.first();
        update_cells(&mut self.handle, cells, first)
    }

    /// Adds a row to the first state.
    pub fn update_row(&mut self, values: &[Value<'_>]) -> Result<(), Error> {
        self.handle.update_row(values, self.first())
    }

    /// Merges the second state into the first.
    pub fn merge(&mut self) -> Result<(), Error> {
        self.handle.combine(self.first(), None, self.first() + size_of_val(&*self.words) / 2)
    }

    /// The handle, for an engine that can have a state changed where it lies.
    ///
    /// # Safety
    /// Every group number that it is given is the exposed address of the words of a state of this call, which no other
    /// thread is using.
    #[inline(always)]
    pub unsafe fn in_place(&mut self) -> &mut GroupStates {
        &mut self.handle
    }

    /// The result of the first state.
    pub fn finish(&self) -> Result<Value<'static>, Error> {
        self.handle.finish_row(self.first())
    }
}

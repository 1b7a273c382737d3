//! A group's state, in the memory that PostgreSQL keeps for the group.
//!
//! A small, plain state lies there whole, so PostgreSQL counts it against `work_mem`. Any other is on Rust's heap.

use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;

use udf_runtime::host::dynamic::Cell;
use udf_runtime::host::{GroupState, Instance, Portable, StateForm, add_cells, update_cells};
use udf_runtime::{Aggregate, Call, Error, GroupStates, Value, Window};

use crate::binding::Binding;
use crate::protocol::{CallInfo, Destructor};
use crate::server;
use crate::site::FromCall;
use crate::values::Shape;

const LENGTH: usize = size_of::<u64>();

pub(super) struct Folder {
    pub(super) aggregate: Aggregate,
    /// What a saved state starts with: the instance's bytes, after their length.
    prefix: Vec<u8>,
    placed: Option<UnsafeCell<Portable>>,
    /// The bytes of a placed state at its start.
    start: Option<Box<[u8]>>,
    form: Result<StateForm, Error>,
}

impl FromCall for Folder {
    fn new(call: &Call, instance: &Instance, _: Option<&Shape>) -> Result<Self, Error> {
        let (aggregate, instance) = (call.aggregate()?, instance.to_bytes()?);
        let prefix = [&(instance.len() as u64).to_le_bytes()[..], &instance].concat();
        let (placed, form) = (Portable::new(&aggregate), StateForm::new(&aggregate, &prefix));
        // SAFETY: the first half of the words is a state, which no step has touched.
        let first =
            |words: *mut [u64]| unsafe { server::slice(words.cast(), words.len() / 2 * size_of::<u64>()) }.into();
        let start = placed.as_ref().map(|placed| first(placed.words()));
        Ok(Self { aggregate, prefix, placed: placed.map(UnsafeCell::new), start, form })
    }
}

/// The bytes of the instance that a saved state is of.
pub(super) fn instance_in(saved: &[u8]) -> Option<&[u8]> {
    let (length, rest) = saved.split_first_chunk::<LENGTH>()?;
    rest.get(..u64::from_le_bytes(*length) as usize)
}

/// The words of a placed state follow it. All zeros, as it is allocated, it owns nothing.
#[repr(C)]
pub(super) struct State {
    binding: Option<Rc<Binding<Folder>>>,
    boxed: Option<Box<Boxed>>,
}

enum Boxed {
    Group(GroupState),
    Frame(Window),
}

impl Boxed {
    #[inline(never)]
    fn add_cells(&mut self, cells: &[Cell<&[u8]>]) -> Result<bool, Error> {
        match self {
            Self::Group(group) => group.update_cells(cells),
            Self::Frame(frame) => add_cells(frame, cells),
        }
    }
}

/// How a state begins.
pub(super) enum Start<'a> {
    Group,
    /// For a frame that rows also leave.
    Frame,
    Saved(&'a [u8]),
}

unsafe extern "C" fn drop_state(state: *mut c_void) {
    // SAFETY: PostgreSQL calls this once, before it frees the state. No query is left to fail if that panics.
    _ = std::panic::catch_unwind(AssertUnwindSafe(|| unsafe { state.cast::<State>().drop_in_place() }));
}

/// A state, by its address, which also reaches the words after it.
#[derive(Clone, Copy)]
pub(super) struct Kept(*mut State);

impl Kept {
    /// # Safety
    /// It is null or the [`address`](Self::address) of a state that is still kept, and this is its only use for now.
    #[inline(always)]
    pub(super) unsafe fn at(state: *mut c_void) -> Option<Self> {
        (!state.is_null()).then_some(Self(state.cast()))
    }

    /// A destructor for each group would double the size of a placed state, so there is none if the binding `lasts`.
    ///
    /// # Safety
    /// The call is in progress. If the binding lasts, it does so until the query ends.
    pub(super) unsafe fn new(
        binding: &Rc<Binding<Folder>>,
        lasts: bool,
        start: Start<'_>,
        call: CallInfo,
    ) -> Result<Self, Error> {
        let folder = &binding.bound;
        let form = || folder.form.as_ref().map_err(Error::clone);
        let (boxed, words) = match (start, folder.start.as_deref()) {
            (Start::Frame, _) => (Some(Boxed::Frame(folder.aggregate.window()?)), &[][..]),
            (Start::Group, Some(words)) => (None, words),
            (Start::Saved(saved), Some(_)) => (None, folder.words_in(saved)?),
            (Start::Group, None) => (Some(Boxed::Group(form()?.start(&[])?)), &[][..]),
            (Start::Saved(mut saved), None) => {
                (Some(Boxed::Group(form()?.start(&[form()?.read(&mut saved)?])?)), &[][..])
            }
        };
        let owns = boxed.is_some() || !lasts;
        // SAFETY: there is room for the state and its words. One that is never dropped takes no share of the binding.
        unsafe {
            let bytes = size_of::<State>() + words.len();
            let state: *mut State = std::ptr::with_exposed_provenance_mut(server::allocate_state(
                call,
                bytes,
                owns.then_some(drop_state as Destructor),
            )?);
            let binding = if owns { binding.clone() } else { std::ptr::read(binding) };
            state.write(State { binding: Some(binding), boxed: boxed.map(Box::new) });
            state.add(1).cast::<u8>().copy_from_nonoverlapping(words.as_ptr(), words.len());
            Ok(Self(state))
        }
    }

    #[inline(always)]
    pub(super) fn address(self) -> usize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    pub(super) fn binding(&self) -> &Binding<Folder> {
        // SAFETY: `new` filled it in.
        unsafe { (*self.0).binding.as_deref().unwrap_unchecked() }
    }

    #[inline(always)]
    fn with<T>(self, placed: impl FnOnce(&mut GroupStates, usize) -> T, boxed: impl FnOnce(&mut Boxed) -> T) -> T {
        // SAFETY: one thread runs one step at a time. A state with no box was placed by its binding, after its header.
        unsafe {
            match (*self.0).boxed.as_deref_mut() {
                Some(state) => boxed(state),
                None => {
                    let portable = self.binding().bound.placed.as_ref().unwrap_unchecked();
                    placed((*portable.get()).in_place(), self.0.add(1).expose_provenance())
                }
            }
        }
    }

    /// Whether it took the row.
    #[inline(always)]
    pub(super) fn add_cells(self, cells: &[Cell<&[u8]>]) -> Result<bool, Error> {
        self.with(
            #[inline(always)]
            |handle, words| update_cells(handle, cells, words),
            |boxed| boxed.add_cells(cells),
        )
    }

    pub(super) fn add(self, values: &[Value<'_>]) -> Result<(), Error> {
        self.with(
            |handle, words| handle.update_row(values, words),
            |boxed| match boxed {
                Boxed::Group(group) => group.update_row(values),
                Boxed::Frame(frame) => frame.add_row(values),
            },
        )
    }

    pub(super) fn remove(self, values: &[Value<'_>]) -> Result<(), Error> {
        self.with(
            |_, _| Err(wrong_step()),
            |boxed| if let Boxed::Frame(frame) = boxed { frame.remove_row(values) } else { Err(wrong_step()) },
        )
    }

    pub(super) fn merge(self, saved: &[u8]) -> Result<(), Error> {
        let folder = &self.binding().bound;
        self.with(
            |handle, words| {
                // A `bytea` is not aligned for a word.
                let chunks = folder.words_in(saved)?.as_chunks().0;
                let aligned: Vec<u64> = chunks.iter().map(|word| u64::from_ne_bytes(*word)).collect();
                handle.combine(words, None, aligned.as_ptr().expose_provenance())
            },
            |boxed| match (boxed, &folder.form) {
                (Boxed::Group(group), Ok(form)) => group.merge(form.read(&mut { saved })?),
                _ => Err(wrong_step()),
            },
        )
    }

    /// For another process of the same query.
    pub(super) fn save(self) -> Result<Vec<u8>, Error> {
        let folder = &self.binding().bound;
        self.with(
            |_, words| {
                let length = folder.start.as_deref().map_or(0, <[u8]>::len);
                // SAFETY: a placed state has that many bytes.
                let words = unsafe { server::slice(std::ptr::with_exposed_provenance(words), length) };
                Ok([&folder.prefix, words].concat())
            },
            |boxed| {
                let (Boxed::Group(group), mut bytes) = (boxed, Vec::new()) else { return Err(wrong_step()) };
                group.save(&mut bytes, &|_| Ok(())).map(|()| bytes)
            },
        )
    }

    pub(super) fn finish(self) -> Result<Value<'static>, Error> {
        self.with(
            |handle, words| handle.finish_row(words),
            |boxed| match boxed {
                Boxed::Group(group) => group.finish(),
                Boxed::Frame(frame) => frame.value(),
            },
        )
    }
}

impl Folder {
    fn words_in<'a>(&self, saved: &'a [u8]) -> Result<&'a [u8], Error> {
        let words = saved
            .strip_prefix(&self.prefix[..])
            .filter(|words| Some(words.len()) == self.start.as_deref().map(<[u8]>::len));
        words.ok_or_else(|| super::other_constants(self.aggregate.resolved().function()))
    }
}

#[cold]
fn wrong_step() -> Error {
    Error::execution("an aggregate was declared with steps that do not belong together")
}

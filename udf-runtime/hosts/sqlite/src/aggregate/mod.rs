//! Aggregates, which are also window functions.

mod frame;
mod group;
mod journal;
mod plan;

use std::cell::RefCell;
use std::ffi::c_int;
use std::rc::Rc;

use rusqlite::ffi;
use udf_runtime::host::drop_box;
use udf_runtime::host::dynamic::Cell;
use udf_runtime::{Aggregate, Call, Error};

use crate::callback::{ANY_COUNT, Arguments, Context, attempt, for_count, with_cells};
use crate::load::Registration;
use crate::runs::Runs;
use crate::values::{Binding, Resolver, write};
use group::Group;

/// What all the groups of one registration share.
struct Shared {
    resolver: RefCell<Resolver<Aggregate>>,
    /// In place of `resolver`, for a volatile function.
    runs: Runs<RefCell<Resolver<Aggregate>>>,
    registration: Registration,
}

impl Shared {
    fn new_resolver(registration: &Registration) -> RefCell<Resolver<Aggregate>> {
        RefCell::new(Resolver::new(&registration.function, Call::aggregate))
    }

    /// SQLite does not say which statement wants a result, so a volatile function is bound afresh.
    fn bind_for_no_rows(&self, count: usize) -> Result<Rc<Binding<Aggregate>>, Error> {
        let fresh = self.registration.function.is_volatile().then(|| Self::new_resolver(&self.registration));
        fresh.as_ref().unwrap_or(&self.resolver).borrow_mut().resolve(&vec![Cell::Null; count])
    }
}

/// The callback in progress that adds a row. Only `step` makes one, and nothing keeps it.
#[derive(Clone, Copy)]
struct Step(Context);

impl Step {
    fn registration(&self) -> &Registration {
        // SAFETY: the context is live until `step` returns.
        &unsafe { shared(self.0) }.registration
    }

    fn bind(self, cells: &[Cell<&[u8]>]) -> Result<Rc<Binding<Aggregate>>, Error> {
        // SAFETY: the context is live until `step` returns.
        let Shared { resolver, runs, registration } = unsafe { shared(self.0) };
        // SAFETY: it is the context of a row.
        let current = || unsafe { runs.current(self.0, || Shared::new_resolver(registration)) };
        registration.function.is_volatile().then(current).as_deref().unwrap_or(resolver).borrow_mut().resolve(cells)
    }
}

/// # Safety
/// The connection is open.
pub(crate) unsafe fn register(registration: Registration) -> c_int {
    let resolver = Shared::new_resolver(&registration);
    let shared = Box::new(Shared { resolver, runs: Runs::new(), registration: registration.clone() });
    // SAFETY: the callbacks take the state as what it is. SQLite destroys it, even if this fails.
    unsafe {
        ffi::sqlite3_create_window_function(
            registration.loaded.connection(),
            registration.name.as_ptr(),
            registration.count_or_any(),
            registration.flags(),
            Box::into_raw(shared).cast(),
            Some(for_count!(step, registration.count)),
            Some(last),
            Some(value),
            Some(inverse),
            Some(drop_box::<Shared>),
        )
    }
}

/// What SQLite keeps for each group. It starts as zeros, which are `None`.
type Slot = Option<Box<Group>>;

#[inline(always)]
unsafe fn slot<'a>(context: Context) -> Result<&'a mut Slot, Error> {
    // SAFETY: the memory is this group's alone, and is aligned for a pointer.
    let slot = unsafe { ffi::sqlite3_aggregate_context(context, size_of::<Slot>() as c_int).cast::<Slot>().as_mut() };
    slot.ok_or_else(|| Error::execution("SQLite is out of memory"))
}

#[inline(always)]
unsafe fn shared<'a>(context: Context) -> &'a Shared {
    // SAFETY: it was registered with the function, and outlives the statements that call it.
    unsafe { &*ffi::sqlite3_user_data(context).cast() }
}

/// Changes the group. After a failure it is never read, since the error would be replaced by that of reading it.
#[inline(always)]
unsafe fn change(context: Context, work: impl FnOnce(&mut Group) -> Result<(), Error>) {
    // SAFETY: the context is live.
    unsafe {
        let succeeded = attempt(
            context,
            #[inline(always)]
            || work(slot(context)?.get_or_insert_default()),
        );
        if !succeeded {
            abandon(context);
        }
    }
}

#[cold]
unsafe fn abandon(context: Context) {
    // SAFETY: the context is live.
    if let Ok(Some(group)) = unsafe { slot(context) } {
        **group = Group::Failed;
    }
}

unsafe extern "C" fn step<const COUNT: usize>(context: Context, count: c_int, arguments: Arguments) {
    // SAFETY: SQLite calls this for a function that was registered with `COUNT`.
    unsafe {
        change(
            context,
            #[inline(always)]
            |group| {
                with_cells::<COUNT, _>(
                    count,
                    arguments,
                    #[inline(always)]
                    |cells| group.add(cells, Step(context)),
                )
            },
        );
    }
}

unsafe extern "C" fn inverse(context: Context, count: c_int, arguments: Arguments) {
    // SAFETY: SQLite calls this with a row's arguments.
    unsafe { change(context, |group| with_cells::<ANY_COUNT, _>(count, arguments, |cells| group.remove(cells))) }
}

unsafe extern "C" fn value(context: Context) {
    // SAFETY: SQLite calls this with a live context.
    unsafe { change(context, |group| group.result(shared(context), |mut value, ty| write(context, &mut value, ty))) }
}

unsafe extern "C" fn last(context: Context) {
    // SAFETY: SQLite calls this once for each group, also when a statement stops early, and then frees the slot.
    unsafe {
        value(context);
        attempt(context, || slot(context).map(|slot| *slot = None));
    }
}

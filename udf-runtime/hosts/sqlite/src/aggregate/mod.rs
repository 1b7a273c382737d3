//! Aggregates, which are also window functions.

mod frame;
mod group;
mod journal;
mod plan;

use std::cell::RefCell;
use std::ffi::c_int;

use rusqlite::ffi;
use udf_runtime::{Aggregate, Call, Error};

use crate::callback::{ANY_COUNT, Arguments, Context, attempt, destroy, for_count, with_cells};
use crate::load::Registration;
use crate::resolve::Resolver;
use crate::values::write;
use group::Group;

/// What all the groups of one registration share.
struct Shared {
    resolver: RefCell<Resolver<Aggregate>>,
    registration: Registration,
}

/// # Safety
/// The connection is open.
pub(crate) unsafe fn register(registration: Registration) -> c_int {
    let resolver = RefCell::new(Resolver::new(&registration.function, Call::aggregate));
    let shared = Box::new(Shared { resolver, registration: registration.clone() });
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
            Some(destroy::<Shared>),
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
                    |cells| group.add(cells, || shared(context)),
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

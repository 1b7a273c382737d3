//! What a volatile function keeps for one run of a statement, and no longer.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::rc::{Rc, Weak};

use rusqlite::ffi;

use crate::callback::Context;

/// A `T` for each statement in progress. The statements own them, as auxiliary data, and drop them when they stop.
pub(crate) struct Runs<T>(RefCell<Vec<Weak<T>>>);

impl<T> Runs<T> {
    pub(crate) fn new() -> Self {
        Self(RefCell::default())
    }

    /// # Safety
    /// The context is that of a row's callback in progress. An aggregate's result has no statement in its context.
    #[inline(always)]
    pub(crate) unsafe fn current(&self, context: Context, start: impl FnOnce() -> T) -> Rc<T> {
        // Data under a negative number belongs to the whole run, as the cache of SQLite's JSON functions does.
        let slot = (std::ptr::from_ref(self).addr() / align_of::<Self>()) as c_int | c_int::MIN;
        // SAFETY: the context has a statement.
        let kept = unsafe { ffi::sqlite3_get_auxdata(context, slot) };
        // Another extension may use the same number, so the pointer is only compared.
        let known = self.0.borrow().iter().find(|run| run.as_ptr() == kept.cast()).and_then(Weak::upgrade);
        // SAFETY: the context has a statement.
        known.unwrap_or_else(|| unsafe { self.begin(context, slot, start()) })
    }

    #[cold]
    unsafe fn begin(&self, context: Context, slot: c_int, run: T) -> Rc<T> {
        let (run, mut all) = (Rc::new(run), self.0.borrow_mut());
        all.retain(|earlier| earlier.strong_count() > 0);
        all.push(Rc::downgrade(&run));
        let owned = Rc::into_raw(run.clone()).cast_mut().cast();
        // SAFETY: the context has a statement, which hands the pointer to `release` once.
        unsafe { ffi::sqlite3_set_auxdata(context, slot, owned, Some(release::<T>)) };
        run
    }
}

unsafe extern "C" fn release<T>(run: *mut c_void) {
    // SAFETY: `begin` made it with `into_raw`, and the connection's lock keeps other threads from its counts.
    drop(unsafe { Rc::from_raw(run.cast::<T>()) });
}

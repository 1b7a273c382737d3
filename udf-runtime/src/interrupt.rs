//! Lets a function that waits, such as a script or a batch function, learn that its query was interrupted.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::OnceLock;

type Check = Option<NonNull<dyn Fn() -> bool>>;

thread_local!(static OF_THREAD: Cell<Check> = const { Cell::new(None) });
static OF_PROCESS: OnceLock<fn() -> bool> = OnceLock::new();

/// Runs `work`, during which [`is_requested`] on this thread calls `is_interrupted`.
pub fn watching<T>(is_interrupted: &dyn Fn() -> bool, work: impl FnOnce() -> T) -> T {
    struct Restore(Check);

    impl Drop for Restore {
        fn drop(&mut self) {
            OF_THREAD.set(self.0);
        }
    }

    // A check may itself ask, as a loaded library's does of its host, and is then answered by the watcher further out.
    let outer = OF_THREAD.get();
    let check = || {
        let _restore = Restore(OF_THREAD.replace(outer));
        is_interrupted()
    };
    // SAFETY: only the lifetime changes, and `Restore` takes the pointer away before the borrow ends.
    OF_THREAD.set(Some(unsafe { std::mem::transmute::<&dyn Fn() -> bool, NonNull<dyn Fn() -> bool>>(&check) }));
    let _restore = Restore(outer);
    work()
}

/// Has [`is_requested`] call `is_interrupted` on every thread, for a host that runs one query at a time.
///
/// Only the first call counts.
pub fn watch_process(is_interrupted: fn() -> bool) {
    _ = OF_PROCESS.set(is_interrupted);
}

/// Whether the host wants the query that this thread works on to stop.
pub fn is_requested() -> bool {
    // SAFETY: the pointer is set only while `watching`, further up this thread's stack, borrows its target.
    let on_thread = OF_THREAD.get().is_some_and(|check| unsafe { check.as_ref() }());
    on_thread || OF_PROCESS.get().is_some_and(|check| check())
}

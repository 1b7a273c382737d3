//! Lets Ctrl-C stop a function that waits. Polars handles the signal, but tells a plugin nothing of it.

#[cfg(unix)]
pub(crate) use unix::watching_signal;

#[cfg(not(unix))]
pub(crate) fn watching_signal<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Our handler stands before the one in place only while a call runs, since Python and notebooks set theirs again.
#[cfg(unix)]
mod unix {
    use std::ffi::{c_int, c_void};
    use std::ptr::{null, null_mut};
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicUsize};
    use std::sync::{Mutex, PoisonError};

    use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, SIGINT, sigaction, siginfo_t};
    use udf_runtime::host::interrupt::watching;

    static SIGNALS: AtomicUsize = AtomicUsize::new(0);
    /// The address of the handler that ours passes the signal on to, and whether that takes three arguments.
    static NEXT: (AtomicUsize, AtomicBool) = (AtomicUsize::new(0), AtomicBool::new(false));
    /// How many calls are running, and the action that the first of them replaced.
    static WATCHERS: Mutex<(usize, Option<sigaction>)> = Mutex::new((0, None));

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        SIGNALS.fetch_add(1, SeqCst);
        let next = NEXT.0.load(SeqCst);
        // SAFETY: it was stored from a handler of just that kind before this one was installed.
        unsafe {
            match NEXT.1.load(SeqCst) {
                true => std::mem::transmute::<usize, Handler>(next)(signal, info, context),
                false => std::mem::transmute::<usize, extern "C" fn(c_int)>(next)(signal),
            }
        }
    }

    fn current() -> sigaction {
        // SAFETY: all zeros is a valid action, and the call only writes to it.
        unsafe {
            let mut action = std::mem::zeroed();
            sigaction(SIGINT, null(), &mut action);
            action
        }
    }

    fn install(action: &sigaction) {
        // SAFETY: the action is a whole one, with a handler that does only what a handler may.
        unsafe { sigaction(SIGINT, action, null_mut()) };
    }

    struct Watcher;

    impl Watcher {
        fn new() -> Self {
            let mut watchers = WATCHERS.lock().unwrap_or_else(PoisonError::into_inner);
            let (before, ours) = (current(), on_signal as Handler as usize);
            watchers.0 += 1;
            if watchers.0 == 1 && ![SIG_DFL, SIG_IGN, ours].contains(&before.sa_sigaction) {
                NEXT.0.store(before.sa_sigaction, SeqCst);
                NEXT.1.store(before.sa_flags & SA_SIGINFO != 0, SeqCst);
                install(&sigaction { sa_sigaction: ours, sa_flags: before.sa_flags | SA_SIGINFO, ..before });
                watchers.1 = Some(before);
            }
            Self
        }
    }

    impl Drop for Watcher {
        fn drop(&mut self) {
            let mut watchers = WATCHERS.lock().unwrap_or_else(PoisonError::into_inner);
            watchers.0 -= 1;
            if watchers.0 == 0 && current().sa_sigaction == on_signal as Handler as usize {
                watchers.1.iter().for_each(install);
            }
        }
    }

    pub(crate) fn watching_signal<T>(work: impl FnOnce() -> T) -> T {
        let (before, _watcher) = (SIGNALS.load(SeqCst), Watcher::new());
        watching(&|| SIGNALS.load(SeqCst) != before, work)
    }
}

//! Limits what a panic prints to standard error, which is a job's log.

use std::cell::Cell;
use std::io::Write;
use std::sync::Once;

use super::redacts_all;

/// How much of a panic goes unprinted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hush {
    Nothing,
    /// Only its place is printed, since its message may quote a secret.
    Message,
    All,
}

thread_local!(static CURRENT: Cell<Hush> = const { Cell::new(Hush::Nothing) });

impl Hush {
    /// What holds on this thread.
    pub(crate) fn current() -> Self {
        CURRENT.get().max(if redacts_all() { Self::Message } else { Self::Nothing })
    }

    /// Runs `work` with at least this much hushed on this thread.
    pub(crate) fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Hush);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }

        if self == Self::Nothing {
            return work();
        }
        install_hook();
        let _restore = Restore(CURRENT.replace(self.max(CURRENT.get())));
        work()
    }
}

fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| match (Hush::current(), panic.location()) {
            (Hush::Nothing, _) => earlier(panic),
            // A host may have closed its standard error.
            (Hush::Message, Some(place)) => {
                _ = writeln!(std::io::stderr(), "panicked at {place}; the message is secret")
            }
            _ => {}
        }));
    });
}

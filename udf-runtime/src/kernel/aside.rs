//! Runs work that may wait on a thread of its own, so that an interrupt need not wait with it.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use crate::error::{Error, Hush, Result, guard};
use crate::interrupt::{is_requested, watching};

/// How often a wait looks for an interrupt.
pub(super) const PATIENCE: Duration = Duration::from_millis(50);
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

thread_local! {
    /// This thread's helper, which ends when it is dropped, and the process that it lives in, since a fork has none.
    static HELPER: Cell<Option<(u32, Sender<Job>)>> = const { Cell::new(None) };
}

pub(super) fn interrupted() -> Error {
    Error::execution("it was interrupted")
}

/// After an interrupt this returns at once. The work then sees [`is_requested`], and its result is dropped.
pub(super) fn run<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T, Error> {
    let (process, (give, outcome)) = (std::process::id(), channel());
    let helper = match HELPER.take().filter(|(owner, _)| *owner == process) {
        Some((_, helper)) => helper,
        None => new_helper()?,
    };
    let is_abandoned = Arc::new(AtomicBool::new(false));
    let (seen, hush) = (is_abandoned.clone(), Hush::current());
    let job = move || _ = give.send(hush.during(|| watching(&|| seen.load(Relaxed), || guard(work))));
    // If the helper is gone, so is the sender of the outcome.
    let _ = helper.send(Box::new(job));
    loop {
        match outcome.recv_timeout(PATIENCE) {
            Ok(outcome) => {
                HELPER.set(Some((process, helper)));
                return outcome;
            }
            Err(RecvTimeoutError::Disconnected) => return Err(Error::execution("the thread that ran it has ended")),
            Err(RecvTimeoutError::Timeout) if is_requested() => {
                is_abandoned.store(true, Relaxed);
                return Err(interrupted());
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

fn new_helper() -> Result<Sender<Job>, Error> {
    let (sender, jobs) = channel::<Job>();
    let thread = std::thread::Builder::new().name("udf".to_owned()).stack_size(STACK_BYTES);
    let started = thread.spawn(move || jobs.into_iter().for_each(|job| job()));
    started.map(|_| sender).map_err(|error| Error::execution(format!("no thread could be started for it: {error}")))
}

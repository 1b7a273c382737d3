//! Keeps a run readable: it names a function that stalls, and hushes the repeats of a panic.

use std::io::Write;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use crate::error::Hush;

const PATIENCE: Duration = Duration::from_secs(20);

pub(super) struct Watch(Sender<String>);

impl Watch {
    pub(super) fn starting(&self, work: String) {
        // With no watcher, the run only loses its warning.
        let _ = self.0.send(work);
    }
}

/// A function cannot be stopped from outside, so one that stalls is named on standard error.
pub(super) fn for_stalls(run: impl FnOnce(&Watch)) {
    let (sender, receiver) = channel::<String>();
    let watcher = move || {
        let mut current = None;
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(work) => current = Some(work),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let advice = "if some arguments make it slow, test it on only its examples";
                    // Not `eprintln!`, which a test harness holds back until the test ends.
                    let _ = current.take().map(|work| writeln!(std::io::stderr(), "still running {work}; {advice}"));
                }
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(watcher);
        run(&Watch(sender));
    });
}

/// Runs `work` with this thread's panics unprinted. Shrinking repeats one panic hundreds of times.
pub(super) fn hushed<T>(work: impl FnOnce() -> T) -> T {
    Hush::All.during(work)
}

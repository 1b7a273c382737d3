//! Ctrl-C and other requests to stop. They are handled on a thread of their own, so that they work even while a
//! function is stuck in a loop.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::{io, process, thread};

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use udf_package::staged;

use crate::terminal;

static IS_CANCELLABLE: AtomicBool = AtomicBool::new(false);
static IS_CANCELLED: AtomicBool = AtomicBool::new(false);
static CANCELLED: Notify = Notify::const_new();

pub fn listen() -> io::Result<()> {
    udf_runtime::host::interrupt::watch_process(|| IS_CANCELLED.load(SeqCst));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let (mut interrupt, mut terminate) = {
        let _entered = runtime.enter();
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    let wait = async move {
        loop {
            tokio::select! {
                _ = terminate.recv() => return libc::SIGTERM,
                _ = interrupt.recv() => if !IS_CANCELLABLE.swap(false, SeqCst) { return libc::SIGINT },
            }
            IS_CANCELLED.store(true, SeqCst);
            CANCELLED.notify_waiters();
        }
    };
    thread::Builder::new().spawn(move || stop(runtime.block_on(wait))).map(drop)
}

fn stop(signal: i32) -> ! {
    terminal::hide_progress();
    staged::remove_leftovers();
    // SAFETY: these calls take no pointers. Dying of the signal, not exiting, tells a shell to stop its script too.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    process::exit(128 + signal)
}

/// Runs `work`, during which the first Ctrl-C cancels it and spares the process.
pub async fn cancellable(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let cancelled = CANCELLED.notified();
    IS_CANCELLED.store(false, SeqCst);
    IS_CANCELLABLE.store(true, SeqCst);
    let outcome = tokio::select! {
        outcome = work => outcome,
        () = cancelled => check().map_err(Into::into),
    };
    IS_CANCELLABLE.store(false, SeqCst);
    outcome
}

/// For long work that never awaits: fails once the work has been cancelled.
pub fn check() -> io::Result<()> {
    if IS_CANCELLED.load(SeqCst) { Err(io::Error::other("cancelled")) } else { Ok(()) }
}

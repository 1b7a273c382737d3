//! Standard output and error: messages, and progress that keeps out of their way.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar};

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(100);

pub static BYTES_READ: AtomicU64 = AtomicU64::new(0);
pub static ROWS_WRITTEN: AtomicU64 = AtomicU64::new(0);
static SPINNER: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn spinner() -> MutexGuard<'static, Option<ProgressBar>> {
    SPINNER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes a line to standard output. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

pub fn warn(message: impl Display) {
    report(format_args!("warning: {message}"));
}

pub fn error(error: &anyhow::Error) {
    report(format_args!("error: {error:#}"));
}

fn report(line: impl Display) {
    // With standard error gone there is nobody left to tell.
    let write = || drop(writeln!(io::stderr(), "{line}"));
    match &*spinner() {
        Some(spinner) => spinner.suspend(write),
        None => write(),
    }
}

pub fn hide_progress() {
    if let Some(spinner) = spinner().take() {
        spinner.finish_and_clear();
    }
}

/// Shows how far the work has got, if standard error is a terminal, until it is dropped.
pub struct Progress(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Progress {
    pub fn start() -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        BYTES_READ.store(0, Relaxed);
        ROWS_WRITTEN.store(0, Relaxed);
        *spinner() = Some(ProgressBar::new_spinner());
        let (stop, stopped) = mpsc::channel();
        let started = Instant::now();
        let ticker = thread::spawn(move || {
            while stopped.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                if let Some(spinner) = spinner().as_ref().filter(|_| started.elapsed() > PATIENCE) {
                    spinner.set_message(summary(started.elapsed()));
                    spinner.tick();
                }
            }
        });
        Self(Some((stop, ticker)))
    }
}

fn summary(elapsed: Duration) -> String {
    let mut text = format!("working for {} s", elapsed.as_secs());
    if let bytes @ 1.. = BYTES_READ.load(Relaxed) {
        text += &format!(", {} read", HumanBytes(bytes));
    }
    if let rows @ 1.. = ROWS_WRITTEN.load(Relaxed) {
        text += &format!(", {} rows written", HumanCount(rows));
    }
    text
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.0.take() {
            drop(stop);
            drop(ticker.join());
            hide_progress();
        }
    }
}

/// Spells out control characters, which could break a line or command the terminal.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() { shown.extend(character.escape_debug()) } else { shown.push(character) }
    }
    shown
}

//! The workers of one script: as many as there are threads calling it at once.

use std::fmt::Display;
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use udf_runtime::host::interrupt;
use udf_runtime::{Error, ErrorKind, Schema, Value};

use super::pipes::PATIENCE;
use super::process::{Process, find_program};
use crate::wire::{Item, Reply, Request, VERSION};
use crate::{Engine, memory, schema};

/// The least time that an interpreter gets to start, however short the limit on a batch.
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// How many idle workers a thread's exclusive cursors leave behind: enough for a join to start none in its next run.
const SPARE_WORKERS: usize = 2;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

#[derive(Clone)]
pub(crate) struct Source {
    /// As messages show it.
    pub(crate) name: String,
    /// Absolute, if there is a file, so that the script can import its neighbours.
    pub(crate) path: Option<String>,
    pub(crate) text: Vec<u8>,
}

pub(crate) struct Pool {
    engine: Arc<dyn Engine>,
    source: Source,
    timeout: Duration,
    idle: Mutex<Vec<Worker>>,
    /// Signalled when a worker with cursors becomes idle.
    returned: Condvar,
}

struct Worker {
    process: Process,
    /// Each open cursor has a weak reference to this. None if the worker can hold only one, and then do nothing else.
    cursors: Option<Arc<()>>,
    cursors_opened: u32,
    /// The thread that last opened a cursor in it.
    opener: Option<ThreadId>,
}

impl Worker {
    fn has_cursors(&self) -> bool {
        self.cursors.as_ref().is_some_and(|cursors| Arc::weak_count(cursors) > 0)
    }
}

impl Pool {
    /// Starts the first worker, and gives its list of the script's functions.
    pub(crate) fn start(
        engine: Arc<dyn Engine>,
        source: Source,
        timeout: Duration,
    ) -> Result<(Arc<Self>, Reply), Error> {
        let pool = Arc::new(Self { engine, source, timeout, idle: Mutex::default(), returned: Condvar::new() });
        let (_, listing) = pool.add_worker()?;
        Ok((pool, listing))
    }

    pub(crate) fn script_name(&self) -> &str {
        &self.source.name
    }

    pub(crate) fn engine_name(&self) -> &str {
        self.engine.name()
    }

    /// A worker that nobody else is using. One with cursors is left free for them.
    pub(crate) fn lease(self: &Arc<Self>) -> Result<Lease, Error> {
        self.lease_chosen(|idle| idle.iter().rposition(|worker| !worker.has_cursors()))
    }

    /// A thread's cursors take turns, so they share a worker. Those of several threads share once each core has one.
    pub(super) fn lease_for_cursor(self: &Arc<Self>) -> Result<Lease, Error> {
        let (opener, cores) = (Some(thread::current().id()), *CORES);
        let mut lease = self.lease_chosen(|idle| {
            let own = idle.iter().position(|worker| worker.opener == opener && worker.has_cursors());
            own.or_else(|| idle.iter().rposition(|worker| !worker.has_cursors())).or((idle.len() >= cores).then_some(0))
        })?;
        lease.worker.iter_mut().for_each(|worker| worker.opener = opener);
        Ok(lease)
    }

    /// Starts a worker if none of the idle ones is chosen.
    fn lease_chosen(self: &Arc<Self>, choose: impl Fn(&[Worker]) -> Option<usize>) -> Result<Lease, Error> {
        loop {
            let mut idle = self.idle();
            let Some(mut worker) = choose(&idle).map(|position| idle.remove(position)) else { break };
            drop(idle);
            if worker.process.is_usable() {
                return Ok(self.leased(worker));
            }
        }
        Ok(self.add_worker()?.0)
    }

    /// The worker that holds a cursor, once no other cursor is using it.
    pub(super) fn lease_again(self: &Arc<Self>, cursor: &Weak<()>) -> Result<Lease, Error> {
        let holds = |worker: &Worker| worker.cursors.as_ref().is_some_and(|own| Arc::as_ptr(own) == cursor.as_ptr());
        let mut idle = self.idle();
        loop {
            if let Some(position) = idle.iter().position(holds) {
                return Ok(self.leased(idle.remove(position)));
            }
            if cursor.strong_count() == 0 {
                return Err(self.failure("has ended"));
            }
            self.check_interrupt()?;
            idle = self.returned.wait_timeout(idle, PATIENCE).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    pub(crate) fn check_interrupt(&self) -> Result<(), Error> {
        if interrupt::is_requested() { Err(self.failure("was interrupted")) } else { Ok(()) }
    }

    fn leased(self: &Arc<Self>, worker: Worker) -> Lease {
        Lease { pool: self.clone(), worker: Some(worker), is_exclusive_cursor: false }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_worker(self: &Arc<Self>) -> Result<(Lease, Reply), Error> {
        let cannot_start = |why: &dyn Display| self.failure(format_args!("cannot start: {why}"));
        let folder = tempfile::Builder::new().prefix("udf-worker-").tempdir().map_err(|error| cannot_start(&error))?;
        let command = self.engine.command(folder.path()).map_err(|error| cannot_start(&error))?;
        let program = command.get_program();
        let is_found_elsewhere =
            command.get_current_dir().is_some() || command.get_envs().any(|(name, _)| name == "PATH");
        if !is_found_elsewhere && find_program(program).is_none() {
            return Err(cannot_start(&format_args!("there is no program `{}`", program.display())));
        }
        let started = Instant::now();
        let mut process = Process::spawn(&command, folder).map_err(|error| cannot_start(&error))?;
        let greeting =
            process.exchange(&[], START_TIMEOUT.max(self.timeout)).and_then(|greeting| check_greeting(&greeting));
        let shares_cursors = greeting.map_err(|why| cannot_start(&format_args!("`{}` {why}", program.display())))?;

        let Source { name, path, text } = &self.source;
        let mut request = Request::new("load", 4);
        request.text(self.engine.name()).text(name).optional_text(path.as_deref()).bytes(text);
        // An interpreter that is slow to start is also slow to compile.
        let timeout =
            if self.timeout.is_zero() { self.timeout } else { self.timeout.saturating_add(started.elapsed()) };
        let listing = self.converse(&mut process, request, timeout, ErrorKind::Execution);
        let listing = listing.map_err(Error::execution)?;
        let worker = Worker { process, cursors: shares_cursors.then(Arc::default), cursors_opened: 0, opener: None };
        Ok((self.leased(worker), listing))
    }

    /// Sends a request, and answers the worker's own questions until it replies.
    /// An error of the script's that blames no row is of the kind `rowless`.
    fn converse(
        &self,
        process: &mut Process,
        mut request: Request,
        timeout: Duration,
        rowless: ErrorKind,
    ) -> Result<Reply, Error> {
        loop {
            let message = process.exchange(request.finish()?, timeout).map_err(|why| self.failure(why))?;
            if Reply::is_in(&message) {
                return Ok(Reply(message));
            }
            request = match Item::list_in(&message).as_deref() {
                Ok([kind, text, row]) if let (Some("error"), Some(text)) = (kind.text(), text.text()) => {
                    return Err(match row.index() {
                        Some(row) => Error::bad_row(text).at_row(row),
                        // Our own workers say this of a limit, which is never the fault of the values.
                        None if matches!(row.plain(), Some(Value::Boolean(false))) => Error::execution(text),
                        None => Error::new(rowless, text),
                    });
                }
                Ok([kind, text]) if let (Some("parse"), Some(text)) = (kind.text(), text.text()) => parsed(text),
                other => {
                    process.abandon();
                    return Err(self.malformed(other.err().map_or("it is not `ok`, `error` or `parse`", |why| why)));
                }
            };
        }
    }

    pub(super) fn failure(&self, what: impl Display) -> Error {
        Error::execution(format!("the {} worker for {} {what}", self.engine.name(), self.source.name))
    }

    pub(crate) fn malformed(&self, why: &str) -> Error {
        if why == memory::EXHAUSTED {
            return Error::execution(why);
        }
        self.failure(format_args!("sent a malformed reply: {why}"))
    }
}

/// Gives whether the worker can hold many cursors, which our own for Python says with one more word.
fn check_greeting(greeting: &[u8]) -> Result<bool, String> {
    match Item::list_in(greeting).as_deref() {
        Ok([word, version, more @ ..]) if let (Some("udf"), Some(version)) = (word.text(), version.index()) => {
            match version {
                VERSION => Ok(more.iter().any(|word| word.text() == Some("cursors"))),
                _ => Err(format!("speaks version {version} of the worker protocol, and this is version {VERSION}")),
            }
        }
        _ => Err("does not speak the worker protocol".to_owned()),
    }
}

/// Workers have no parser of their own, so that schema text means one thing everywhere.
fn parsed(text: &str) -> Request {
    let schema = text.parse::<Schema>();
    let mut reply = Request::new(if schema.is_ok() { "ok" } else { "error" }, 1);
    match schema {
        Ok(schema) => schema::write_fields(&mut reply, schema.fields()),
        Err(error) => _ = reply.text(&error.to_string()),
    }
    reply
}

/// The use of one worker, which goes back to the pool afterwards unless it failed.
pub(crate) struct Lease {
    pool: Arc<Pool>,
    /// None only while it is dropped.
    worker: Option<Worker>,
    is_exclusive_cursor: bool,
}

impl Lease {
    /// The way back to this worker and the number of a new cursor in it; or None, if the cursor must keep this lease.
    pub(super) fn add_cursor(&mut self) -> Option<(Weak<()>, usize)> {
        let worker = self.worker.as_mut()?;
        self.is_exclusive_cursor = worker.cursors.is_none();
        worker.cursors_opened = (worker.cursors_opened + 1) % i32::MAX.cast_unsigned();
        Some((Arc::downgrade(worker.cursors.as_ref()?), worker.cursors_opened as usize))
    }

    pub(crate) fn send(&mut self, request: Request) -> Result<Reply, Error> {
        self.send_blaming(request, ErrorKind::Execution)
    }

    /// As `send`, with the kind for an error of the script's that blames no row.
    pub(crate) fn send_blaming(&mut self, request: Request, rowless: ErrorKind) -> Result<Reply, Error> {
        match self.worker.as_mut().map(|worker| &mut worker.process).filter(|process| !process.is_broken()) {
            Some(process) => self.pool.converse(process, request, self.pool.timeout, rowless),
            None => Err(self.pool.failure("has ended")),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(worker) = self.worker.take().filter(|worker| !worker.process.is_broken()) else { return };
        let mut idle = self.pool.idle();
        let spares = || idle.iter().filter(|other| other.opener == worker.opener).count();
        if self.is_exclusive_cursor && spares() >= SPARE_WORKERS {
            return;
        }
        if worker.has_cursors() {
            self.pool.returned.notify_all();
        }
        idle.push(worker);
    }
}

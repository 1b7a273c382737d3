//! The workers of one script: as many as there are threads calling it at once.

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use udf_runtime::{Error, ErrorKind, Schema};

use super::process::{Process, find_program};
use crate::Engine;
use crate::schema;
use crate::wire::{Answer, Item, Request, VERSION};

/// The least time that an interpreter gets to start, however short the limit on a batch.
const START_TIMEOUT: Duration = Duration::from_secs(60);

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
    idle: Mutex<Vec<Process>>,
}

impl Pool {
    /// Starts the first worker, and gives its list of the script's functions.
    pub(crate) fn start(
        engine: Arc<dyn Engine>,
        source: Source,
        timeout: Duration,
    ) -> Result<(Arc<Self>, Answer), Error> {
        let pool = Arc::new(Self { engine, source, timeout, idle: Mutex::default() });
        let (_, listing) = pool.add_worker()?;
        Ok((pool, listing))
    }

    pub(crate) fn script_name(&self) -> &str {
        &self.source.name
    }

    pub(crate) fn engine_name(&self) -> &str {
        self.engine.name()
    }

    /// A worker that nobody else is using.
    pub(crate) fn lease(self: &Arc<Self>) -> Result<Lease, Error> {
        loop {
            let Some(mut process) = self.idle().pop() else { break };
            if process.is_usable() {
                return Ok(Lease { pool: self.clone(), process: Some(process) });
            }
        }
        Ok(self.add_worker()?.0)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_worker(self: &Arc<Self>) -> Result<(Lease, Answer), Error> {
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
        greeting.map_err(|why| cannot_start(&format_args!("`{}` {why}", program.display())))?;

        let Source { name, path, text } = &self.source;
        let mut request = Request::new("load", 4);
        request.text(self.engine.name()).text(name).optional_text(path.as_deref()).bytes(text);
        // An interpreter that is slow to start is also slow to compile.
        let timeout =
            if self.timeout.is_zero() { self.timeout } else { self.timeout.saturating_add(started.elapsed()) };
        let listing = self.converse(&mut process, request, timeout, ErrorKind::Execution);
        let listing = listing.map_err(Error::execution)?;
        Ok((Lease { pool: self.clone(), process: Some(process) }, listing))
    }

    /// Sends a request, and answers the worker's own questions until it replies.
    /// An error of the script's that blames no row is of the kind `rowless`.
    fn converse(
        &self,
        process: &mut Process,
        mut request: Request,
        timeout: Duration,
        rowless: ErrorKind,
    ) -> Result<Answer, Error> {
        loop {
            let message = process.exchange(request.finish()?, timeout).map_err(|why| self.failure(why))?;
            if Answer::is_in(&message) {
                return Ok(Answer(message));
            }
            request = match Item::list_in(&message).as_deref() {
                Ok([kind, text, row]) if let (Some("error"), Some(text)) = (kind.text(), text.text()) => {
                    return Err(match row.index() {
                        Some(row) => Error::bad_row(text).at_row(row),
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

    fn failure(&self, what: impl Display) -> Error {
        Error::execution(format!("the {} worker for {} {what}", self.engine.name(), self.source.name))
    }

    pub(crate) fn malformed(&self, why: impl Display) -> Error {
        self.failure(format_args!("sent a malformed reply: {why}"))
    }
}

fn check_greeting(greeting: &[u8]) -> Result<(), String> {
    match Item::list_in(greeting).as_deref() {
        Ok([word, version]) if let (Some("udf"), Some(version)) = (word.text(), version.index()) => match version {
            VERSION => Ok(()),
            _ => Err(format!("speaks version {version} of the worker protocol, and this is version {VERSION}")),
        },
        _ => Err("does not speak the worker protocol".to_owned()),
    }
}

/// Workers have no parser of their own, so that schema text means one thing everywhere.
fn parsed(text: &str) -> Request {
    let schema = text.parse::<Schema>();
    let mut answer = Request::new(if schema.is_ok() { "ok" } else { "error" }, 1);
    match schema {
        Ok(schema) => schema::write_fields(&mut answer, schema.fields()),
        Err(error) => _ = answer.text(&error.to_string()),
    }
    answer
}

/// The use of one worker, which goes back to the pool afterwards unless it failed.
pub(crate) struct Lease {
    pool: Arc<Pool>,
    /// None only while it is dropped.
    process: Option<Process>,
}

impl Lease {
    pub(crate) fn ask(&mut self, request: Request) -> Result<Answer, Error> {
        self.ask_blaming(request, ErrorKind::Execution)
    }

    /// As `ask`, with the kind for an error of the script's that blames no row.
    pub(crate) fn ask_blaming(&mut self, request: Request, rowless: ErrorKind) -> Result<Answer, Error> {
        match self.process.as_mut().filter(|process| !process.is_broken()) {
            Some(process) => self.pool.converse(process, request, self.pool.timeout, rowless),
            None => Err(self.pool.failure("has ended")),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(process) = self.process.take().filter(|process| !process.is_broken()) {
            self.pool.idle().push(process);
        }
    }
}

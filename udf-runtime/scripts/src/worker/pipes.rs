//! Messages to and from a worker, never waiting past a deadline or for a process that has ended.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use udf_runtime::host::interrupt;

use crate::memory;
use crate::wire::MAX_MESSAGE;

/// How often a wait checks on the query, and on the worker, whose children may keep its pipes open after it has ended.
pub(super) const PATIENCE: Duration = Duration::from_millis(50);

/// Why a message did not get through.
pub(super) enum Break {
    Ended,
    TimedOut,
    Interrupted,
    TooLong(usize),
    NoMemory,
    Io(io::Error),
}

/// When to stop waiting.
pub(super) struct Limit<'a> {
    pub(super) deadline: Option<Instant>,
    pub(super) has_ended: &'a mut dyn FnMut() -> bool,
}

pub(super) struct Pipes {
    /// None once the worker has been told to end.
    requests: Option<PipeWriter>,
    replies: PipeReader,
    /// While a reader exists, a write to a dead worker cannot raise SIGPIPE, which would end a C host.
    _reader: PipeReader,
}

impl Pipes {
    /// Our ends, and the worker's.
    pub(super) fn new() -> io::Result<(Self, PipeReader, PipeWriter)> {
        let ((reader, requests), (replies, writer)) = (io::pipe()?, io::pipe()?);
        for end in [requests.as_raw_fd(), replies.as_raw_fd()] {
            // SAFETY: the descriptor is open, and the call takes no pointer.
            if unsafe { libc::fcntl(end, libc::F_SETFL, libc::O_NONBLOCK) } < 0 {
                return Err(io::Error::last_os_error());
            }
            // A batch that fits the pipe crosses with one switch of process. The usual size also works.
            #[cfg(target_os = "linux")]
            // SAFETY: the descriptor is open, and this command takes a number.
            let _ = unsafe { libc::fcntl(end, libc::F_SETPIPE_SZ, 1 << 19) };
        }
        Ok((Self { requests: Some(requests), replies, _reader: reader.try_clone()? }, reader, writer))
    }

    pub(super) fn send(&mut self, mut message: &[u8], limit: &mut Limit<'_>) -> Result<(), Break> {
        let requests = self.requests.as_mut().ok_or(Break::Ended)?;
        while !message.is_empty() {
            match requests.write(message) {
                Ok(written) => message = &message[written..],
                Err(error) => wait_after(error, requests, libc::POLLOUT, limit)?,
            }
        }
        Ok(())
    }

    /// Reads one message, without its length.
    pub(super) fn receive(&mut self, limit: &mut Limit<'_>) -> Result<Vec<u8>, Break> {
        wait(&self.replies, libc::POLLIN, limit)?;
        let mut length = [0; 4];
        self.fill(&mut length, limit)?;
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_MESSAGE {
            return Err(Break::TooLong(length));
        }
        // The message, its array, and one more copy while that array grows.
        if !memory::has_room(3 * length) {
            return Err(Break::NoMemory);
        }
        let mut message = vec![0; length];
        self.fill(&mut message, limit)?;
        Ok(message)
    }

    fn fill(&mut self, mut buffer: &mut [u8], limit: &mut Limit<'_>) -> Result<(), Break> {
        while !buffer.is_empty() {
            match self.replies.read(buffer) {
                Ok(0) => return Err(Break::Ended),
                Ok(read) => buffer = &mut buffer[read..],
                Err(error) => wait_after(error, &self.replies, libc::POLLIN, limit)?,
            }
        }
        Ok(())
    }

    pub(super) fn close_requests(&mut self) {
        self.requests = None;
    }
}

fn wait_after(error: io::Error, pipe: &impl AsRawFd, event: i16, limit: &mut Limit<'_>) -> Result<(), Break> {
    match error.kind() {
        ErrorKind::WouldBlock => wait(pipe, event, limit),
        ErrorKind::Interrupted => Ok(()),
        _ => Err(Break::Io(error)),
    }
}

fn wait(pipe: &impl AsRawFd, event: i16, limit: &mut Limit<'_>) -> Result<(), Break> {
    loop {
        let mut watched = libc::pollfd { fd: pipe.as_raw_fd(), events: event, revents: 0 };
        // SAFETY: the pointer is to one `pollfd`, which outlives the call.
        match unsafe { libc::poll(&raw mut watched, 1, PATIENCE.as_millis() as i32) } {
            1.. => return Ok(()),
            0 => {}
            _ if io::Error::last_os_error().kind() == ErrorKind::Interrupted => {}
            _ => return Err(Break::Io(io::Error::last_os_error())),
        }
        if (limit.has_ended)() {
            return Err(Break::Ended);
        }
        if interrupt::is_requested() {
            return Err(Break::Interrupted);
        }
        if limit.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Break::TimedOut);
        }
    }
}

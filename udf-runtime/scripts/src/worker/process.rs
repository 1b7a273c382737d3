//! One worker process, from its start to its certain end.

use std::ffi::OsStr;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::pipes::{Break, Limit, Pipes};
use crate::memory;

/// Moves the protocol to descriptors 3 and 4, and leaves the script no input and our standard error to print to.
const LAUNCH: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#;

/// Waits on a pipe that only the host holds, then removes the worker's folder and kills its own process group. So
/// however the host ends, a busy or stuck worker ends too, with whatever it started, and no engine has to see to that.
const WATCH: &str = r#"read _; command -p rm -rf -- "$1"; kill -s KILL 0"#;

/// The time that a worker gets to end by itself, and so flush the script's files.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Process {
    pipes: Pipes,
    worker: Child,
    /// The leader of the worker's process group.
    watcher: Child,
    /// It is on the interpreter's search path, so its name must not be free for others while the worker lives.
    folder: TempDir,
    /// A fork of the host inherits this value, but not the processes.
    host: u32,
    is_broken: bool,
}

/// The executable that a shell would run for `program`.
pub(crate) fn find_program(program: &OsStr) -> Option<PathBuf> {
    let runs =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    if program.as_encoded_bytes().contains(&b'/') {
        return Some(program.into()).filter(runs);
    }
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(runs)
}

fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, "udf-worker"]);
    shell
}

impl Process {
    pub(super) fn spawn(command: &Command, folder: TempDir) -> io::Result<Self> {
        let (pipes, requests, replies) = Pipes::new()?;
        let mut launch = shell(LAUNCH);
        launch.arg(command.get_program()).args(command.get_args()).stdin(requests).stdout(replies);
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => launch.env(name, value),
                None => launch.env_remove(name),
            };
        }
        if let Some(directory) = command.get_current_dir() {
            launch.current_dir(directory);
        }
        let mut watcher = shell(WATCH)
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        match launch.process_group(watcher.id().cast_signed()).spawn() {
            Ok(worker) => Ok(Self { pipes, worker, watcher, folder, host: std::process::id(), is_broken: false }),
            Err(error) => watcher.wait().and(Err(error)),
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// Whether an idle worker can take a request.
    pub(super) fn is_usable(&mut self) -> bool {
        self.host == std::process::id() && matches!(self.worker.try_wait(), Ok(None))
    }

    /// Sends a message, which may be empty, and gives the reply. The error completes "the worker ...".
    pub(super) fn exchange(&mut self, message: &[u8], timeout: Duration) -> Result<Vec<u8>, String> {
        let deadline = Instant::now().checked_add(timeout).filter(|_| !timeout.is_zero());
        let mut limit = Limit { deadline, has_ended: &mut || !matches!(self.worker.try_wait(), Ok(None)) };
        let reply = self.pipes.send(message, &mut limit).and_then(|()| self.pipes.receive(&mut limit));
        self.is_broken |= reply.is_err();
        reply.map_err(|reason| match reason {
            Break::Ended => match self.status_soon().map(|status| (status.code(), status.signal())) {
                Some((Some(code), _)) => format!("exited with status {code}"),
                Some((_, Some(signal))) => format!("was killed by signal {signal}"),
                _ => "stopped answering".to_owned(),
            },
            Break::TimedOut => format!(
                "gave no answer in {:.1} s and was stopped; UDF_SCRIPT_TIMEOUT sets that limit",
                timeout.as_secs_f64()
            ),
            Break::TooLong(length) => format!("sent {length} bytes at once, past the limit of 1 GiB"),
            Break::NoMemory => format!("was stopped: {}", memory::EXHAUSTED),
            Break::Interrupted => "was interrupted".to_owned(),
            Break::Io(error) => format!("could not be reached: {error}"),
        })
    }

    /// Keeps a worker that has lost its place in the protocol from being used again.
    pub(super) fn abandon(&mut self) {
        self.is_broken = true;
    }

    fn status_soon(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.worker.try_wait() {
                Ok(None) if start.elapsed() < GRACE => std::thread::sleep(Duration::from_millis(1)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.host != std::process::id() {
            self.folder.disable_cleanup(true);
            return;
        }
        if !self.is_broken {
            self.pipes.close_requests();
            self.status_soon();
        }
        // Until the watcher has been waited for, the group's number cannot be anyone else's.
        if self.watcher.try_wait().is_ok_and(|status| status.is_none()) {
            // SAFETY: the call takes no pointer.
            unsafe { libc::killpg(self.watcher.id().cast_signed(), libc::SIGKILL) };
        }
        _ = self.worker.kill();
        _ = (self.worker.wait(), self.watcher.wait());
    }
}

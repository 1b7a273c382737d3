//! How the interpreters that run on Java are started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::engine::variable;
use crate::worker::find_program;

/// A worker has one thread, and a killed one would leave its performance counters in a file. With the usual 1 GiB
/// reserved for classes, Java cannot start under a cap on address space.
const OPTIONS: &str = "-XX:+UseSerialGC -XX:-UsePerfData -XX:CompressedClassSpaceSize=128m";

/// Sets what the launchers read.
pub(crate) fn configure(command: &mut Command) {
    // Debian's launcher for Groovy does not look for Java on PATH.
    if variable("JAVA_HOME").is_none()
        && let Some(java) = find_program("java".as_ref()).and_then(|java| java.canonicalize().ok())
        && let Some(home) = java.ancestors().nth(2).filter(|home| home.join("release").exists())
    {
        command.env("JAVA_HOME", home);
    }
    if variable("JAVA_OPTS").is_none() {
        command.env("JAVA_OPTS", OPTIONS);
    }
}

/// Runs an interpreter's program, or its jar, whose main class is `main`.
pub(crate) fn interpreter(program: &Path, main: &str) -> Command {
    if is_jar(program) {
        return running(program, main);
    }
    // This launcher reads neither CLASSPATH nor JAVA_OPTS, and with Java's default collector a worker takes gigabytes.
    if program.canonicalize().is_ok_and(|path| path == Path::new("/usr/share/jython/bin/jython")) {
        let mut command = running(Path::new("/usr/share/java/jython.jar"), main);
        command.args(["-Dpython.home=/usr/share/jython", "-Dpython.executable=/usr/bin/jython"]);
        return command;
    }
    Command::new(program)
}

pub(crate) fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jar")
}

fn running(jar: &Path, main: &str) -> Command {
    let java = variable("JAVA_HOME").map_or_else(|| "java".into(), |home| PathBuf::from(home).join("bin/java"));
    let options = variable("JAVA_OPTS").unwrap_or_else(|| OPTIONS.into());
    let mut command = Command::new(java);
    command.args(options.to_string_lossy().split_whitespace()).arg("-cp").arg(class_path(jar)).arg(main);
    command
}

/// `first`, then the user's CLASSPATH.
pub(crate) fn class_path(first: &Path) -> OsString {
    let mut path = OsString::from(first);
    if let Some(users) = variable("CLASSPATH") {
        path.extend([":".into(), users]);
    }
    path
}

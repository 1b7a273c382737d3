//! How the interpreters that run on Java are started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use udf_runtime::Result;

use crate::engine::variable;
use crate::worker::find_program;

/// Ours, and then the user's, which override them.
fn options() -> String {
    let text = |name| variable(name).unwrap_or_default().to_string_lossy().into_owned();
    let is_collector = |option: &str| option.starts_with("-XX:+Use") && option.ends_with("GC");
    let has_collector = ["JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"]
        .into_iter()
        .any(|name| text(name).split_whitespace().any(is_collector));
    // A worker has one thread, and with the default collector it takes gigabytes. Java refuses to be given two.
    let collector = if has_collector { "" } else { "-XX:+UseSerialGC" };
    // A killed worker would leave its performance counters in a file. With the usual 1 GiB reserved for classes, Java
    // cannot start under a cap on address space.
    format!("-XX:-UsePerfData -XX:CompressedClassSpaceSize=128m {collector} {}", text("JAVA_OPTS"))
}

/// Sets what the launchers read.
pub(crate) fn configure(command: &mut Command) {
    // Debian's launcher for Groovy does not look for Java on PATH.
    if variable("JAVA_HOME").is_none()
        && let Some(java) = find_program("java".as_ref()).and_then(|java| java.canonicalize().ok())
        && let Some(home) = java.ancestors().nth(2).filter(|home| home.join("release").exists())
    {
        command.env("JAVA_HOME", home);
    }
    command.env("JAVA_OPTS", options());
}

/// Runs an interpreter's program, or its jar, whose main class is `main`.
pub(crate) fn interpreter(program: &Path, main: &str) -> Result<Command> {
    if is_jar(program) {
        return running(program, main);
    }
    // This launcher reads neither CLASSPATH nor JAVA_OPTS.
    if program.canonicalize().is_ok_and(|path| path == Path::new("/usr/share/jython/bin/jython")) {
        let mut command = running(Path::new("/usr/share/java/jython.jar"), main)?;
        command.args(["-Dpython.home=/usr/share/jython", "-Dpython.executable=/usr/bin/jython"]);
        return Ok(command);
    }
    Ok(Command::new(program))
}

pub(crate) fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jar")
}

fn running(jar: &Path, main: &str) -> Result<Command> {
    let java = match variable("JAVA_HOME").map(PathBuf::from) {
        Some(home) => find_program(home.join("bin/java").as_ref()).ok_or_else(|| {
            format!("JAVA_HOME is `{}`, which has no bin/java; correct it or unset it", home.display())
        })?,
        None => "java".into(),
    };
    let mut command = Command::new(java);
    command.args(options().split_whitespace()).arg("-cp").arg(class_path(jar)).arg(main);
    Ok(command)
}

/// `first`, then the user's CLASSPATH.
pub(crate) fn class_path(first: &Path) -> OsString {
    let mut path = OsString::from(first);
    if let Some(users) = variable("CLASSPATH") {
        path.extend([":".into(), users]);
    }
    path
}

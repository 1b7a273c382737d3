//! What starts a worker: the three built-in languages, and users' own.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use udf_runtime::{Error, Result};

use crate::worker::find_program;

/// A language that scripts can be written in: a command that speaks the worker protocol of `docs/engines.md`.
///
/// ```no_run
/// use std::{path::Path, process::Command};
/// use udf_runtime::{Registry, Result};
/// use udf_scripts::{Engine, RegisterScript, Script};
///
/// struct JavaScript;
///
/// impl Engine for JavaScript {
///     fn name(&self) -> &str {
///         "javascript"
///     }
///
///     fn command(&self, _folder: &Path) -> Result<Command> {
///         let mut command = Command::new("node");
///         command.arg("examples/javascript-engine/worker.js");
///         Ok(command)
///     }
/// }
///
/// Registry::new().register_script(Script::file("text.js")?.with_engine(JavaScript))?;
/// # Ok::<(), udf_runtime::Error>(())
/// ```
pub trait Engine: Send + Sync + 'static {
    /// The name, which messages show and the worker is told.
    fn name(&self) -> &str;

    /// The command that starts one worker. Its program, arguments, added or removed variables and directory count.
    ///
    /// `folder` is empty, for any files that the worker needs. It is removed when the worker ends.
    ///
    /// # Errors
    /// The engine cannot run here. Say how to put that right.
    fn command(&self, folder: &Path) -> Result<Command>;
}

struct Language {
    title: &'static str,
    /// Tried in order when the setting is not given.
    programs: &'static [&'static str],
    setting: &'static str,
    /// The worker's source. The first file is the one to run.
    files: &'static [(&'static str, &'static str)],
    prepare: fn(&mut Command, &Path),
}

macro_rules! worker_files {
    ($language:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../workers/", $language, "/", $name)))),*]
    };
}

static PYTHON: Language = Language {
    title: "Python 3.9",
    programs: &["python3", "python"],
    setting: "UDF_PYTHON",
    files: worker_files!("python": "udf_start.py", "udf_worker.py", "udf_wire.py", "udf_results.py", "udf_functions.py",
        "udf_hints.py", "udf_pig.py", "udf_errors.py", "udf_options.py", "udf_batches.py"),
    prepare: |_, _| {},
};

static RUBY: Language = Language {
    title: "Ruby 3.1",
    programs: &["ruby"],
    setting: "UDF_RUBY",
    files: worker_files!("ruby": "start.rb", "worker.rb", "wire.rb", "pigudf.rb", "schema.rb", "functions.rb"),
    prepare: |_, _| {},
};

static GROOVY: Language = Language {
    title: "Groovy 2.4",
    programs: &["groovy"],
    setting: "UDF_GROOVY",
    files: worker_files!("groovy": "UdfWorker.groovy", "UdfWire.groovy", "UdfFunction.groovy", "UdfLoader.groovy"),
    prepare: prepare_groovy,
};

fn prepare_groovy(command: &mut Command, folder: &Path) {
    let mut classpath = OsString::from(folder);
    if let Some(users) = variable("CLASSPATH") {
        classpath.extend([":".into(), users]);
    }
    command.env("CLASSPATH", classpath);
    // Debian's launcher does not look for Java on PATH.
    if variable("JAVA_HOME").is_none()
        && let Some(java) = find_program("java".as_ref()).and_then(|java| java.canonicalize().ok())
        && let Some(home) = java.ancestors().nth(2).filter(|home| home.join("release").exists())
    {
        command.env("JAVA_HOME", home);
    }
    // A worker has one thread, and a killed one would leave its performance counters in a file. With the usual
    // 1 GiB reserved for classes, Java cannot start under a cap on address space.
    if variable("JAVA_OPTS").is_none() {
        command.env("JAVA_OPTS", "-XX:+UseSerialGC -XX:-UsePerfData -XX:CompressedClassSpaceSize=128m");
    }
}

/// Each keyword, Pig's class for it, and its language.
static KEYWORDS: [(&str, Option<&str>, &Language); 6] = [
    ("python", None, &PYTHON),
    ("jython", Some("org.apache.pig.scripting.jython.JythonScriptEngine"), &PYTHON),
    ("streaming_python", Some("org.apache.pig.scripting.streaming.python.PythonScriptEngine"), &PYTHON),
    ("ruby", None, &RUBY),
    ("jruby", Some("org.apache.pig.scripting.jruby.JrubyScriptEngine"), &RUBY),
    ("groovy", Some("org.apache.pig.scripting.groovy.GroovyScriptEngine"), &GROOVY),
];

struct BuiltIn {
    keyword: &'static str,
    language: &'static Language,
}

impl Engine for BuiltIn {
    fn name(&self) -> &str {
        self.keyword
    }

    fn command(&self, folder: &Path) -> Result<Command> {
        let Language { title, programs, setting, files, prepare } = self.language;
        let program = match variable(setting) {
            Some(given) => find_program(&given).ok_or_else(|| {
                format!(
                    "{setting} is `{}`, which is not a program; set it to the path of {title} or later",
                    given.display()
                )
            }),
            None => programs.iter().find_map(|program| find_program(program.as_ref())).ok_or_else(|| {
                format!("`{}` is not on PATH; install {title} or later, or set {setting} to its path", programs[0])
            }),
        }?;
        for (name, source) in *files {
            std::fs::write(folder.join(name), source)?;
        }
        let mut command = Command::new(program);
        prepare(&mut command, folder);
        command.arg(folder.join(files[0].0));
        Ok(command)
    }
}

/// An engine that an environment variable gives the command of.
struct Configured {
    name: String,
    words: Vec<String>,
}

impl Engine for Configured {
    fn name(&self) -> &str {
        &self.name
    }

    fn command(&self, _: &Path) -> Result<Command> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        Ok(command)
    }
}

/// An empty variable counts as unset.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub(crate) fn named(name: &str) -> Result<Arc<dyn Engine>, Error> {
    let is_named = |word: &str| word.eq_ignore_ascii_case(name);
    if let Some((keyword, _, language)) =
        KEYWORDS.iter().find(|(word, class, _)| is_named(word) || class.is_some_and(is_named))
    {
        return Ok(Arc::new(BuiltIn { keyword, language }));
    }
    let setting = format!("UDF_ENGINE_{}", name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let command = variable(&setting).ok_or_else(|| {
        let keywords = KEYWORDS.map(|(keyword, ..)| keyword).join(", ");
        Error::planning(format!(
            "there is no script engine `{name}`; use one of {keywords}, or set {setting} to the command of your own"
        ))
    })?;
    let words = command.to_str().and_then(shlex::split).filter(|words| !words.is_empty());
    let words = words.ok_or_else(|| Error::planning(format!("{setting} is not a command: {}", command.display())))?;
    Ok(Arc::new(Configured { name: name.to_owned(), words }))
}

pub(crate) fn for_file(name: &str) -> Result<Arc<dyn Engine>, Error> {
    let extension = Path::new(name).extension().map(|extension| extension.to_string_lossy().to_lowercase());
    match extension.as_deref() {
        Some("py") => named("python"),
        Some("rb") => named("ruby"),
        Some(other) => named(other).map_err(|error| Error::new(error.kind(), format!("{name}: {error}"))),
        None => Err(Error::planning(format!(
            "{name} does not end in .py, .rb or .groovy, so its engine must be named, as in `USING python`"
        ))),
    }
}

//! What starts a worker: the built-in interpreters, and users' own.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use udf_runtime::{Error, Result};

use crate::choice::Choice;
use crate::java;
use crate::worker::find_program;

/// A language that scripts can be written in: a command that speaks the worker protocol of `docs/reference/engines.md`.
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
    keyword: &'static str,
    /// Tried in order when the setting is not given.
    programs: &'static [&'static str],
    setting: &'static str,
    /// What the setting may name in place of a program.
    jar: Option<Jar>,
    /// The worker's source. The first file is the one to run.
    files: &'static [(&'static str, &'static str)],
    prepare: fn(&mut Command, &Path),
}

#[derive(Clone, Copy)]
struct Jar {
    artifact: &'static str,
    main: &'static str,
}

macro_rules! worker_files {
    ($($language:literal: $($name:literal),*);*) => {
        &[$($(($name, include_str!(concat!("../workers/", $language, "/", $name)))),*),*]
    };
}

static PYTHON: Language = Language {
    title: "Python 3.9",
    keyword: "python",
    programs: &["python3", "python"],
    setting: "UDF_PYTHON",
    jar: None,
    files: worker_files!("python": "udf_start.py", "udf_worker.py", "udf_wire.py", "udf_results.py", "udf_functions.py",
        "udf_hints.py", "udf_pig.py", "udf_errors.py", "udf_options.py", "udf_batches.py", "udf_schema.py",
        "udf_differences.py"),
    prepare: |_, _| {},
};

static JYTHON: Language = Language {
    title: "Jython 2.7",
    keyword: "jython",
    programs: &["jython"],
    setting: "UDF_JYTHON",
    jar: Some(Jar { artifact: "jython-standalone", main: "org.python.util.jython" }),
    files: worker_files!("jython": "udf_worker.py", "udf_wire.py", "udf_moments.py", "udf_functions.py", "udf_java.py";
        "python": "udf_schema.py"),
    prepare: |command, _| {
        java::configure(command);
        // Or printing text that is not ASCII would fail in some locales.
        command.env("PYTHONIOENCODING", "utf-8");
    },
};

static RUBY: Language = Language {
    title: "Ruby 3.1",
    keyword: "ruby",
    programs: &["ruby"],
    setting: "UDF_RUBY",
    jar: None,
    files: worker_files!("ruby": "start.rb", "worker.rb", "wire.rb", "pigudf.rb", "schema.rb", "functions.rb",
        "backports.rb"),
    prepare: |_, _| {},
};

static JRUBY: Language = Language {
    title: "JRuby 9.3",
    keyword: "jruby",
    programs: &["jruby"],
    setting: "UDF_JRUBY",
    jar: Some(Jar { artifact: "jruby-complete", main: "org.jruby.Main" }),
    files: RUBY.files,
    prepare: |command, _| java::configure(command),
};

static GROOVY: Language = Language {
    title: "Groovy 2.4",
    keyword: "groovy",
    programs: &["groovy"],
    setting: "UDF_GROOVY",
    jar: None,
    files: worker_files!("groovy": "UdfWorker.groovy", "UdfWire.groovy", "UdfFunction.groovy", "UdfLoader.groovy"),
    prepare: |command, folder| {
        java::configure(command);
        command.env("CLASSPATH", java::class_path(folder));
    },
};

/// Each keyword, Pig's class for it, its language, and the interpreter that Pig runs it in, if that is another.
static KEYWORDS: [(&str, Option<&str>, &Language, Option<&Language>); 6] = [
    ("python", None, &PYTHON, None),
    ("jython", Some("org.apache.pig.scripting.jython.JythonScriptEngine"), &PYTHON, Some(&JYTHON)),
    ("streaming_python", Some("org.apache.pig.scripting.streaming.python.PythonScriptEngine"), &PYTHON, None),
    ("ruby", None, &RUBY, None),
    ("jruby", Some("org.apache.pig.scripting.jruby.JrubyScriptEngine"), &RUBY, Some(&JRUBY)),
    ("groovy", Some("org.apache.pig.scripting.groovy.GroovyScriptEngine"), &GROOVY, None),
];

#[derive(Clone, Copy)]
pub(crate) struct BuiltIn {
    keyword: &'static str,
    language: &'static Language,
}

impl BuiltIn {
    pub(crate) fn title(self) -> &'static str {
        self.language.title
    }

    /// The keyword that always means this interpreter.
    pub(crate) fn own_keyword(self) -> &'static str {
        self.language.keyword
    }

    /// Why Jython or JRuby is not to be tried, and how to get it. A wrong setting is an error.
    pub(crate) fn absence(self) -> Result<Option<String>, Error> {
        let Language { title, keyword, setting, jar, .. } = self.language;
        match (variable(setting), self.program()) {
            (Some(given), _) if given == "off" => Ok(Some(format!("{setting} is `off`; unset it to use {title}"))),
            (_, Ok(_)) => Ok(None),
            (Some(_), Err(why)) => Err(Error::planning(why)),
            (None, Err(_)) => {
                let or_jar = jar.map(|jar| format!(" or of a {} jar", jar.artifact)).unwrap_or_default();
                Ok(Some(format!(
                    "`{keyword}` is not on PATH; install {title} (`apt install {keyword}`), or set {setting} to the \
                     path of its program{or_jar}"
                )))
            }
        }
    }

    /// The interpreter's program or jar.
    fn program(self) -> Result<PathBuf, String> {
        let Language { title, programs, setting, jar, .. } = self.language;
        match variable(setting).map(PathBuf::from) {
            Some(given) if jar.is_some() && java::is_jar(&given) && given.is_file() => Ok(given),
            Some(given) => find_program(given.as_ref()).ok_or_else(|| {
                format!(
                    "{setting} is `{}`, which is not a program; set it to the path of {title} or later",
                    given.display()
                )
            }),
            None => programs.iter().find_map(|program| find_program(program.as_ref())).ok_or_else(|| {
                format!("`{}` is not on PATH; install {title} or later, or set {setting} to its path", programs[0])
            }),
        }
    }
}

impl Engine for BuiltIn {
    fn name(&self) -> &str {
        self.keyword
    }

    fn command(&self, folder: &Path) -> Result<Command> {
        let Language { files, prepare, jar, .. } = self.language;
        let program = self.program()?;
        for (name, source) in *files {
            std::fs::write(folder.join(name), source)?;
        }
        let mut command = match jar {
            Some(jar) => java::interpreter(&program, jar.main)?,
            None => Command::new(program),
        };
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

pub(crate) fn named(name: &str) -> Result<Choice, Error> {
    let is_named = |word: &str| word.eq_ignore_ascii_case(name);
    if let Some((keyword, _, language, in_pig)) =
        KEYWORDS.iter().find(|(word, class, ..)| is_named(word) || class.is_some_and(is_named))
    {
        let engine = BuiltIn { keyword, language };
        return Ok(match in_pig {
            Some(language) => Choice::Preferred { real: BuiltIn { keyword, language }, stand_in: engine },
            None => Choice::Only(Arc::new(engine)),
        });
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
    Ok(Choice::Only(Arc::new(Configured { name: name.to_owned(), words })))
}

pub(crate) fn for_file(name: &str) -> Result<Choice, Error> {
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

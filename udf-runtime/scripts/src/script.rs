//! A script, and its registration.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use udf_runtime::{Error, Overload, Registry, Signature, Type};

use crate::choice::{Choice, Started};
use crate::declaration::Declaration;
use crate::engine::{self, Engine};
use crate::worker::Source;

const TIMEOUT_SETTING: &str = "UDF_SCRIPT_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// The source of some functions, and how to run them.
#[derive(Clone)]
#[must_use]
pub struct Script {
    source: Source,
    engine: Option<Choice>,
    namespace: Option<String>,
    timeout: Option<Duration>,
}

impl Script {
    /// Reads a file. Later changes to it have no effect.
    ///
    /// # Errors
    /// It cannot be read.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let text =
            std::fs::read(path).map_err(|error| Error::planning(format!("cannot read the script {name}: {error}")))?;
        let path = std::path::absolute(path).ok().map(|path| path.display().to_string());
        Ok(Self::new(Source { name, path, text }))
    }

    /// Source that has no file. `name` stands for the file's name. Indentation that all lines share is removed.
    pub fn inline(name: impl Into<String>, source: impl Into<Vec<u8>>) -> Self {
        Self::new(Source { name: name.into(), path: None, text: unindented(&source.into()) })
    }

    fn new(source: Source) -> Self {
        Self { source, engine: None, namespace: None, timeout: None }
    }

    /// Names the engine, which otherwise follows from the extension: a keyword such as `python` or `jruby`, Pig's class
    /// for one, or a `NAME` whose command is in the environment variable `UDF_ENGINE_NAME`.
    ///
    /// # Errors
    /// There is no such engine.
    pub fn using(self, engine: &str) -> Result<Self, Error> {
        Ok(Self { engine: Some(engine::named(engine)?), ..self })
    }

    /// Runs it with an engine of your own.
    pub fn with_engine(self, engine: impl Engine) -> Self {
        Self { engine: Some(Choice::Only(Arc::new(engine))), ..self }
    }

    /// Sets the namespace, which is otherwise the file's name without its extension.
    pub fn with_namespace(self, namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Sets how long a worker may take over one batch, in place of `UDF_SCRIPT_TIMEOUT`. Zero is no limit.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Script").field(&self.source.name).finish()
    }
}

/// What registration did.
#[derive(Clone, Debug)]
pub struct Registered {
    warnings: Vec<String>,
}

impl Registered {
    /// One for each function that is declared wrongly, as with a malformed schema. Calls to it fail with the same
    /// message, and the other functions work. One more if CPython or Ruby stands in for Jython or JRuby.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

mod sealed {
    /// Lets `RegisterScript` gain methods.
    pub trait Sealed {}

    impl Sealed for udf_runtime::Registry {}
}

/// Adds [`register_script`](Self::register_script) to [`Registry`].
pub trait RegisterScript: sealed::Sealed {
    /// Runs the script in a worker and adds all its functions, or none. Workers end when the functions are dropped.
    ///
    /// # Errors
    /// The interpreter is missing, the script fails or defines no function, or a function is already registered.
    fn register_script(&mut self, script: Script) -> Result<Registered, Error>;
}

impl RegisterScript for Registry {
    fn register_script(&mut self, script: Script) -> Result<Registered, Error> {
        let Script { source, engine, namespace, timeout } = script;
        let engine = engine.map_or_else(|| engine::for_file(&source.name), Ok)?;
        let namespace = namespace.unwrap_or_else(|| namespace_of(&source.name));
        let timeout = timeout.map_or_else(configured_timeout, Ok)?;
        let name = source.name.clone();
        let Started { pool, listing, interpreter, warning } = engine.start(source, timeout).map_err(Error::planning)?;
        let declarations = Declaration::all(&pool, &listing, interpreter.as_deref()).map_err(Error::planning)?;
        if declarations.is_empty() {
            return Err(Error::planning(format!("{name} exposes no function")));
        }
        let (mut added, mut warnings) = (Registry::new(), Vec::from_iter(warning));
        let mut by_name: BTreeMap<String, Vec<Arc<Declaration>>> = BTreeMap::new();
        for declaration in declarations {
            warnings
                .extend(declaration.problem().map(|problem| format!("{namespace}.{}: {problem}", declaration.name)));
            by_name.entry(declaration.name.to_lowercase()).or_default().push(declaration);
        }
        for namesakes in by_name.values() {
            let (overloads, clash) = overloads_of(&namespace, namesakes);
            for overload in overloads {
                added.add(&namespace, &namesakes[0].name, overload)?;
            }
            warnings.extend(clash);
        }
        self.extend(&added)?;
        warnings.dedup();
        Ok(Registered { warnings })
    }
}

/// The overloads of one name. If they clash, there is one that refuses every call, and its message.
fn overloads_of(namespace: &str, namesakes: &[Arc<Declaration>]) -> (Vec<Overload>, Option<String>) {
    let overloads: Vec<Overload> = namesakes.iter().flat_map(Declaration::overloads).collect();
    let mut trial = Registry::new();
    let added = overloads.iter().try_for_each(|overload| trial.add(namespace, &namesakes[0].name, overload.clone()));
    let Err(clash) = added else { return (overloads, None) };
    let clash = match namesakes.iter().find(|other| other.name != namesakes[0].name) {
        Some(other) => format!("{clash}; names ignore case, so `{}` is `{}`", other.name, namesakes[0].name),
        None => clash.to_string(),
    };
    let (anything, refusal) = (Signature::new(Vec::new(), Some(Type::Any)), clash.clone());
    let refusing = Overload::new(overloads[0].kind(), anything, move |_| Err(refusal.as_str().into()));
    (vec![refusing.with_location(&namesakes[0].location)], Some(clash))
}

fn namespace_of(file: &str) -> String {
    let stem = Path::new(file).file_stem().unwrap_or("script".as_ref());
    stem.to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "_")
}

fn configured_timeout() -> Result<Duration, Error> {
    let Some(given) = engine::variable(TIMEOUT_SETTING) else { return Ok(DEFAULT_TIMEOUT) };
    let seconds = given.to_str().and_then(|text| text.trim().parse().ok());
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(|| {
        Error::planning(format!(
            "{TIMEOUT_SETTING} is `{}`; it must be a number of seconds, or 0 for no limit",
            given.display()
        ))
    })
}

/// Lines keep their numbers, so that errors point at the right one.
fn unindented(source: &[u8]) -> Vec<u8> {
    let lines = || source.split_inclusive(|byte| *byte == b'\n');
    let indent = |line: &[u8]| line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let shared = lines().filter(|line| !line.trim_ascii().is_empty()).map(indent).min().unwrap_or(0);
    lines().flat_map(|line| &line[shared.min(indent(line))..]).copied().collect()
}

/// A script that [`embed!`](crate::embed) put in a library. Its methods are the macro's options.
pub struct Embedded(Result<Script, Error>);

#[allow(missing_docs, reason = "hidden, and named as the macro's options are")]
impl Embedded {
    pub fn new(path: &str, text: &[u8], module: &str) -> Self {
        let source = Source { name: path.to_owned(), path: None, text: text.to_vec() };
        Self(Ok(Script::new(source))).namespace(module.split("::").next().unwrap_or(module).trim_start_matches("r#"))
    }

    pub fn namespace(self, namespace: &str) -> Self {
        Self(self.0.map(|script| script.with_namespace(namespace)))
    }

    pub fn using(self, engine: &str) -> Self {
        Self(self.0.and_then(|script| script.using(engine)))
    }

    pub fn register(self, registry: &mut Registry) -> Result<(), Error> {
        for warning in registry.register_script(self.0?)?.warnings {
            // A host may have closed its standard error.
            _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
        Ok(())
    }
}

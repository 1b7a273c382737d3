//! Scripts through a registry, in the real interpreters.

mod aggregates;
mod cursors;
mod engines;
mod failures;
mod groovy;
mod python;
mod results;
mod ruby;
mod values;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::Duration;

use udf_runtime::arrow::array::{ArrayRef, Int64Array, StringArray};
use udf_runtime::{Error, Registry, Value};
use udf_scripts::{RegisterScript, Script};

/// The same functions in one language.
struct Shared {
    extension: &'static str,
    registry: Registry,
    warnings: Vec<String>,
}

impl Shared {
    fn path(extension: &str) -> PathBuf {
        format!("tests/scripts/fixtures/shared.{extension}").into()
    }

    fn load(extension: &'static str) -> Mutex<Self> {
        let mut registry = Registry::new();
        let script = Script::file(Self::path(extension)).unwrap().with_timeout(Duration::from_secs(60));
        let warnings = registry.register_script(script).unwrap().warnings().to_vec();
        Mutex::new(Self { extension, registry, warnings })
    }
}

/// Tests take turns, so that they share one worker: Groovy's takes seconds to start.
fn shared(language: usize) -> MutexGuard<'static, Shared> {
    static SCRIPTS: [LazyLock<Mutex<Shared>>; 3] = [
        LazyLock::new(|| Shared::load("py")),
        LazyLock::new(|| Shared::load("rb")),
        LazyLock::new(|| Shared::load("groovy")),
    ];
    SCRIPTS[language].lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn each_language() -> impl Iterator<Item = MutexGuard<'static, Shared>> {
    (0..3).map(shared).inspect(|script| println!("in {}", script.extension))
}

fn inline(name: &str, source: impl Into<Vec<u8>>) -> Registry {
    let mut registry = Registry::new();
    assert_eq!(registry.register_script(Script::inline(name, source)).unwrap().warnings(), [""; 0]);
    registry
}

fn refusal(script: Script) -> String {
    Registry::new().register_script(script).unwrap_err().to_string()
}

fn longs<T: Into<Option<i64>>>(values: impl IntoIterator<Item = T>) -> ArrayRef {
    Arc::new(values.into_iter().map(Into::into).collect::<Int64Array>())
}

fn texts<'a, T: Into<Option<&'a str>>>(values: impl IntoIterator<Item = T>) -> ArrayRef {
    Arc::new(values.into_iter().map(Into::into).collect::<StringArray>())
}

fn column(ty: &str, values: &[Value<'_>]) -> ArrayRef {
    Value::to_array(values, &ty.parse().unwrap()).unwrap()
}

fn shown(array: &ArrayRef) -> String {
    Value::from_array(array).unwrap().iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
}

/// The results as messages show values.
#[track_caller]
fn call(registry: &Registry, name: &str, arrays: &[ArrayRef]) -> String {
    shown(&registry.call(name, arrays).unwrap())
}

#[track_caller]
fn failure(registry: &Registry, name: &str, arrays: &[ArrayRef]) -> Error {
    registry.call(name, arrays).unwrap_err()
}

fn names(registry: &Registry) -> Vec<&str> {
    registry.functions().map(|function| function.name()).collect()
}

#[track_caller]
fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}

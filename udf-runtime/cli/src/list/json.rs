//! `registry.json`. Other programs read it: within a format version, keys may be added but never changed or removed.

use serde_json::{Value, json};
use udf_runtime::{Function, Overload, Registry, Schema};

use super::{Parameter, parameters};

pub const FORMAT_VERSION: u32 = 1;

/// `version` is that of the library's crate.
pub fn render(registry: &Registry, version: Option<&str>) -> String {
    let functions: Vec<Value> = registry.functions().chain(registry.derived()).map(function).collect();
    let file = json!({ "format_version": FORMAT_VERSION, "functions": functions });
    format!("{:#}", with_set(file, [("version", version.into())]))
}

/// Adds the keys that are set, so that the file of a library which uses none of them stays as it was.
fn with_set<const N: usize>(mut object: Value, keys: [(&str, Value); N]) -> Value {
    for (key, value) in keys.into_iter().filter(|(_, value)| !matches!(value, Value::Null | Value::Bool(false))) {
        object[key] = value;
    }
    object
}

fn literal(value: &udf_runtime::Value) -> Value {
    json!({ "type": value.ty().to_string(), "literal": value.to_string() })
}

fn function(function: &Function) -> Value {
    // The linker's order changes from build to build.
    let mut overloads: Vec<&Overload> = function.overloads().iter().collect();
    overloads.sort_by_cached_key(|overload| overload.signature().to_string());
    let object = json!({
        "namespace": function.namespace(),
        "name": function.name(),
        "qualified_name": function.qualified_name(),
        "kind": function.kind().to_string(),
        "docs": function.docs(),
        "overloads": overloads.into_iter().map(overload).collect::<Vec<_>>(),
    });
    with_set(object, [("derived", function.is_derived().into())])
}

fn overload(overload: &Overload) -> Value {
    let properties = overload.properties();
    let (implementation, interpreter) = split_interpreter(overload.spec().implementation());
    let object = json!({
        "signature": overload.signature().to_string(),
        "parameters": parameters(overload).map(parameter).collect::<Vec<_>>(),
        "spec": {
            "implementation": implementation,
            "arguments": overload.spec().arguments().iter().map(literal).collect::<Vec<_>>(),
        },
        "output": overload.output().map(Schema::to_string),
        "partial": overload.partial().map(Schema::to_string),
        "volatile": overload.is_volatile(),
        "exact": overload.is_exact(),
        "docs": overload.docs(),
    });
    with_set(
        object,
        [
            ("shortened", overload.is_shortened().into()),
            ("ordered", properties.is_ordered.into()),
            ("lacks_merge", properties.lacks_merge.into()),
            ("storable", properties.is_storable.into()),
            ("secret", properties.is_secret.into()),
            ("innocuous", properties.is_innocuous.into()),
            ("batch", properties.batch.into()),
            ("concurrency", properties.concurrency.into()),
            ("deprecated", properties.deprecated.clone().into()),
            ("interpreter", interpreter.into()),
        ],
    )
}

/// A Jython or JRuby script's implementation ends with the interpreter that was chosen for it.
fn split_interpreter(implementation: &str) -> (&str, Option<&str>) {
    match implementation.split_once(" on ") {
        Some((own, interpreter)) if own.starts_with("jython:") || own.starts_with("jruby:") => (own, Some(interpreter)),
        _ => (implementation, None),
    }
}

fn parameter(parameter: Parameter) -> Value {
    let object = json!({
        "name": parameter.name,
        "type": parameter.ty.to_string(),
        "strict": parameter.is_strict,
        "constant": parameter.is_constant,
        "variadic": parameter.is_variadic,
    });
    with_set(object, [("default", parameter.default.map(literal).into())])
}

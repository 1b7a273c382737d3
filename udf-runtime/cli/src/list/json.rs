//! `registry.json`. Other programs read it: within a format version, keys may be added but never changed or removed.

use serde_json::{Value, json};
use udf_runtime::{Function, Overload, Registry, Schema};

use super::{Parameter, parameters};

const FORMAT_VERSION: u32 = 1;

pub fn render(registry: &Registry) -> String {
    let functions: Vec<Value> = registry.functions().map(function).collect();
    format!("{:#}", json!({ "format_version": FORMAT_VERSION, "functions": functions }))
}

fn function(function: &Function) -> Value {
    // The linker's order changes from build to build.
    let mut overloads: Vec<&Overload> = function.overloads().iter().collect();
    overloads.sort_by_cached_key(|overload| overload.signature().to_string());
    json!({
        "namespace": function.namespace(),
        "name": function.name(),
        "qualified_name": function.qualified_name(),
        "kind": function.kind().to_string(),
        "docs": function.docs(),
        "overloads": overloads.into_iter().map(overload).collect::<Vec<_>>(),
    })
}

fn overload(overload: &Overload) -> Value {
    let argument = |value: &udf_runtime::Value| json!({ "type": value.ty().to_string(), "literal": value.to_string() });
    json!({
        "signature": overload.signature().to_string(),
        "parameters": parameters(overload).map(parameter).collect::<Vec<_>>(),
        "spec": {
            "implementation": overload.spec().implementation(),
            "arguments": overload.spec().arguments().iter().map(argument).collect::<Vec<_>>(),
        },
        "output": overload.output().map(Schema::to_string),
        "partial": overload.partial().map(Schema::to_string),
        "volatile": overload.is_volatile(),
        "exact": overload.is_exact(),
        "docs": overload.docs(),
    })
}

fn parameter(parameter: Parameter) -> Value {
    json!({
        "name": parameter.name,
        "type": parameter.ty.to_string(),
        "strict": parameter.is_strict,
        "constant": parameter.is_constant,
        "variadic": parameter.is_variadic,
    })
}

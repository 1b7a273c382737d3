//! The library's functions, as the catalog lists and finds them.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use udf_runtime::{Error, Registry};

pub(crate) fn registry() -> Result<&'static Registry, Error> {
    static REGISTRY: LazyLock<Result<Registry, Error>> = LazyLock::new(Registry::linked);
    REGISTRY.as_ref().map_err(Clone::clone)
}

/// The names in a namespace or, if it is empty, the shortest name of every function.
pub(crate) fn list(namespace: &str) -> Result<Json, Error> {
    let all = registry()?.host_names(|_| false);
    let prefix = format!("{}.", namespace.to_lowercase());
    let names = all.iter().filter_map(|host| match namespace {
        "" => host.names.last().map(String::as_str),
        _ => host.dotted.strip_prefix(&prefix),
    });
    Ok(names.collect())
}

/// A function's name and help, or null.
pub(crate) fn find(name: &str) -> Result<Json, Error> {
    let function = match registry()?.function(name) {
        Ok(function) => function,
        // Spark would only say that there is no such function. Planning the call says which ones to choose from.
        Err(error) if is_bare_name(name)? => return Ok(json!({ "name": name, "description": error.to_string() })),
        Err(_) => return Ok(Json::Null),
    };
    let calls = function.overloads().iter().map(|overload| format!("{function}({})\n", overload.signature()));
    let description = calls.chain([function.docs()]).collect::<String>();
    Ok(json!({ "name": function.to_string(), "description": description.trim_end() }))
}

fn is_bare_name(name: &str) -> Result<bool, Error> {
    let name = name.to_lowercase();
    let plain = name.strip_prefix("try_").unwrap_or(&name);
    Ok(registry()?.functions().any(|function| function.name().to_lowercase() == plain))
}

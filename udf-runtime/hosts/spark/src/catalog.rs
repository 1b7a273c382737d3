//! Answers what `Planner.java` asks at analysis.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use udf_runtime::host::linked;
use udf_runtime::{Function, FunctionKind, HostNames, Registry, Result};

use crate::plan::Request;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    /// The names in a namespace or, if it is empty, the shortest name of every function.
    List(String),
    /// One function, or null.
    Find(String),
    /// Every function, with its names that hold its namespace.
    Qualified {},
    Plan(Request),
}

pub(crate) fn describe(question: &str) -> Result<String> {
    let registry = linked()?;
    let reply = match serde_json::from_str(question)? {
        Question::List(namespace) => list(registry, &namespace),
        Question::Find(name) => find(registry, &name),
        Question::Qualified {} => {
            let entry = |host: &HostNames| described(&host.function, &host.names);
            registry.host_names(|_| true).iter().map(entry).collect()
        }
        Question::Plan(request) => request.describe()?,
    };
    Ok(reply.to_string())
}

fn list(registry: &Registry, namespace: &str) -> Json {
    let (all, prefix) = (registry.host_names(|_| false), format!("{}.", namespace.to_lowercase()));
    let names = all.iter().filter_map(|host| match namespace {
        "" => host.names.last().map(String::as_str),
        _ => host.dotted.strip_prefix(&prefix),
    });
    names.collect()
}

fn find(registry: &Registry, name: &str) -> Json {
    let lower = name.to_lowercase();
    let is_bare = |function: &Function| function.name().to_lowercase() == lower.strip_prefix("try_").unwrap_or(&lower);
    match registry.function(name) {
        Ok(function) => described(function, &[]),
        // Spark would only say that there is no such function. Planning the call says which ones to choose from.
        Err(error) if registry.functions().any(is_bare) => json!({ "name": name, "description": error.to_string() }),
        Err(_) => Json::Null,
    }
}

fn described(function: &Function, names: &[String]) -> Json {
    let calls = function.overloads().iter().map(|overload| format!("{function}({})\n", overload.signature()));
    let description = calls.chain([function.help()]).collect::<String>();
    let is_table = function.kind() == FunctionKind::Table;
    json!({ "name": function.to_string(), "description": description.trim_end(), "names": names, "table": is_table })
}

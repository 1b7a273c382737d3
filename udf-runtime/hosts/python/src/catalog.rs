//! `functions.json`: what the wheel's modules need to know of a function before any engine is loaded.

use serde_json::{Map, Value as Json, json};
use udf_runtime::{Function, FunctionKind, Overload, Type, Value};

/// `python` is its name in the generated modules.
pub fn entry(function: &Function, python: &str, overloads: Vec<String>) -> Json {
    let all = function.overloads();
    let arity = all.iter().map(|overload| overload.signature().fixed().len()).max().unwrap_or(0);
    let takes_list = |position: usize| {
        let mut parameters = all.iter().filter_map(|overload| overload.signature().parameter(position));
        parameters.any(|ty| ty.is_container() || *ty == Type::Any)
    };
    // One that the overloads disagree on is left out.
    let default = |position: usize| {
        let mut values = all.iter().filter_map(|overload: &Overload| overload.default(position));
        let first = values.next()?;
        values.all(|other| other == first).then_some((position.to_string(), plain(first)?))
    };
    json!({
        "python": python,
        "sql": function.qualified_name(),
        "kind": match function.kind() {
            FunctionKind::Scalar => "scalar",
            FunctionKind::Aggregate => "aggregate",
            FunctionKind::Table => "table",
        },
        "is_try": function.is_try(),
        "volatile": function.is_volatile(),
        "ordered": function.is_ordered(),
        "help": function.help(),
        "overloads": overloads,
        "arity": arity,
        // The last stands for any further position.
        "takes_list": (0..=arity).map(takes_list).collect::<Vec<_>>(),
        "defaults": (0..arity).filter_map(default).collect::<Map<_, _>>(),
        "spark_batch": udf_spark::package::batch_type(function),
    })
}

fn plain(value: &Value<'_>) -> Option<Json> {
    Some(match value {
        Value::Null => Json::Null,
        Value::Boolean(flag) => json!(flag),
        Value::CharArray(text) => json!(text),
        Value::Float(_) | Value::Double(_) => serde_json::Number::from_f64(value.as_f64()?)?.into(),
        Value::BigDecimal(_) => return None,
        whole => json!(whole.to_string().parse::<i64>().ok()?),
    })
}

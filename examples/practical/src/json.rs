use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value as Json;
use serde_json::value::RawValue;
use serde_json_path::{JsonPath, ParseError, PathElement};
use udf_runtime::prelude::*;

struct JsonExtract(JsonPath);

/// The first value at a constant JSONPath, as in `json_extract('{"tags": ["a", "b"]}', '$.tags[1]')`.
///
/// A string loses its quotes, and any other value is as the document spells it. It is null where the path leads to
/// nothing or to a JSON null. Text that is not JSON is an error.
#[udf]
impl JsonExtract {
    fn new(path: &str) -> Result<Self, ParseError> {
        JsonPath::parse(path).map(Self)
    }

    fn eval<'a>(&self, document: &'a str) -> Result<Option<Cow<'a, str>>> {
        let parsed: Json = serde_json::from_str(document)?;
        let matches = self.0.query_located(&parsed);
        let Some(first) = matches.iter().next() else { return Ok(None) };
        Ok(match first.node() {
            Json::Null => None,
            Json::String(text) => Some(text.clone().into()),
            // A parsed number may have lost digits, so the answer is cut from the document.
            _ => Some(first.location().iter().try_fold(document.trim(), child)?.into()),
        })
    }
}

fn child<'a>(parent: &'a str, step: &PathElement<'_>) -> Result<&'a str> {
    let child: Option<&RawValue> = match step {
        PathElement::Name(name) => serde_json::from_str::<HashMap<String, _>>(parent)?.remove(*name),
        PathElement::Index(index) => serde_json::from_str::<Vec<_>>(parent)?.get(*index).copied(),
    };
    Ok(child.ok_or("the path is not in the document")?.get())
}

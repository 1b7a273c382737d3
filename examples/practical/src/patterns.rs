use std::collections::HashMap;

use regex::Regex;
use udf_runtime::Scratch;
use udf_runtime::prelude::*;

/// Whether the text matches a regular expression, which may differ from row to row.
#[udf]
fn matches(text: &str, pattern: &str, compiled: &mut Scratch<HashMap<String, Regex>>) -> Result<bool> {
    const MOST_KEPT: usize = 256;
    if let Some(regex) = compiled.get(pattern) {
        return Ok(regex.is_match(text));
    }
    if compiled.len() == MOST_KEPT {
        compiled.clear();
    }
    Ok(compiled.entry(pattern.to_owned()).or_insert(Regex::new(pattern)?).is_match(text))
}

//! Authors' names and text, as Python may have them.

use std::collections::HashSet;
use std::fmt::Write;

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The standard library's modules, which would hide ours, and the engines', which ours would overwrite.
const TAKEN_MODULES: &str = include_str!("taken_modules.txt");

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

/// The name to import a library by.
pub fn module(library: &str) -> String {
    let name = spelled(library).trim_end_matches('_').to_owned();
    if is_among(KEYWORDS, &name) || is_among(TAKEN_MODULES, &name) { format!("{name}_udf") } else { name }
}

/// ASCII only, since Python folds other letters together, and never with a leading `_`, which marks the module's own.
fn spelled(name: &str) -> String {
    let name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let name = name.trim_start_matches('_');
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name.to_owned() } else { format!("f_{name}") }
}

/// Whether Python source can use this name as it is.
pub fn is_plain(name: &str) -> bool {
    spelled(name) == name && !is_among(KEYWORDS, name)
}

/// The identifiers in use in a module or a list of parameters.
#[derive(Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    /// Takes exactly this name, if it is plain and free.
    pub fn claim(&mut self, name: &str) -> bool {
        is_plain(name) && self.0.insert(name.to_owned())
    }

    /// Takes the free identifier that is nearest to this name.
    pub fn nearest(&mut self, name: &str) -> String {
        let mut name = spelled(name);
        while !self.claim(&name) {
            name.push('_');
        }
        name
    }
}

/// A string literal on one line.
pub fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('\n', "\\n"))
}

/// A string literal that keeps its lines.
pub fn docstring(text: &str, indent: &str) -> String {
    let text = escaped(text);
    let indented = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") };
    format!("{indent}\"\"\"{}{indent}\"\"\"\n", text.lines().map(indented).collect::<String>().trim_start())
}

/// ASCII only, so that no line can change how the file is decoded.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(escaped, "\\{c}"),
            '\n' | ' '..='~' => write!(escaped, "{c}"),
            ..='\u{ffff}' => write!(escaped, "\\u{:04x}", u32::from(c)),
            _ => write!(escaped, "\\U{:08x}", u32::from(c)),
        };
    }
    escaped
}

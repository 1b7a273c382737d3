//! The shape of the source: the runtime's layers, and what is left to a host.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom. Each module uses only those before it.
const LAYERS: [&str; 16] = [
    "error",
    "interrupt",
    "types",
    "value",
    "column",
    "typed",
    "text",
    "contract",
    "adapters",
    "registry",
    "resolve",
    "kernel",
    "bound",
    "host",
    "abi",
    "tester",
];

fn runtime() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../udf-runtime")
}

/// Each Rust file at or under a path, without its comments and its notes for compile errors.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let is_prose = |line: &&str| ["//", "note = "].iter().any(|start| line.trim_start().starts_with(start));
    let code: Vec<_> = text.lines().filter(|line| !is_prose(line)).collect();
    vec![(path.to_owned(), code.join("\n"))]
}

#[test]
fn each_module_of_the_runtime_uses_only_those_below_it() {
    let (root, mut uses) = (runtime().join("src"), 0);
    for (path, code) in sources(&root).into_iter().filter(|(path, _)| !path.ends_with("src/lib.rs")) {
        let inside = path.strip_prefix(&root).unwrap().with_extension("");
        let module = inside.iter().next().unwrap().to_str().unwrap();
        let layer = LAYERS.iter().position(|name| *name == module).unwrap_or_else(|| panic!("place `{module}`"));
        let depth = inside.iter().count() - usize::from(inside.ends_with("mod"));
        assert!(!code.contains(&"super::".repeat(depth)), "{inside:?} reaches the root through `super`");
        for after in code
            .replace("$crate::", "")
            .replace("udf_runtime::export", "")
            .replace("udf_runtime::", "crate::")
            .split("crate::")
            .skip(1)
        {
            let used = after.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(LAYERS[..=layer].contains(&used), "{inside:?} uses `crate::{used}`, which is no module below it");
            uses += 1;
        }
    }
    assert!(uses > 200, "only {uses} imports were seen");
}

#[test]
fn no_host_uses_a_hidden_item_or_does_the_work_of_the_kit() {
    let forbidden = [
        ("udf_runtime::__private", "a hidden item"),
        ("udf_runtime::abi", "a hidden item"),
        ("udf_schema", "a crate that is not promised"),
        ("LruCache", "`host::Calls`"),
        ("Registry::linked", "`host::linked`"),
        ("changed after it was planned", "`Planned::confirm`"),
        ("is_try() &&", "`host::catches`"),
    ];
    let hosts = sources(&runtime().join("hosts"));
    assert!(hosts.len() > 50);
    for (path, code) in hosts {
        for (text, instead) in forbidden {
            assert!(!code.contains(text), "{path:?} has `{text}`: see {instead}");
        }
    }
}

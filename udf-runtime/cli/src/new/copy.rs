//! The copy of the toolkit's source that this command carries.

use std::borrow::Cow;

/// By their paths in a checkout. There are none in a command that was built from an archive of `cargo package`.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/toolkit.rs"));

/// Where it lies in a new crate.
pub const FOLDER: &str = "vendor/udf";

pub fn exists() -> bool {
    !FILES.is_empty()
}

pub fn file(path: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|(own, _)| *own == path).map(|(_, contents)| *contents)
}

/// By their paths in a new crate.
pub fn files() -> impl Iterator<Item = (String, Cow<'static, [u8]>)> {
    FILES.iter().map(|&(path, contents)| {
        let contents = if path == "Cargo.toml" { without_absent_members(contents).into() } else { contents.into() };
        (format!("{FOLDER}/{path}"), contents)
    })
}

/// The workspace's manifest has one member on each line.
fn without_absent_members(manifest: &[u8]) -> Vec<u8> {
    let is_absent = |line: &str| {
        let member = line.trim().strip_prefix('"').and_then(|line| line.strip_suffix("\","));
        let is_ours = |member: &&str| ["examples/", "tests", "ui-tests"].iter().any(|start| member.starts_with(start));
        member.filter(is_ours).is_some_and(|member| file(&format!("{member}/Cargo.toml")).is_none())
    };
    String::from_utf8_lossy(manifest).split_inclusive('\n').filter(|line| !is_absent(line)).collect::<String>().into()
}

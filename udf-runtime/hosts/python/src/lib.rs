//! Packages a library as a Python wheel, which serves Polars and loads the other hosts' packages.

#![doc(hidden)]

mod archive;
mod form;
mod module;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{ARCH, OS};
use std::fs;

use anyhow::{Context, Result};
use archive::Archive;
use udf_package::staged::Staged;
use udf_package::{Built, WheelPart};

/// The package's files that belong to no one host.
const SUPPORT: [(&str, &str); 3] = [
    ("_engines.py", include_str!("../python/_engines.py")),
    ("_library.py", include_str!("../python/_library.py")),
    ("py.typed", ""),
];

pub fn write(built: &Built) -> Result<Vec<String>> {
    let (name, version) = (names::module(&built.name), version(&built.version));
    let path = built.out.join(format!("{name}-{version}-{}.whl", tag()));
    let hosts = Hosts::of(built);
    if hosts.files.is_empty() {
        // A wheel from an earlier build would hold an older library.
        if path.exists() {
            fs::remove_file(&path).with_context(|| format!("cannot remove the outdated {}", path.display()))?;
        }
        return Ok(vec![
            "Python: left out, since the library has no `udf_polars::export!();` or other host".to_owned(),
        ]);
    }
    let module = module::generate(&built.name, &built.registry);
    let mut staged = Staged::create(&path)?;
    pack(built, &hosts, (&name, &version), &module.source, &mut staged.file)
        .with_context(|| format!("cannot write {}", path.display()))?;
    staged.commit()?;

    let shown = path.to_string_lossy();
    let mut lines = vec![format!("Python: pip install {}  # then: import {name}", shlex::try_quote(&shown)?)];
    lines.extend(hosts.left_out.get("Polars").map(|why| format!("  Polars is left out; {why}")));
    lines.extend(module.renamed.iter().map(|(own, python)| format!("  {own:?} is {name}.{python} in Python")));
    Ok(lines)
}

fn pack(built: &Built, hosts: &Hosts, (name, version): (&str, &str), module: &str, file: &mut fs::File) -> Result<()> {
    let mut archive = Archive::new(file);
    let mut record = serde_json::json!({
        "name": built.name,
        "platform": format!("{OS}-{ARCH}"),
        "files": hosts.files,
        "left_out": hosts.left_out,
    });
    hosts.facts.iter().for_each(|(name, fact)| record[name] = fact.as_str().into());
    let record = format!("{record:#}\n");
    for (file, text) in [("__init__.py", module), ("library.json", &record)].iter().chain(&SUPPORT).chain(&hosts.python)
    {
        archive.add(&format!("{name}/{file}"), text.as_bytes())?;
    }
    for file in hosts.files.values().collect::<BTreeSet<_>>() {
        archive.add(&format!("{name}/{file}"), &fs::read(built.out.join(file))?)?;
    }
    let info = format!("{name}-{version}.dist-info");
    let metadata = format!(
        "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n\
         Summary: Functions for Polars, DuckDB, SQLite and Spark\nRequires-Python: >=3.10\n"
    );
    archive.add(&format!("{info}/METADATA"), metadata.as_bytes())?;
    let wheel = format!("Wheel-Version: 1.0\nGenerator: udf\nRoot-Is-Purelib: false\nTag: {}\n", tag());
    archive.add(&format!("{info}/WHEEL"), wheel.as_bytes())?;
    archive.finish(&format!("{info}/RECORD"))
}

/// The hosts' parts together, with the files by their names in `out`.
#[derive(Default)]
struct Hosts {
    python: Vec<(&'static str, &'static str)>,
    files: BTreeMap<&'static str, String>,
    left_out: BTreeMap<&'static str, String>,
    facts: Vec<(&'static str, String)>,
}

impl Hosts {
    fn of(built: &Built) -> Self {
        let duckdb = udf_duckdb::package::wheel_part(built);
        // DuckDB's extension is the library and a footer, so it saves the wheel a copy.
        let library = duckdb.files[0].1.clone().unwrap_or_else(|_| built.library.clone());
        let others = [udf_polars::package::wheel_part, udf_sqlite::package::wheel_part, udf_spark::package::wheel_part];
        let mut hosts = Self::default();
        for WheelPart { python, files, facts } in others.map(|part| part(built)).into_iter().chain([duckdb]) {
            hosts.python.extend(python);
            hosts.facts.extend(facts);
            for (host, file) in files {
                match file.map(|path| if path == built.library { library.clone() } else { path }) {
                    Ok(path) => hosts.files.insert(host, path.file_name().unwrap_or_default().to_string_lossy().into()),
                    Err(why) => hosts.left_out.insert(host, why),
                };
            }
        }
        hosts
    }
}

/// pip refuses a wheel whose tag names another platform.
fn tag() -> String {
    match (OS, ARCH) {
        ("macos", "aarch64") => "py3-none-macosx_11_0_arm64".to_owned(),
        ("macos", _) => format!("py3-none-macosx_10_12_{ARCH}"),
        (_, "x86") => format!("py3-none-{OS}_i686"),
        (_, "powerpc64") => format!("py3-none-{OS}_ppc64le"),
        _ => format!("py3-none-{OS}_{ARCH}"),
    }
}

/// Cargo's version as Python spells it. Any pre-release is a development release, with its label kept after a `+`.
fn version(cargo: &str) -> String {
    let Some(at) = cargo.find(['-', '+']) else { return cargo.to_owned() };
    let (release, label) = cargo.split_at(at);
    let stage = if label.starts_with('-') { ".dev0" } else { "" };
    let words: Vec<&str> = label.split(['-', '+', '.']).filter(|word| !word.is_empty()).collect();
    let local = if words.is_empty() { String::new() } else { format!("+{}", words.join(".").to_lowercase()) };
    format!("{release}{stage}{local}")
}

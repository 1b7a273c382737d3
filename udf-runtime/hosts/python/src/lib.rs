//! Packages a library as a Python wheel, which serves Polars and loads the other hosts' packages.

#![doc(hidden)]

mod archive;
mod form;
mod module;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use archive::Archive;
use udf_package::Built;
use udf_package::staged::Staged;

/// The package's files that are the same for every library.
const SUPPORT: [(&str, &str); 6] = [
    ("_constants.py", include_str!("../python/_constants.py")),
    ("_engines.py", include_str!("../python/_engines.py")),
    ("_library.py", include_str!("../python/_library.py")),
    ("_polars.py", include_str!("../python/_polars.py")),
    ("_types.py", include_str!("../python/_types.py")),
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
    let record = serde_json::json!({
        "name": built.name,
        "platform": format!("{OS}-{ARCH}"),
        "files": hosts.files,
        "left_out": hosts.left_out,
        "duckdb_release": udf_duckdb::package::RELEASE,
        "spark_catalog": udf_spark::package::catalog_class(&built.name),
    });
    let record = format!("{record:#}\n");
    for (file, text) in [("__init__.py", module), ("library.json", &record)].into_iter().chain(SUPPORT) {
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

/// By the hosts' names in `_library.py`: the file in `out` that each loads, or why there is none.
#[derive(Default)]
struct Hosts {
    files: BTreeMap<&'static str, String>,
    left_out: BTreeMap<&'static str, String>,
}

impl Hosts {
    fn of(built: &Built) -> Self {
        let name = &built.name;
        let written = |suffix: &str| Some(built.out.join(format!("{name}.{suffix}"))).filter(|path| path.exists());
        let has_duckdb = built.exports(&format!("{name}_init_c_api_v2"));
        let extension = written("duckdb_extension").filter(|_| has_duckdb);
        // DuckDB's extension is the library and a footer, so it saves the wheel a copy.
        let library =
            |symbol: &str| built.exports(symbol).then(|| extension.as_ref().unwrap_or(&built.library).clone());
        let export = |host: &str| add_export(&format!("udf_{host}::export!({name})"));

        let mut hosts = Self::default();
        hosts.add("Polars", library("_polars_plugin_udf"), add_export("udf_polars::export!()"));
        hosts.add("SQLite", library("sqlite3_extension_init"), export("sqlite"));
        hosts.add("DuckDB", extension.clone(), export("duckdb"));
        hosts.add("DuckDB v1", written("v1.duckdb_extension").filter(|_| has_duckdb), export("duckdb"));
        hosts.add("Spark", written("jar"), "`udf build` wrote no jar, and says why when it runs".to_owned());
        hosts
    }

    fn add(&mut self, host: &'static str, path: Option<PathBuf>, otherwise: String) {
        match path.as_ref().and_then(|path| path.file_name()) {
            Some(file) => self.files.insert(host, file.to_string_lossy().into_owned()),
            None => self.left_out.insert(host, otherwise),
        };
    }
}

fn add_export(line: &str) -> String {
    format!("add `{line};` to the library and run `udf build` again")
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

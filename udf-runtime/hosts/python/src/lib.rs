//! Packages a library as a Python wheel, which serves Polars and eager calls, and loads the other hosts' packages.

#![doc(hidden)]

mod archive;
mod catalog;
mod flavour;
mod form;
mod module;
mod names;
mod tag;

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;

use anyhow::Result;
use archive::Archive;
use module::Modules;
use udf_package::{Built, Dist, Library, WheelFile, WheelPart};

/// The package's files that belong to no one host.
const SUPPORT: [(&str, &str); 8] = [
    ("_catalog.py", include_str!("../python/_catalog.py")),
    ("_datafusion.py", include_str!("../python/_datafusion.py")),
    ("_forms.py", include_str!("../python/_forms.py")),
    ("_ibis.py", include_str!("../python/_ibis.py")),
    ("_types.py", include_str!("../python/_types.py")),
    ("_engines.py", include_str!("../python/_engines.py")),
    ("_library.py", include_str!("../python/_library.py")),
    ("py.typed", ""),
];

pub fn write(built: &Built, dist: &mut Dist) -> Result<Vec<String>> {
    let (name, version) = (names::module(&built.name), version(&built.version));
    let (module, stem) = (module::generate(&built.name, &version, &built.registry), format!("{name}-{version}"));
    let (mut lines, mut notes) = (Vec::new(), Vec::new());
    for library in &built.libraries {
        for file in fs::read_dir(dist.path("")).into_iter().flatten().flatten().map(|entry| entry.file_name()) {
            let tag = file.to_str().and_then(|file| file.strip_prefix(&format!("{stem}-"))?.strip_suffix(".whl"));
            if tag.is_some_and(|tag| tag::is_for(tag, library.platform)) {
                dist.outdate(file);
            }
        }
        let parts = [
            udf_duckdb::package::wheel_part(built, library),
            udf_polars::package::wheel_part(built),
            udf_polars::package::eager_part(built),
            udf_sqlite::package::wheel_part(built),
            udf_spark::package::wheel_part(built, library, dist)?,
        ];
        if parts.iter().all(|part| part.file.is_err()) {
            lines = vec!["Python: left out, since the library has no `udf_polars::export!();` or other host".into()];
            continue;
        }
        let polars = parts.iter().find(|part| part.host == "Polars").and_then(|part| part.file.as_ref().err());
        notes = polars.map(|why| format!("  Polars and eager calls are left out; {why}")).into_iter().collect();
        notes.extend(module.renamed.iter().map(|(own, python)| format!("  {own} is {name}.{python} in Python")));

        let (tag, files) = (tag::of(library), package_files(built, library, parts, &module));
        let path = dist.add(format!("{stem}-{tag}.whl"), pack((&name, &version, &tag), &files)?);
        lines
            .push(format!("Python: pip install {}  # then: import {name}", shlex::try_quote(&path.to_string_lossy())?));
        lines.extend(tag::unportable_links(library).map(|links| {
            format!("  It is not a manylinux wheel, since the library links {links}; `auditwheel repair` adds those")
        }));
    }
    Ok([lines, notes].concat())
}

/// What lies in the package's folder, by name.
fn package_files(
    built: &Built,
    library: &Library,
    parts: impl IntoIterator<Item = WheelPart>,
    modules: &Modules,
) -> BTreeMap<String, Vec<u8>> {
    let mut sources = SUPPORT.to_vec();
    let mut record =
        serde_json::json!({ "name": built.name, "platform": library.platform.to_string(), "left_out": {} });
    let mut shared = (library.path.file_name().unwrap_or_default().to_string_lossy().into_owned(), Vec::new());
    let (mut files, mut sharers) = (BTreeMap::new(), Vec::new());
    for WheelPart { python, host, file, facts } in parts {
        sources.extend(python);
        facts.into_iter().for_each(|(name, fact)| record[name] = fact.into());
        match file {
            Err(why) => record["left_out"][host] = why.into(),
            Ok(WheelFile::Library) => sharers.push(host),
            Ok(WheelFile::LibraryAs(name, footer)) => {
                shared = (name, footer);
                sharers.push(host);
            }
            Ok(WheelFile::Own(name, contents)) => {
                record["files"][host] = name.as_str().into();
                files.insert(name, contents);
            }
        }
    }
    modules.submodules.iter().for_each(|(usual, name)| record["forms"][usual] = name.as_str().into());
    files.extend(modules.files.iter().map(|(name, text)| (name.clone(), text.clone().into_bytes())));
    let (name, footer) = shared;
    sharers.into_iter().for_each(|host| record["files"][host] = name.as_str().into());
    record["library"] = name.as_str().into();
    files.insert(name, [&library.bytes[..], &footer].concat());
    files.insert("library.json".to_owned(), format!("{record:#}\n").into_bytes());
    files.extend(sources.into_iter().map(|(name, text)| (name.to_owned(), text.into())));
    files
}

fn pack((name, version, tag): (&str, &str, &str), files: &BTreeMap<String, Vec<u8>>) -> Result<Vec<u8>> {
    let mut wheel = Cursor::new(Vec::new());
    let mut archive = Archive::new(&mut wheel);
    files.iter().try_for_each(|(file, contents)| archive.add(&format!("{name}/{file}"), contents))?;
    let info = format!("{name}-{version}.dist-info");
    let metadata = format!(
        "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n\
         Summary: Functions for pandas, Polars, DuckDB, SQLite and Spark\nRequires-Python: >=3.10\n"
    );
    archive.add(&format!("{info}/METADATA"), metadata.as_bytes())?;
    let about = format!("Wheel-Version: 1.0\nGenerator: udf\nRoot-Is-Purelib: false\nTag: {tag}\n");
    archive.add(&format!("{info}/WHEEL"), about.as_bytes())?;
    archive.finish(&format!("{info}/RECORD"))?;
    Ok(wheel.into_inner())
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

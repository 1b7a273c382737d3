//! Packages a library as DuckDB extensions: the shared library, and a footer that says what may load it.

use std::env::consts::{ARCH, OS};
use std::fs;

use anyhow::Result;
use udf_package::{Built, WheelPart, staged};

use crate::catalog::is_builtin;
use crate::v1::{OLDEST_RELEASE, plan::left_out as left_out_of_v1};
pub use crate::v2::RELEASE;

/// The v1 file claims to need only this, so that an older DuckDB lets it say which release it does need.
const FIRST_STABLE_INTERFACE: &str = "v1.2.0";

pub fn write(built: &Built) -> Result<Vec<String>> {
    // DuckDB finds the entry point by the file's name, in lower case.
    let name = built.name.to_lowercase();
    if !built.exports(&format!("{name}_init_c_api_v2")) {
        return Ok(vec![format!("DuckDB: left out, since the library has no `udf_duckdb::export!({name});`")]);
    }
    let library = fs::read(&built.library)?;
    let load = |file: String, interface: &str, release: &str| -> Result<String> {
        let path = std::path::absolute(built.out.join(file))?;
        staged::write(&path, &[&library[..], &footer(interface, release, &built.version)].concat())?;
        Ok(format!("  LOAD '{}';", path.display().to_string().replace('\'', "''")))
    };
    let mut lines = vec![
        format!("DuckDB {RELEASE}, started with -unsigned or allow_unsigned_extensions:"),
        load(format!("{name}.duckdb_extension"), "C_STRUCT_UNSTABLE", RELEASE)?,
    ];
    for host in built.registry.host_names(is_builtin).iter().filter(|host| !host.function.is_try()) {
        lines.extend(match (&host.shadowed, &host.names[0]) {
            (_, ours) if is_builtin(ours) => Some(format!("  `{ours}` stays DuckDB's own")),
            (shadowed, ours) => shadowed.as_ref().map(|bare| format!("  `{bare}` stays DuckDB's own; call {ours}")),
        });
    }
    lines.push(format!("DuckDB {OLDEST_RELEASE} or any later release, with aggregates from v2.0:"));
    lines.push(load(format!("{name}.v1.duckdb_extension"), "C_STRUCT", FIRST_STABLE_INTERFACE)?);
    let note = |function| left_out_of_v1(function).map(|note| format!("  {function}: {note}"));
    lines.extend(built.registry.functions().filter_map(note));
    Ok(lines)
}

pub fn wheel_part(built: &Built) -> WheelPart {
    let name = built.name.to_lowercase();
    let library = built.library_with(&format!("{name}_init_c_api_v2"), &format!("udf_duckdb::export!({name})"));
    let written = |suffix: &str| library.clone().map(|_| built.out.join(format!("{name}.{suffix}")));
    WheelPart {
        python: &[("_duckdb.py", include_str!("../python/_duckdb.py"))],
        files: vec![("DuckDB", written("duckdb_extension")), ("DuckDB v1", written("v1.duckdb_extension"))],
        facts: vec![("duckdb_release", RELEASE.to_owned())],
    }
}

/// Eight fields of 32 bytes, then the room for a signature.
fn footer(interface: &str, release: &str, version: &str) -> [u8; 512] {
    const FORMAT: &str = "4";
    let mut footer = [0; 512];
    for (field, text) in footer.chunks_mut(32).zip(["", "", "", interface, version, release, &platform(), FORMAT]) {
        field.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    }
    footer
}

/// The library has been loaded into this process, so it is for this platform.
fn platform() -> String {
    let system = if OS == "macos" { "osx" } else { OS };
    let processor = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{system}_{processor}{}", if cfg!(target_env = "musl") { "_musl" } else { "" })
}

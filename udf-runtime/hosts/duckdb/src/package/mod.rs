//! Packages a library as DuckDB extensions: the shared library, and a footer that says what may load it.

mod signing;

use std::path::{self, Path, PathBuf};

use anyhow::Result;
pub use signing::ExtensionKey;
use udf_package::{Built, Dist, Library, System, WheelFile, WheelPart};

use crate::catalog::is_builtin;
use crate::v1::{OLDEST_RELEASE, plan::left_out as left_out_of_v1};
pub use crate::v2::RELEASE;

/// One of the two files of an extension.
#[derive(Clone, Copy)]
struct Kind {
    suffix: &'static str,
    interface: &'static str,
    release: &'static str,
}

const V2: Kind = Kind { suffix: "duckdb_extension", interface: "C_STRUCT_UNSTABLE", release: RELEASE };
/// It claims to need only the first stable interface, so that an older DuckDB lets it say which release it does need.
const V1: Kind = Kind { suffix: "v1.duckdb_extension", interface: "C_STRUCT", release: "v1.2.0" };

/// The folder of `dist` that DuckDB installs signed extensions from.
const REPOSITORY: &str = "duckdb";

/// DuckDB finds the entry point by the file's name, in lower case.
fn extension_name(built: &Built) -> String {
    built.name.to_lowercase()
}

impl Kind {
    fn file_name(self, built: &Built) -> String {
        format!("{}.{}", extension_name(built), self.suffix)
    }

    /// Eight fields of 32 bytes, then the room for a signature.
    fn footer(self, built: &Built, library: &Library) -> Vec<u8> {
        const FORMAT: &str = "4";
        let fields = ["", "", "", self.interface, &built.version, self.release, &platform(library), FORMAT];
        let mut footer = vec![0; 256 + signing::SIGNATURE_BYTES];
        for (field, text) in footer.chunks_mut(32).zip(fields) {
            field.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
        }
        footer
    }

    fn contents(self, built: &Built, library: &Library) -> Vec<u8> {
        [&library.bytes[..], &self.footer(built, library)].concat()
    }

    fn place(self, built: &Built, library: &Library) -> PathBuf {
        library.path.with_file_name(self.file_name(built))
    }

    /// Adds the file for each platform, and gives the statements that load them.
    fn write(self, built: &Built, dist: &mut Dist) -> Result<Vec<String>> {
        let load = |library| {
            let path = dist.add(self.place(built, library), self.contents(built, library));
            Ok(format!("  LOAD {};", literal(&path)?))
        };
        built.libraries.iter().map(load).collect()
    }
}

pub fn write(built: &Built, dist: &mut Dist, key: Option<&ExtensionKey>) -> Result<Vec<String>> {
    let name = extension_name(built);
    let signed_place = |library| [REPOSITORY, RELEASE, &platform(library), &V2.file_name(built)].join("/");
    for library in &built.libraries {
        for place in [V2.place(built, library), V1.place(built, library), signed_place(library).into()] {
            dist.outdate(place);
        }
    }
    if !built.exports(&format!("{name}_init_c_api_v2")) {
        let why = format!("the library has no `udf_duckdb::export!({name});`");
        anyhow::ensure!(key.is_none(), "there is no DuckDB extension to sign, since {why}");
        return Ok(vec![format!("DuckDB: left out, since {why}")]);
    }
    let mut lines = vec![format!("DuckDB {RELEASE}, started with -unsigned or allow_unsigned_extensions:")];
    lines.extend(V2.write(built, dist)?);
    for host in built.registry.host_names(is_builtin).iter().filter(|host| !host.function.is_try()) {
        lines.extend(match (&host.shadowed, &host.names[0]) {
            (_, ours) if is_builtin(ours) => Some(format!("  `{ours}` stays DuckDB's own")),
            (shadowed, ours) => shadowed.as_ref().map(|bare| format!("  `{bare}` stays DuckDB's own; call {ours}")),
        });
    }
    lines.push(format!("DuckDB {OLDEST_RELEASE} or any later release, with aggregates from v2.0:"));
    lines.extend(V1.write(built, dist)?);
    let note = |function| left_out_of_v1(function).map(|note| format!("  {function}: {note}"));
    lines.extend(built.registry.functions().filter_map(note));
    if let Some(key) = key {
        for library in &built.libraries {
            dist.add(signed_place(library), key.signed(V2.contents(built, library))?);
        }
        let (prefix, public) = (literal(&dist.path(REPOSITORY))?, key.public()?);
        lines.extend([
            format!("DuckDB {RELEASE}, signed, started with allow_extension_repositories = 'allowed':"),
            format!("  CREATE OR REPLACE EXTENSION REPOSITORY \"{name}_udf\" WITH PREFIX {prefix} USING PUBLIC KEY '{public}';"),
            format!("  FORCE INSTALL \"{name}\" FROM \"{name}_udf\";"),
            format!("  LOAD \"{name}\" FROM \"{name}_udf\";"),
        ]);
    }
    Ok(lines)
}

pub fn wheel_part(built: &Built, library: &Library) -> WheelPart {
    let name = extension_name(built);
    let file = WheelFile::LibraryAs(V2.file_name(built), V2.footer(built, library));
    WheelPart {
        python: &[("_duckdb.py", include_str!("../../python/_duckdb.py"))],
        host: "DuckDB",
        file: built.if_exported(&format!("{name}_init_c_api_v2"), &format!("udf_duckdb::export!({name})"), file),
        facts: vec![
            ("duckdb_release", RELEASE.to_owned()),
            ("duckdb_v1_file", V1.file_name(built)),
            ("duckdb_v1_footer", hex::encode(V1.footer(built, library))),
        ],
    }
}

/// The whole path, as SQL text.
fn literal(path: &Path) -> Result<String> {
    Ok(format!("'{}'", path::absolute(path)?.display().to_string().replace('\'', "''")))
}

/// A Windows library that MinGW linked is for the usual DuckDB too, since it has only a C interface.
fn platform(library: &Library) -> String {
    let system = match library.platform.system {
        System::Linux => "linux",
        System::MacOs => "osx",
        System::Windows => "windows",
    };
    let processor = match library.platform.processor {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{system}_{processor}{}", if library.needs.is_musl() { "_musl" } else { "" })
}

//! SQLite loads the shared library as it is, so this only says how.

use std::path::Path;

use udf_package::{Built, Dist, WheelFile, WheelPart};

const ENTRY: &str = "sqlite3_extension_init";

pub fn write(built: &Built, dist: &mut Dist) -> anyhow::Result<Vec<String>> {
    if !built.exports(ENTRY) {
        return Ok(vec![format!("SQLite: left out, since the library has no `udf_sqlite::export!({});`", built.name)]);
    }
    let mut lines = Vec::new();
    for library in &built.libraries {
        let load = load_command(&dist.path(&library.path));
        lines.push(format!("SQLite: sqlite3 -cmd {} -cmd 'PRAGMA trusted_schema = ON'", shlex::try_quote(&load)?));
    }
    lines.push(
        "  The pragma lets views and indexes call your functions. Leave it out for a database that you do not trust."
            .to_owned(),
    );
    Ok(lines)
}

pub fn wheel_part(built: &Built) -> WheelPart {
    WheelPart {
        python: &[("_sqlite.py", include_str!("../python/_sqlite.py"))],
        host: "SQLite",
        file: built.if_exported(ENTRY, &format!("udf_sqlite::export!({})", built.name), WheelFile::Library),
        facts: Vec::new(),
    }
}

/// The `sqlite3` command splits at spaces, and reads octal escapes between double quotes.
fn load_command(library: &Path) -> String {
    let path = library.as_os_str().as_encoded_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
    let escape = |byte: &u8| {
        if is_plain(byte) || *byte == b' ' { char::from(*byte).to_string() } else { format!("\\{byte:03o}") }
    };
    let quote = if path.iter().all(is_plain) { "" } else { "\"" };
    format!(".load {quote}{}{quote}", path.iter().map(escape).collect::<String>())
}

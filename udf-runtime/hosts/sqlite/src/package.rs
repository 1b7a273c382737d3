//! SQLite loads the shared library as it is, so this only says how.

use std::path::Path;

use udf_package::Built;

pub fn write(built: &Built) -> anyhow::Result<Vec<String>> {
    if !built.exports("sqlite3_extension_init") {
        return Ok(vec![format!("SQLite: left out, since the library has no `udf_sqlite::export!({});`", built.name)]);
    }
    Ok(vec![format!("SQLite: sqlite3 -cmd {}", shlex::try_quote(&load_command(&built.library))?)])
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

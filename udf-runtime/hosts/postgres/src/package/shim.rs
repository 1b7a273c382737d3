//! Compiles the shim against one server's headers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const SOURCE: [&str; 4] = [
    include_str!("../../shim/protocol.h"),
    include_str!("../../shim/services.c"),
    include_str!("../../shim/expressions.c"),
    include_str!("../../shim/calls.c"),
];
const OLDEST: u32 = 13;

/// A PostgreSQL installation, as its `pg_config` describes it.
pub struct Server {
    pub(super) pg_config: PathBuf,
    pub(super) major: u32,
    headers: PathBuf,
    flags: Vec<String>,
}

impl Server {
    /// # Errors
    /// It cannot be run, is too old, or lacks the server's headers.
    pub fn of(pg_config: &Path) -> Result<Self> {
        let shown = pg_config.display();
        let advice = "install PostgreSQL's server headers (Debian's postgresql-server-dev-all), or give --pg-config";
        let asked =
            Command::new(pg_config).args(["--version", "--includedir-server", "--bindir", "--cppflags"]).output();
        let answer = asked
            .ok()
            .filter(|answer| answer.status.success())
            .with_context(|| format!("cannot run {shown}; {advice}"))?;
        let answer = String::from_utf8(answer.stdout)?;
        let described = || {
            let [version, headers, programs, flags] = answer.lines().collect::<Vec<_>>().try_into().ok()?;
            let major =
                version.strip_prefix("PostgreSQL ")?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            let pg_config = Path::new(programs).join("pg_config");
            Some(Self { pg_config, major, headers: headers.into(), flags: shlex::split(flags)? })
        };
        let server = described().with_context(|| format!("{shown} is not PostgreSQL's pg_config"))?;
        ensure!(
            server.major >= OLDEST,
            "{shown} is of PostgreSQL {}, and the oldest that works is {OLDEST}",
            server.major
        );
        ensure!(server.headers.join("postgres.h").exists(), "{} has no postgres.h; {advice}", server.headers.display());
        Ok(server)
    }

    /// The shim for the library of this file name, which is to lie beside it.
    pub(super) fn compile(&self, library: &str, exports: &BTreeSet<(String, &str, String)>) -> Result<Vec<u8>> {
        let export = |(symbol, role, function): &(String, &str, String)| {
            format!("EXPORT({symbol}, {role}, {})\n", c_text(function))
        };
        let source = format!(
            "#define LIBRARY_FILE {}\n{}{}",
            c_text(library),
            SOURCE.concat(),
            String::from_iter(exports.iter().map(export))
        );
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("shim.c"), source)?;
        let words = |name: &str, usual: &str| {
            shlex::split(&env::var(name).unwrap_or_else(|_| usual.to_owned()))
                .with_context(|| format!("{name} has an open quote"))
        };
        let (compiler, flags) = (words("CC", "cc")?, words("CFLAGS", "")?);
        let (program, arguments) = compiler.split_first().context("CC is empty")?;
        let linking: &[&str] =
            if cfg!(target_os = "macos") { &["-bundle", "-undefined", "dynamic_lookup"] } else { &["-shared", "-ldl"] };
        let mut command = Command::new(program);
        command.args(arguments).args(["-O2", "-fPIC", "-fwrapv", "-fno-strict-aliasing", "-I"]).arg(&self.headers);
        command
            .args(&self.flags)
            .args(flags)
            .arg(folder.path().join("shim.c"))
            .args(linking)
            .arg("-o")
            .arg(folder.path().join("shim"));
        let done =
            command.output().with_context(|| format!("cannot run the C compiler {program}, for PostgreSQL's shim"))?;
        let said = String::from_utf8_lossy(&done.stderr);
        ensure!(done.status.success(), "cannot compile the shim for PostgreSQL {}:\n{said}", self.major);
        Ok(fs::read(folder.path().join("shim"))?)
    }
}

fn c_text(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'.' | b'_' | b'-' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}

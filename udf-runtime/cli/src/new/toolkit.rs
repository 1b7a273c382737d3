//! Where a new crate gets the toolkit's crates.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::copy;

/// Each crate that a library depends on, and its folder in a checkout.
const CRATES: [(&str, &str); 7] = [
    ("udf-runtime", "udf-runtime"),
    ("udf-duckdb", "udf-runtime/hosts/duckdb"),
    ("udf-pig", "udf-runtime/hosts/pig"),
    ("udf-polars", "udf-runtime/hosts/polars"),
    ("udf-postgres", "udf-runtime/hosts/postgres"),
    ("udf-spark", "udf-runtime/hosts/spark"),
    ("udf-sqlite", "udf-runtime/hosts/sqlite"),
];

/// Those that others depend on. An archive asks a registry for them, where the names are not ours.
const PATCHED: [&str; 4] = ["udf-jvm", "udf-macros", "udf-runtime", "udf-schema"];

const OWN_SOURCE: &str = env!("CARGO_MANIFEST_DIR");

pub enum Toolkit {
    Checkout(PathBuf),
    /// The archives of `cargo package`, unpacked side by side.
    Unpacked(PathBuf),
    /// The copy that this command carries, put inside the crate.
    Vendored,
    Git {
        url: String,
        revision: Option<String>,
    },
}

impl Toolkit {
    /// A folder, or a git URL with an optional `#revision`.
    pub fn named(source: &str) -> Result<Self> {
        // Git's own short form, which cargo does not take.
        if let Some((host, path)) = source.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
            return Self::named(&format!("ssh://git@{host}/{path}"));
        }
        if source.contains("://") {
            let (url, revision) =
                source.split_once('#').map_or((source, None), |(url, revision)| (url, Some(revision)));
            let url = url.strip_prefix("git+").unwrap_or(url);
            ensure!(
                revision.is_some() || !url.contains('?'),
                "name a commit or a tag after `#`, in place of the URL's `?`"
            );
            let url = url.split_once('?').map_or(url, |(url, _branch)| url);
            return Ok(Self::Git { url: url.to_owned(), revision: revision.map(str::to_owned) });
        }
        let folder = Path::new(source).canonicalize();
        let folder =
            folder.ok().with_context(|| format!("{source} is neither a folder nor a URL such as ssh://host/udf"))?;
        Self::in_folder(&folder).with_context(|| {
            format!(
                "{source} is not the top folder of the toolkit, which holds udf-runtime/ or {}/",
                archive("udf-runtime")
            )
        })
    }

    fn in_folder(top: &Path) -> Option<Self> {
        let has = |inside: &str| top.join(inside).join("Cargo.toml").is_file();
        if CRATES.iter().all(|(_, inside)| has(inside)) {
            return Some(Self::Checkout(top.to_owned()));
        }
        let mut names = CRATES.iter().map(|(name, _)| name).chain(&PATCHED);
        names.all(|name| has(&archive(name))).then(|| Self::Unpacked(top.to_owned()))
    }

    /// Where this command came from, or else its own copy.
    pub fn own() -> Result<Self> {
        if let Some(url) = installed_from_git() {
            return Self::named(&url);
        }
        compiled_in().filter(|_| !cfg!(feature = "portable")).map_or_else(Self::vendored, Ok)
    }

    pub fn vendored() -> Result<Self> {
        ensure!(copy::exists(), "this command was built from an archive, and has no copy of the toolkit; use --from");
        Ok(Self::Vendored)
    }

    /// What the crate would name that only this computer has.
    pub fn local_path(&self) -> Option<String> {
        match self {
            Self::Checkout(top) | Self::Unpacked(top) => Some(top.display().to_string()),
            Self::Git { url, .. } => url.starts_with("file:").then(|| url.clone()),
            Self::Vendored => None,
        }
    }

    /// The lines of `[dependencies]`, and any section that they need.
    pub fn dependencies(&self) -> Result<String> {
        let options = |name: &str| if name == "udf-runtime" { ", default-features = false" } else { "" };
        let line = |(name, folder): &(&str, &str)| self.line(name, folder, options(name));
        let mut lines = CRATES.iter().map(line).collect::<Result<String>>()?;
        if let Self::Unpacked(_) = self {
            lines += "\n[patch.crates-io]\n";
            lines += &PATCHED.iter().map(|name| self.line(name, name, "")).collect::<Result<String>>()?;
        }
        Ok(lines)
    }

    fn line(&self, name: &str, in_checkout: &str, options: &str) -> Result<String> {
        // A JSON string is also a TOML string.
        let quoted = |text: &str| Value::from(text).to_string();
        let path = |path: PathBuf| path.to_str().map(quoted).context("the toolkit's path is not UTF-8");
        let source = match self {
            Self::Checkout(top) => format!("path = {}", path(top.join(in_checkout))?),
            Self::Unpacked(top) => format!("path = {}", path(top.join(archive(name)))?),
            Self::Vendored => format!("path = \"{}/{in_checkout}\"", copy::FOLDER),
            Self::Git { url, revision: None } => format!("git = {}", quoted(url)),
            Self::Git { url, revision: Some(revision) } => format!("git = {}, rev = {}", quoted(url), quoted(revision)),
        };
        Ok(format!("{name} = {{ {source}{options} }}\n"))
    }

    pub fn lock_file(&self) -> Option<Vec<u8>> {
        match self {
            Self::Checkout(top) | Self::Unpacked(top) => fs::read(top.join("Cargo.lock")).ok(),
            Self::Git { .. } | Self::Vendored => copy::file("Cargo.lock").map(Vec::from),
        }
    }
}

fn archive(name: &str) -> String {
    format!("{name}-{}", env!("CARGO_PKG_VERSION"))
}

fn compiled_in() -> Option<Toolkit> {
    Path::new(OWN_SOURCE).ancestors().take(3).find_map(Toolkit::in_folder)
}

/// `cargo install` keeps a record beside its `bin` folder, with keys such as `udf-cli 0.1.0 (git+URL#revision)`.
fn installed_from_git() -> Option<String> {
    let record = fs::read(env::current_exe().ok()?.ancestors().nth(2)?.join(".crates2.json")).ok()?;
    let record: Value = serde_json::from_slice(&record).ok()?;
    let prefix = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (git+");
    let source = record.get("installs")?.as_object()?.keys().find_map(|key| key.strip_prefix(prefix))?;
    source.strip_suffix(')').map(str::to_owned)
}

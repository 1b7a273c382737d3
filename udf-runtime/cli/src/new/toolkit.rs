//! Where a new crate gets the toolkit's crates.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Each crate, and its folder in a checkout.
const CRATES: [(&str, &str); 5] = [
    ("udf-runtime", "udf-runtime"),
    ("udf-duckdb", "udf-runtime/hosts/duckdb"),
    ("udf-polars", "udf-runtime/hosts/polars"),
    ("udf-spark", "udf-runtime/hosts/spark"),
    ("udf-sqlite", "udf-runtime/hosts/sqlite"),
];

pub enum Toolkit {
    Checkout(PathBuf),
    Git { url: String, revision: Option<String> },
}

impl Toolkit {
    /// A folder, or a git URL with an optional `#revision`.
    pub fn named(source: &str) -> Result<Self> {
        if source.contains("://") {
            let (url, revision) =
                source.split_once('#').map_or((source, None), |(url, revision)| (url, Some(revision)));
            let url = url.strip_prefix("git+").unwrap_or(url);
            let url = url.split_once('?').map_or(url, |(url, _branch)| url);
            return Ok(Self::Git { url: url.to_owned(), revision: revision.map(str::to_owned) });
        }
        let folder = Path::new(source).canonicalize();
        let folder =
            folder.ok().with_context(|| format!("{source} is neither a folder nor a URL such as ssh://host/udf"))?;
        ensure!(is_checkout(&folder), "{source} is not the top folder of the toolkit, which holds udf-runtime/");
        Ok(Self::Checkout(folder))
    }

    /// Where this command came from.
    pub fn own() -> Result<Self> {
        if let Some(url) = installed_from_git() {
            return Self::named(&url);
        }
        let folder = compiled_in();
        ensure!(is_checkout(folder), "the toolkit is no longer in {}; say where it is with --from", folder.display());
        Ok(Self::Checkout(folder.to_owned()))
    }

    /// The lines of `[dependencies]`.
    pub fn dependencies(&self) -> Result<String> {
        // A JSON string is also a TOML string.
        let quoted = |text: &str| Value::from(text).to_string();
        let line = |(name, folder): &(&str, &str)| {
            let source = match self {
                Self::Checkout(top) => {
                    format!("path = {}", quoted(top.join(folder).to_str().context("the toolkit's path is not UTF-8")?))
                }
                Self::Git { url, revision: None } => format!("git = {}", quoted(url)),
                Self::Git { url, revision: Some(revision) } => {
                    format!("git = {}, rev = {}", quoted(url), quoted(revision))
                }
            };
            Ok(format!("{name} = {{ {source} }}\n"))
        };
        CRATES.iter().map(line).collect()
    }

    pub fn lock_file(&self) -> Option<String> {
        let top = match self {
            Self::Checkout(top) => top,
            Self::Git { .. } => compiled_in(),
        };
        fs::read_to_string(top.join("Cargo.lock")).ok()
    }
}

fn is_checkout(folder: &Path) -> bool {
    CRATES.iter().all(|(_, inside)| folder.join(inside).join("Cargo.toml").is_file())
}

fn compiled_in() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.ancestors().nth(2).unwrap_or(own)
}

/// `cargo install` keeps a record beside its `bin` folder, with keys such as `udf-cli 0.1.0 (git+URL#revision)`.
fn installed_from_git() -> Option<String> {
    let record = fs::read(env::current_exe().ok()?.ancestors().nth(2)?.join(".crates2.json")).ok()?;
    let record: Value = serde_json::from_slice(&record).ok()?;
    let prefix = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (git+");
    let source = record.get("installs")?.as_object()?.keys().find_map(|key| key.strip_prefix(prefix))?;
    source.strip_suffix(')').map(str::to_owned)
}

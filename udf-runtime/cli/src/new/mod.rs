//! `udf new`: a working crate to start from.

mod toolkit;

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toolkit::Toolkit;

use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// A new or empty folder; its name becomes the crate's name and the functions' namespace
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where the crate gets the toolkit [default: where this command came from]
    #[arg(long, value_name = "PATH|GIT_URL")]
    from: Option<String>,
}

/// Names that the crate could not build under, or that would hide a host from Python.
const RESERVED: &str = "abstract alloc as async await become box break const continue core crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv proc_macro pub ref return \
    self static std struct super test trait true try type typeof unsafe unsized use virtual where while yield \
    udf_runtime udf_macros udf_schema udf_scripts udf_duckdb udf_sqlite udf_polars udf_spark \
    mimalloc duckdb polars pyarrow pyspark sqlite3";

pub fn run(options: &Options) -> Result<()> {
    let folder = &options.folder;
    let is_free = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} exists and is not an empty folder", folder.display());
    let name = crate_name(folder)?;
    let toolkit = options.from.as_deref().map_or_else(Toolkit::own, Toolkit::named)?;

    let manifest = include_str!("../../template/Cargo.toml.in").replace("CRATE_NAME", &name);
    let dependencies = toolkit.dependencies()?;
    let mut files = vec![
        ("Cargo.toml", manifest.replace("DEPENDENCIES\n", &dependencies)),
        ("src/lib.rs", include_str!("../../template/lib.rs").replace("CRATE_NAME", &name)),
        (".gitignore", "/target\n/dist\n".to_owned()),
    ];
    // The versions that the toolkit was tested with, and has perhaps compiled already. Cargo drops the rest.
    files.extend(toolkit.lock_file().map(|lock| ("Cargo.lock", lock)));
    let source = folder.join("src");
    fs::create_dir_all(&source).with_context(|| format!("cannot make the folder {}", source.display()))?;
    for (file, contents) in files {
        let path = folder.join(file);
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    }

    let shown = folder.to_string_lossy();
    let argument = shlex::try_quote(&shown)?;
    Ok(terminal::print(format_args!(
        "Made the crate `{name}`. Its functions are in {}. Try one:\n\n    \
         udf query --lib {argument} \"select shout('hello')\"",
        source.join("lib.rs").display()
    ))?)
}

/// The folder's name as an identifier, which SQL, C and Python can all use.
fn crate_name(folder: &Path) -> Result<String> {
    let folder = folder.canonicalize().or_else(|_| path::absolute(folder))?;
    let given = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = given.to_lowercase().replace(['-', ' ', '.'], "_");
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    ensure!(is_identifier, "`{given}` cannot name a crate: start with a letter, and use ASCII letters, digits and `_`");
    ensure!(!RESERVED.split(' ').any(|word| word == name), "`{name}` cannot name a crate: Rust or a host uses it");
    Ok(name)
}

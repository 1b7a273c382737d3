//! `udf new`: a working crate to start from.

mod copy;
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
    /// Where the crate gets the toolkit [default: where this command came from, or else --vendor]
    #[arg(long, value_name = "PATH|GIT_URL")]
    from: Option<String>,
    /// Put a copy of the toolkit inside the crate, so that it builds on any computer
    #[arg(long, conflicts_with = "from")]
    vendor: bool,
}

/// Names that the crate could not build under, or that would hide a host from Python.
const RESERVED: &str = "abstract alloc as async await become box break const continue core crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv proc_macro pub ref return \
    self static std struct super test trait true try type typeof unsafe unsized use virtual where while yield \
    udf_runtime udf_macros udf_schema udf_scripts udf_duckdb udf_sqlite udf_polars udf_postgres udf_spark udf_pig \
    mimalloc duckdb polars pyarrow pyspark sqlite3";

pub fn run(options: &Options) -> Result<()> {
    let folder = &options.folder;
    let is_free = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} exists and is not an empty folder", folder.display());
    let name = crate_name(folder)?;
    let own = if options.vendor { Toolkit::vendored } else { Toolkit::own };
    let toolkit = options.from.as_deref().map_or_else(own, Toolkit::named)?;

    let manifest = include_str!("../../template/Cargo.toml.in").replace("CRATE_NAME", &name);
    let texts = [
        ("Cargo.toml", manifest.replace("DEPENDENCIES\n", &toolkit.dependencies()?)),
        ("src/lib.rs", include_str!("../../template/lib.rs").replace("CRATE_NAME", &name)),
        (".gitignore", "/target\n/dist\n*.pem\n".to_owned()),
        (".github/workflows/packages.yml", include_str!("../../template/packages.yml").to_owned()),
    ];
    let mut files = Vec::from(texts.map(|(file, text)| (file.to_owned(), text.into_bytes().into())));
    // The versions that the toolkit was tested with, and has perhaps compiled already. Cargo drops the rest.
    files.extend(toolkit.lock_file().map(|lock| ("Cargo.lock".to_owned(), lock.into())));
    files.extend(matches!(toolkit, Toolkit::Vendored).then(copy::files).into_iter().flatten());
    for (file, contents) in files {
        let path = folder.join(file);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, contents));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(path) = toolkit.local_path() {
        terminal::warn(format_args!(
            "the crate gets the toolkit from {path}, so only this computer can build it. For a crate that others can \
             build, pass `--from GIT_URL` (such as https://host/udf.git#COMMIT), or `--vendor` to put a copy in it"
        ));
    }

    let shown = folder.to_string_lossy();
    let argument = shlex::try_quote(&shown)?;
    Ok(terminal::print(format_args!(
        "Made the crate `{name}`. Its functions are in {}. Try one:\n\n    \
         udf query --lib {argument} \"select shout('hello')\"",
        folder.join("src/lib.rs").display()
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

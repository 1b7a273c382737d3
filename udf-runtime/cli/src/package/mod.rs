//! `udf build`: one shared library, packaged as each host wants it.

mod duckdb;
mod spark;
mod sqlite;
mod wheel;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use udf_runtime::Registry;

use crate::{cargo, list, staged, terminal};

#[derive(clap::Args)]
pub struct Options {
    /// The crate
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Where the packages go [default: dist, in the crate]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// What each host's package is made from.
pub struct Built {
    /// The library's name, which is a Rust identifier.
    pub name: String,
    pub version: String,
    /// The shared library, already in `out`.
    pub library: PathBuf,
    pub registry: Registry,
    pub out: PathBuf,
}

impl Built {
    /// Whether the library has this symbol, and so the export line that makes it.
    pub fn exports(&self, symbol: &str) -> bool {
        // SAFETY: the same code has been loaded for the registry already, and the symbol is never used.
        unsafe {
            // Never unloaded, since its start-up code may have left callbacks behind.
            libloading::Library::new(self.library.as_os_str())
                .map(std::mem::ManuallyDrop::new)
                .is_ok_and(|library| library.get::<*const ()>(symbol.as_bytes()).is_ok())
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let compiled = cargo::build(&options.folder)?;
    // SAFETY: the user asked to build this library, which runs its code already.
    let registry = unsafe { Registry::load(&compiled.library) }?;
    let out = options.out.clone().unwrap_or_else(|| options.folder.join("dist"));
    fs::create_dir_all(&out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    let library = out.join(compiled.library.file_name().context("the library has no file name")?);
    staged::write(&library, &fs::read(&compiled.library)?)?;
    let listing = out.join("registry.json");
    staged::write(&listing, format!("{}\n", list::json::render(&registry)).as_bytes())?;
    let mut lines = vec![format!("Library: {}", library.display()), format!("Registry: {}", listing.display())];

    let built = Built { name: compiled.name, version: compiled.version, library, registry, out };
    for write in [duckdb::write, sqlite::write, spark::write, wheel::write] {
        lines.extend(write(&built)?);
    }
    Ok(terminal::print(lines.join("\n"))?)
}

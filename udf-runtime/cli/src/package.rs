//! `udf build`: one shared library, packaged as each host wants it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use udf_package::{Built, staged};
use udf_runtime::Registry;

use crate::{cargo, list, terminal};

#[derive(clap::Args)]
pub struct Options {
    /// The crate
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Where the packages go [default: dist, in the crate]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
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
    for write in [udf_duckdb::package::write, udf_sqlite::package::write, udf_spark::package::write, udf_wheel::write] {
        lines.extend(write(&built)?);
    }
    Ok(terminal::print(lines.join("\n"))?)
}

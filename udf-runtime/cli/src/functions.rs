//! Gathers the functions that the command line names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use udf_package::{Library, Platform};
use udf_runtime::Registry;
use udf_scripts::{RegisterScript, Script};

use crate::cargo::Crate;
use crate::terminal;

#[derive(clap::Args)]
pub struct Sources {
    /// A shared library, or a crate to build in release first; may be repeated
    #[arg(long = "lib", value_name = "DIR|FILE")]
    libraries: Vec<PathBuf>,
    /// A Python, Ruby or Groovy file, and the namespace of its functions; may be repeated
    #[arg(long = "script", value_name = "FILE[=NS]")]
    scripts: Vec<String>,
}

impl Sources {
    /// What was named, which may be nothing.
    pub fn load(&self) -> Result<Registry> {
        let mut registry = Registry::new();
        let mut loaded: Vec<(&PathBuf, Registry)> = Vec::new();
        for path in &self.libraries {
            if loaded.iter().any(|(earlier, _)| is_same_file(earlier, path)) {
                continue;
            }
            let library = load_library(path)?;
            registry.extend(&library).with_context(|| {
                let rival = loaded.iter().find(|(_, earlier)| earlier.clone().extend(&library).is_err());
                let rival = rival.map_or("an earlier library".into(), |(path, _)| path.to_string_lossy());
                format!("{} clashes with {rival}", path.display())
            })?;
            loaded.push((path, library));
        }
        for argument in &self.scripts {
            let script = match argument.rsplit_once('=').filter(|_| !Path::new(argument).exists()) {
                Some((file, namespace)) => Script::file(file)?.with_namespace(namespace),
                None => Script::file(argument)?,
            };
            register(&mut registry, script)?;
        }
        Ok(registry)
    }

    /// The one crate that was named, or else that in the current folder.
    pub fn only_crate(&self) -> Result<Crate> {
        match (&self.libraries[..], self.scripts.is_empty()) {
            ([], true) => Crate::find(Path::new(".")),
            ([folder], true) if !folder.is_file() => Crate::find(folder),
            _ => Err(anyhow!(
                "--hosts packages one crate: name its folder with --lib, and put scripts in it with `embed!`"
            )),
        }
    }

    /// What was named, or else the crate in the current folder.
    pub fn load_or_current(&self) -> Result<Registry> {
        if !self.libraries.is_empty() || !self.scripts.is_empty() {
            return self.load();
        }
        ensure!(Path::new("Cargo.toml").exists(), "this folder is not a crate; name functions with --lib or --script");
        load_library(Path::new("."))
    }
}

pub fn register(registry: &mut Registry, script: Script) -> Result<()> {
    registry.register_script(script)?.warnings().iter().for_each(terminal::warn);
    Ok(())
}

pub fn load_library(path: &Path) -> Result<Registry> {
    ensure!(path.exists(), "{} does not exist; --lib takes a crate's folder or a shared library", path.display());
    let library = if path.is_dir() { Crate::find(path)?.build(None)? } else { path.to_owned() };
    // SAFETY: the user asked to run this library.
    unsafe { Registry::load(&library) }.map_err(|error| {
        // The system's loader says of such a file that it does not exist.
        let read = library.is_file().then(|| Library::read(&library, Path::new("")).ok()).flatten();
        match read.map(|library| library.platform).filter(|platform| *platform != Platform::here()) {
            Some(other) => anyhow!(
                "{} was built for {other}, and this is {}; name its crate, or a library that was built without --target",
                library.display(),
                Platform::here()
            ),
            None => error.into(),
        }
    })
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

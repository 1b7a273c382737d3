//! Builds an author's crate.

use std::env::consts::DLL_SUFFIX;
use std::env::{self};
use std::io::BufReader;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Message, MetadataCommand};

/// A crate's shared library, where cargo left it.
pub struct Compiled {
    /// The library's name, which is a Rust identifier.
    pub name: String,
    pub version: String,
    pub library: PathBuf,
}

/// Builds the crate in `folder` in release, with cargo's messages on standard error.
pub fn build(folder: &Path) -> Result<Compiled> {
    let shown = if folder == Path::new(".") { "this folder".to_owned() } else { folder.display().to_string() };
    ensure!(folder.exists(), "{shown} does not exist");
    ensure!(folder.join("Cargo.toml").is_file(), "{shown} is not a crate: it has no Cargo.toml; `udf new` makes one");
    let folder = folder.canonicalize()?;
    let manifest = folder.join("Cargo.toml");

    let output = cargo(&folder, &["metadata", "--no-deps", "--format-version=1"])?.output().context(NO_CARGO)?;
    ensure!(output.status.success(), "cargo cannot read the crate in {shown}");
    let metadata = MetadataCommand::parse(str::from_utf8(&output.stdout)?).context("cannot read cargo's metadata")?;
    let Some(package) = metadata.packages.iter().find(|package| package.manifest_path == manifest) else {
        bail!("{shown} is a workspace; name the folder of one of its crates");
    };
    let Some(target) = package.targets.iter().find(|target| target.is_cdylib()) else {
        bail!("{shown} builds no shared library; put `crate-type = [\"cdylib\"]` under `[lib]` in its Cargo.toml");
    };

    let build = ["build", "--release", "--lib", "--message-format=json-render-diagnostics", "--manifest-path"];
    let mut child = cargo(&folder, &build)?.arg(&manifest).spawn().context(NO_CARGO)?;
    let mut library = None;
    for message in Message::parse_stream(BufReader::new(child.stdout.take().context("cargo has no output")?)) {
        if let Message::CompilerArtifact(artifact) = message?
            && artifact.package_id == package.id
            && artifact.target.is_cdylib()
        {
            library = artifact.filenames.into_iter().find(|file| file.as_str().ends_with(DLL_SUFFIX));
        }
    }
    ensure!(child.wait()?.success(), "the crate in {shown} did not build; cargo's messages are above");
    let library = library.with_context(|| format!("cargo made no {DLL_SUFFIX} file of {shown}"))?.into();
    Ok(Compiled { name: target.name.replace('-', "_"), version: package.version.to_string(), library })
}

const NO_CARGO: &str = "cannot run cargo, which builds crates; put it on PATH";

/// Cargo runs in the crate's folder, so that the crate's own toolchain and settings apply.
fn cargo(folder: &Path, arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(arguments).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::inherit());
    if let Some(target) = env::var_os("CARGO_TARGET_DIR").filter(|target| !target.is_empty()) {
        command.env("CARGO_TARGET_DIR", path::absolute(target)?);
    }
    Ok(command)
}

//! Builds an author's crate.

use std::env;
use std::io::BufReader;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Message, MetadataCommand, PackageId};

use crate::target::Target;

/// A crate that makes a shared library.
pub struct Crate {
    /// The library's name, which is a Rust identifier.
    pub name: String,
    pub version: String,
    pub folder: PathBuf,
    pub target_folder: PathBuf,
    shown: String,
    id: PackageId,
    features: Vec<String>,
}

const NO_CARGO: &str = "cannot run cargo, which builds crates; install Rust with rustup, or put it on PATH";

impl Crate {
    pub fn find(folder: &Path) -> Result<Self> {
        let shown = if folder == Path::new(".") { "this folder".to_owned() } else { folder.display().to_string() };
        ensure!(folder.exists(), "{shown} does not exist");
        ensure!(
            folder.join("Cargo.toml").is_file(),
            "{shown} is not a crate: it has no Cargo.toml; `udf new` makes one"
        );
        let folder = folder.canonicalize()?;
        let manifest = folder.join("Cargo.toml");

        let output = in_folder(cargo(), &folder, "metadata")?
            .args(["--no-deps", "--format-version=1"])
            .output()
            .context(NO_CARGO)?;
        ensure!(output.status.success(), "cargo cannot read the crate in {shown}");
        let metadata =
            MetadataCommand::parse(str::from_utf8(&output.stdout)?).context("cannot read cargo's metadata")?;
        let Some(package) = metadata.packages.iter().find(|package| package.manifest_path == manifest) else {
            bail!("{shown} is a workspace; name the folder of one of its crates");
        };
        let Some(target) = package.targets.iter().find(|target| target.is_cdylib()) else {
            bail!("{shown} builds no shared library; put `crate-type = [\"cdylib\"]` under `[lib]` in its Cargo.toml");
        };
        let (name, version) = (target.name.replace('-', "_"), package.version.to_string());
        let target_folder = metadata.target_directory.clone().into();
        Ok(Self { name, version, folder, target_folder, shown, id: package.id.clone(), features: Vec::new() })
    }

    pub fn with_features(self, features: &[String]) -> Self {
        Self { features: features.to_vec(), ..self }
    }

    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        self.run(cargo(), subcommand)
    }

    /// For a program that wraps cargo.
    pub fn run(&self, program: Command, subcommand: &str) -> Result<Command> {
        in_folder(program, &self.folder, subcommand)
    }

    /// Builds it in release, with cargo's messages on standard error. Gives the library, where cargo left it.
    pub fn build(&self, target: Option<&Target>) -> Result<PathBuf> {
        let native = || Ok((self.cargo("build")?, Vec::new()));
        let (mut command, last) = target.map_or_else(native, |target| target.build_command(self))?;
        command.args(["--release", "--lib", "--message-format=json-render-diagnostics", "--manifest-path"]);
        command.arg(self.folder.join("Cargo.toml")).args(self.features.iter().map(|list| format!("--features={list}")));
        let mut child = command.args(last).spawn().context(NO_CARGO)?;
        let mut library = None;
        for message in Message::parse_stream(BufReader::new(child.stdout.take().context("cargo has no output")?)) {
            if let Message::CompilerArtifact(artifact) = message?
                && artifact.package_id == self.id
                && artifact.target.is_cdylib()
            {
                library = artifact
                    .filenames
                    .into_iter()
                    .find(|file| matches!(file.extension(), Some("so" | "dylib" | "dll")));
            }
        }
        let (shown, place) = (&self.shown, target.map(|target| format!(" for {target}")).unwrap_or_default());
        ensure!(child.wait()?.success(), "the crate in {shown} did not build{place}; cargo's messages are above");
        Ok(library.with_context(|| format!("cargo made no shared library of {shown}{place}"))?.into())
    }
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Cargo runs in the crate's folder, so that the crate's own toolchain and settings apply.
fn in_folder(mut command: Command, folder: &Path, subcommand: &str) -> Result<Command> {
    command.arg(subcommand).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::inherit());
    if let Some(target) = env::var_os("CARGO_TARGET_DIR").filter(|target| !target.is_empty()) {
        command.env("CARGO_TARGET_DIR", path::absolute(target)?);
    }
    Ok(command)
}

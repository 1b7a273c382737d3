//! `udf build`: a shared library for each platform, packaged as each host wants it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use udf_duckdb::package::ExtensionKey;
use udf_package::{Built, Dist, Library, Platform};
use udf_postgres::package as postgres;
use udf_runtime::Registry;

use crate::cargo::Crate;
use crate::diff::upgrade::Start;
use crate::target::Target;
use crate::{list, terminal};

#[derive(clap::Args)]
pub struct Options {
    /// The crate
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Where the packages go [default: dist, in the crate]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A platform to build for, such as aarch64-unknown-linux-gnu; may be repeated [default: this computer]
    #[arg(long = "target", value_name = "TRIPLE", value_delimiter = ',')]
    targets: Vec<Target>,
    /// Features of the crate to turn on, separated by commas; may be repeated
    #[arg(long, short = 'F')]
    features: Vec<String>,
    /// Also write a DuckDB repository, signed with the RSA key in this file
    // A key that is pasted in place of its file starts with hyphens, and must not be repeated in a message.
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    sign: Option<PathBuf>,
    /// The pg_config of the PostgreSQL to build for [default: the one on the path]
    #[arg(long, value_name = "PATH")]
    pg_config: Option<PathBuf>,
    /// Also write PostgreSQL's upgrade from the release that has this registry file; may be repeated
    #[arg(long, value_name = "[VERSION=]FILE")]
    upgrade_from: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let is_option = |key: &Path| key.to_str().is_some_and(|key| key.starts_with("--") && !key.starts_with("---"));
    ensure!(!options.sign.as_deref().is_some_and(is_option), "--sign needs the file of a key after it");
    let key = options.sign.as_deref().map(ExtensionKey::read).transpose()?;
    let server = options.pg_config.as_deref().map(postgres::Server::of).transpose()?;
    let starts: Vec<Start> =
        options.upgrade_from.iter().map(|argument| Start::open(argument)).collect::<Result<_>>()?;
    let built = build(&Crate::find(&options.folder)?.with_features(&options.features), &options.targets)?;
    let mut dist = Dist::new(options.out.clone().unwrap_or_else(|| options.folder.join("dist")));
    let earlier = starts.into_iter().map(|start| start.towards(&built)).collect::<Result<_>>()?;
    let lines = package(&built, &mut dist, key.as_ref(), &postgres::Options { server, earlier })?;
    for path in dist.commit()? {
        terminal::warn(format_args!("removed {}, which an earlier build made and this one does not", path.display()));
    }
    Ok(terminal::print(lines.join("\n"))?)
}

pub fn build(source: &Crate, targets: &[Target]) -> Result<Built> {
    for (position, target) in targets.iter().enumerate() {
        if let Some(earlier) = targets[..position].iter().find(|earlier| earlier.platform == target.platform) {
            anyhow::bail!("{earlier} and {target} are both for {}; name only one of them", target.platform);
        }
    }
    targets.iter().try_for_each(|target| target.check_tools(source))?;
    let (mut libraries, mut loadable) = (Vec::new(), None);
    for target in targets {
        let file = source.build(Some(target))?;
        let library = Library::read(&file, Path::new(target.triple))?;
        ensure!(library.platform == target.platform, "cargo made a library for {}, not {target}", library.platform);
        libraries.push(library);
        loadable = loadable.or((target.platform == Platform::here() && !target.names_glibc()).then_some(file));
    }
    // Only a library that runs here can list its functions.
    let loadable = loadable.map_or_else(|| source.build(None), Ok)?;
    if targets.is_empty() {
        libraries.push(Library::read(&loadable, Path::new(""))?);
    }
    // SAFETY: the user asked to build this library, which runs its code already.
    let registry = unsafe { Registry::load(&loadable) }?;
    Ok(Built { name: source.name.clone(), version: source.version.clone(), registry, libraries })
}

/// Adds every package, and says how to use each.
pub fn package(
    built: &Built,
    dist: &mut Dist,
    key: Option<&ExtensionKey>,
    postgres: &postgres::Options,
) -> Result<Vec<String>> {
    let add = |library: &Library| format!("Library: {}", dist.add(&library.path, library.bytes.clone()).display());
    let mut lines: Vec<String> = built.libraries.iter().map(add).collect();
    let listing = format!("{}\n", list::json::render(&built.registry, Some(&built.version)));
    lines.push(format!("Registry: {}", dist.add("registry.json", listing.into_bytes()).display()));
    lines.extend(udf_duckdb::package::write(built, dist, key)?);
    lines.extend(udf_sqlite::package::write(built, dist)?);
    lines.extend(postgres::write(built, dist, postgres)?);
    for write in [udf_spark::package::write, udf_pig::package::write, udf_wheel::write] {
        lines.extend(write(built, dist)?);
    }
    Ok(lines)
}

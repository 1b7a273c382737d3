//! The platforms that `udf build --target` builds for, and the tools that each needs.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::{env, fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use udf_package::{Platform, System};

use crate::cargo::Crate;

const TRIPLES: [(&str, System, &str); 5] = [
    ("x86_64-unknown-linux-gnu", System::Linux, "x86_64"),
    ("aarch64-unknown-linux-gnu", System::Linux, "aarch64"),
    ("aarch64-apple-darwin", System::MacOs, "aarch64"),
    ("x86_64-apple-darwin", System::MacOs, "x86_64"),
    ("x86_64-pc-windows-gnu", System::Windows, "x86_64"),
];

/// The oldest that Rust's standard library runs on.
const OLDEST_GLIBC: u32 = 17;

/// Zig would otherwise ask for a recent one.
const OLDEST_MACOS: (&str, &str) = ("MACOSX_DEPLOYMENT_TARGET", "11.0");

/// Tells the linker what chrono takes from this framework to learn the local zone, so that Apple's SDK is not needed.
const CORE_FOUNDATION: &str = "--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '/System/Library/Frameworks/CoreFoundation.framework/Versions/A/CoreFoundation'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ _CFRelease, _CFStringGetBytes, _CFStringGetCStringPtr, _CFStringGetLength, _CFTimeZoneCopySystem,
               _CFTimeZoneGetName, _CFTimeZoneResetSystem ]
...
";

#[derive(Clone)]
pub struct Target {
    pub triple: &'static str,
    pub platform: Platform,
    /// The minor version, if the user named one.
    glibc: Option<u32>,
}

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, glibc) =
            text.trim().split_once('.').map_or((text.trim(), None), |(name, glibc)| (name, Some(glibc)));
        let Some(&(triple, system, processor)) = TRIPLES.iter().find(|known| known.0.eq_ignore_ascii_case(name)) else {
            bail!("the targets are {}", TRIPLES.map(|known| known.0).join(", "));
        };
        let minor = |glibc: &str| {
            let minor = glibc.strip_prefix("2.").and_then(|minor| minor.parse().ok());
            minor.filter(|minor| system == System::Linux && *minor >= OLDEST_GLIBC).with_context(|| {
                format!("a version at the end is that of glibc, for Linux, and must be 2.{OLDEST_GLIBC} or later")
            })
        };
        Ok(Self { triple, platform: Platform { system, processor }, glibc: glibc.map(minor).transpose()? })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.triple)?;
        self.glibc.map_or(Ok(()), |minor| write!(f, ".2.{minor}"))
    }
}

impl Target {
    /// Whether it may need a newer glibc than this computer has.
    pub fn names_glibc(&self) -> bool {
        self.glibc.is_some()
    }

    /// Apple's linker makes libraries for each Mac. Zig links the rest, and on Linux against an old glibc.
    fn needs_zig(&self) -> bool {
        (self.platform.system, Platform::here().system) != (System::MacOs, System::MacOs)
    }

    /// The start of a cargo command that builds for it, and the options for the crate's own compiler.
    pub fn build_command(&self, source: &Crate) -> Result<(Command, Vec<OsString>)> {
        let mut command = if self.needs_zig() { source.run(zigbuild()?, "rustc")? } else { source.cargo("build")? };
        let triple = match self.platform.system {
            System::Linux => format!("{}.2.{}", self.triple, self.glibc.unwrap_or(OLDEST_GLIBC)),
            _ => self.triple.to_owned(),
        };
        command.args(["--target", &triple]);
        // Or it would link this computer's SQLite, which zig does not look for and an extension does not need.
        command.env("SQLITE3_NO_PKG_CONFIG", "1");
        if self.platform.system == System::MacOs && env::var_os(OLDEST_MACOS.0).is_none() {
            command.env(OLDEST_MACOS.0, OLDEST_MACOS.1);
        }
        if self.platform.system != System::MacOs || !self.needs_zig() || env::var_os("SDKROOT").is_some() {
            return Ok((command, Vec::new()));
        }
        let frameworks = source.target_folder.join("udf/frameworks");
        let stub = frameworks.join("CoreFoundation.framework");
        let written =
            fs::create_dir_all(&stub).and_then(|()| fs::write(stub.join("CoreFoundation.tbd"), CORE_FOUNDATION));
        written.with_context(|| format!("cannot write in {}", stub.display()))?;
        let mut search = OsString::from("-Lframework=");
        search.push(frameworks);
        Ok((command, vec!["--".into(), search]))
    }

    /// Says what to install, before minutes go into a build that would fail.
    pub fn check_tools(&self, source: &Crate) -> Result<()> {
        let triple = self.triple;
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        rustc.args(["--print", "target-libdir", "--target", triple]).current_dir(&source.folder);
        let folder = rustc.stdin(Stdio::null()).output().context("cannot run rustc; put it on PATH")?.stdout;
        ensure!(
            Path::new(String::from_utf8_lossy(&folder).trim_end()).is_dir(),
            "Rust has no standard library for {triple}; run `rustup target add {triple}`"
        );
        let has_zig = || {
            let output = zigbuild()?.args(["zig", "cc", "--", "--version"]).stdin(Stdio::null()).output();
            anyhow::Ok(output.is_ok_and(|output| output.status.success()))
        };
        ensure!(
            !self.needs_zig() || has_zig()?,
            "building for {triple} needs zig and cargo-zigbuild; `pip install cargo-zigbuild` installs both"
        );
        Ok(())
    }
}

/// It runs with this command's own folder first on the path. If pip installed this command, cargo-zigbuild and the Python
/// that has zig are there, even when that environment is not active.
fn zigbuild() -> Result<Command> {
    let (own, path) = (env::current_exe()?, env::var_os("PATH").unwrap_or_default());
    let beside = own.parent().filter(|folder| folder.join("cargo-zigbuild").exists()).map(Path::to_owned);
    let mut command = Command::new("cargo-zigbuild");
    command.env("PATH", env::join_paths(beside.into_iter().chain(env::split_paths(&path)))?);
    Ok(command)
}

//! Compiles a host's Java classes, and writes them in a jar with the native library.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Result;
use udf_package::{Built, Platform};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::java_package;

/// What the sources call the library's own package.
const PLACEHOLDER: &str = "udf.library";

/// A Java class's name and text.
pub type Source<'a> = (&'a str, &'a str);

/// Files by their path in a jar.
pub type Files = Vec<(String, Vec<u8>)>;

/// The [`Source`] of each class in a folder of the calling crate.
#[macro_export]
macro_rules! java_sources {
    ($folder:literal: $($class:ident)*) => {
        &[$((
            stringify!($class),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "/", stringify!($class), ".java")),
        )),*]
    };
}

const SHARED: &[Source<'_>] = java_sources!("java": Log Memory Native NativeCall Reader Writer);

/// The Java compiler.
#[derive(Debug)]
pub struct Javac(PathBuf);

impl Javac {
    /// The one in `JAVA_HOME` or on the path, or else how to get one.
    pub fn find() -> Result<Self, String> {
        let at_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
        let found = at_home.into_iter().chain(["javac".into()]).find(|javac| printed(javac, &["-version"]).is_some());
        found
            .map(Self)
            .ok_or_else(|| "there is no `javac`; install a JDK of version 17 or later, or set JAVA_HOME".into())
    }

    /// The classes of a host's sources and the shared ones, compiled against folders of jars, or the first errors.
    pub fn compile<'a>(
        &self,
        library: &str,
        sources: impl Iterator<Item = (&'a str, String)>,
        folders: &[PathBuf],
    ) -> Result<Result<Files, String>> {
        let (scratch, package) = (tempfile::tempdir()?, java_package(library));
        let mut javac = Command::new(&self.0);
        javac.args(["--release", "17", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-J-XX:TieredStopAtLevel=1"]);
        let jars = env::join_paths(folders.iter().map(|folder| folder.join("*")))?;
        javac.arg("-cp").arg(jars).arg("-d").arg(scratch.path());
        for (class, text) in SHARED.iter().map(|&(class, text)| (class, text.to_owned())).chain(sources) {
            let file = scratch.path().join(format!("{class}.java"));
            fs::write(&file, text.replace(PLACEHOLDER, &package))?;
            javac.arg(file);
        }
        let output = javac.output()?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let first = said.lines().position(|line| line.contains("error: ")).unwrap_or(0);
            return Ok(Err(said.lines().skip(first).take(8).collect::<Vec<_>>().join("\n  ")));
        }
        let mut classes = Vec::new();
        // A class is in the library's package or in none.
        for folder in [package.replace('.', "/") + "/", String::new()] {
            for entry in fs::read_dir(scratch.path().join(&folder))? {
                let entry = entry?;
                if entry.path().extension().is_some_and(|extension| extension == "class") {
                    classes.push((format!("{folder}{}", entry.file_name().display()), fs::read(entry.path())?));
                }
            }
        }
        classes.sort();
        Ok(Ok(classes))
    }
}

/// Where a jar has the native library for a platform. `Native.java` looks there.
pub fn native_entry(built: &Built, platform: Platform) -> String {
    format!("{}/native/{platform}", java_package(&built.name).replace('.', "/"))
}

/// A jar of these files and the native library of each platform.
pub fn jar(built: &Built, files: Files) -> Result<Vec<u8>> {
    let manifest = format!("Manifest-Version: 1.0\r\nImplementation-Version: {}\r\n", built.version);
    let platforms: Vec<String> = built.libraries.iter().map(|library| library.platform.to_string()).collect();
    let list = format!("{}/native/platforms", java_package(&built.name).replace('.', "/"));
    let own = [("META-INF/MANIFEST.MF".to_owned(), manifest.into_bytes()), (list, platforms.join(", ").into_bytes())];
    let natives = built.libraries.iter().map(|library| (native_entry(built, library.platform), library.bytes.clone()));
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    for (file, contents) in own.into_iter().chain(natives).chain(files) {
        jar.start_file(file, SimpleFileOptions::default())?;
        jar.write_all(&contents)?;
    }
    Ok(jar.finish()?.into_inner())
}

/// A copy of a jar that lacks one entry.
pub fn without(jar: &[u8], entry: &str) -> Result<Vec<u8>> {
    let (mut whole, mut copy) = (ZipArchive::new(Cursor::new(jar))?, ZipWriter::new(Cursor::new(Vec::new())));
    let left_out = whole.index_for_name(entry);
    for index in (0..whole.len()).filter(|index| Some(*index) != left_out) {
        copy.raw_copy_file(whole.by_index_raw(index)?)?;
    }
    Ok(copy.finish()?.into_inner())
}

/// The output of a program, if it runs and succeeds.
pub fn printed(program: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

//! The folder of packages, which changes only once all of them are made.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::staged::Staged;

/// Paths are those inside the folder.
pub struct Dist {
    folder: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    outdated: Vec<PathBuf>,
}

impl Dist {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, files: BTreeMap::new(), outdated: Vec::new() }
    }

    /// The path as the user would write it.
    pub fn path(&self, inside: impl AsRef<Path>) -> PathBuf {
        self.folder.join(inside)
    }

    /// Gives the file's [`path`](Self::path).
    pub fn add(&mut self, inside: impl AsRef<Path>, contents: Vec<u8>) -> PathBuf {
        self.files.insert(inside.as_ref().to_owned(), contents);
        self.path(inside)
    }

    /// A file of this build.
    pub fn added(&self, inside: impl AsRef<Path>) -> Option<&[u8]> {
        self.files.get(inside.as_ref()).map(Vec::as_slice)
    }

    /// Removes what an earlier build left there, since it would hold an older library, unless this build adds it.
    pub fn outdate(&mut self, inside: impl AsRef<Path>) {
        self.outdated.push(inside.as_ref().to_owned());
    }

    /// Writes every file beside its place before any takes its place. Gives the files that it removed.
    pub fn commit(self) -> Result<Vec<PathBuf>> {
        let stage = |(inside, contents): (&PathBuf, &Vec<u8>)| -> Result<Staged> {
            let path = self.path(inside);
            let folder = path.parent().unwrap_or(&self.folder);
            fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
            let mut staged = Staged::create(&path)?;
            let written = staged.file.write_all(contents).and_then(|()| staged.file.sync_data());
            written.with_context(|| format!("cannot write {}", path.display()))?;
            Ok(staged)
        };
        self.files.iter().map(stage).collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Staged::commit)?;
        let outdated = self.outdated.iter().filter(|inside| self.added(inside).is_none());
        let removed: Vec<PathBuf> = outdated.map(|inside| self.path(inside)).filter(|path| path.exists()).collect();
        for path in &removed {
            fs::remove_file(path).with_context(|| format!("cannot remove the outdated {}", path.display()))?;
        }
        Ok(removed)
    }
}

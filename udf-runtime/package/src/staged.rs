//! Files that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use tempfile::TempPath;

/// A file that is written beside its destination, and takes its place on [`commit`](Self::commit).
/// That also spares any process that has the old one loaded.
pub struct Staged {
    pub file: File,
    /// `None` for a device or a pipe, which cannot be replaced and is written in place.
    temporary: Option<TempPath>,
    destination: PathBuf,
}

impl Staged {
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self { file: File::create(path)?, temporary: None, destination: path.to_owned() });
        }
        let destination = behind_links(path)?;
        let folder = fs::canonicalize(destination.parent().unwrap_or(&destination))?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".udf-").permissions(Permissions::from_mode(0o666));
        let (file, temporary) = builder.tempfile_in(folder)?.into_parts();
        remove_on_signal(&temporary);
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { file, temporary: Some(temporary), destination })
    }

    pub fn commit(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        let replaced = self.file.sync_all().and_then(|()| Ok(temporary.persist(&self.destination)?));
        replaced.with_context(|| format!("cannot write {}", self.destination.display()))
    }
}

/// Where writing to `path` would put the file, which need not exist. A link then keeps pointing at it.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its links go round in a loop"))
}

fn leftovers() -> MutexGuard<'static, Vec<PathBuf>> {
    static LEFTOVERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has a temporary file or folder removed if a signal ends the process, when no destructor runs.
pub fn remove_on_signal(path: &Path) {
    leftovers().push(path.to_owned());
}

/// For a process that is about to end. The list stays locked, so that no more are made.
pub fn remove_leftovers() {
    for path in std::mem::ManuallyDrop::new(leftovers()).iter() {
        drop(fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)));
    }
}

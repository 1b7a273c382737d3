//! The host's side: opens a shared library and checks that it is one of ours.

mod aggregate;
mod factory;
mod listing;
mod scalar;
mod table;

use std::error::Error as _;
use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::Path;

use libloading::Library;
pub(super) use listing::registry;

use super::c::{UDF_ABI_VERSION, UdfError, UdfLibrary, UdfStatus};
use super::status::call_library;
use crate::error::{Error, Result, guard};
use crate::registry::Registry;

impl Registry {
    /// The functions of a shared library: a crate with [`export!`](crate::export), or C written against `udf.h`.
    ///
    /// It stays loaded for good, and loading its path again gives the same functions even if the file has been replaced.
    ///
    /// # Safety
    /// The library's code runs in this process, so it must be sound and follow `udf.h`. One that is written in safe
    /// Rust with `export!` does.
    ///
    /// # Errors
    /// The file cannot be read, is not such a library, is of another ABI version, or has no functions.
    pub unsafe fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        guard(|| load(path)).map_err(|why| Error::planning(format!("cannot load {}: {why}", path.display())))
    }
}

type Version = unsafe extern "C" fn() -> u32;
type Entry = unsafe extern "C" fn(*mut *const UdfLibrary, *mut UdfError) -> UdfStatus;

fn load(path: &Path) -> Result<Registry> {
    // The system would look for a bare file name everywhere but here.
    let path = std::path::absolute(path)?;
    check_file(&path)?;
    let unexported = |symbol: &str| {
        format!(
            "it is not a udf library, as it has no symbol `{symbol}`; a Rust crate gets one from `udf_runtime::export!();`"
        )
    };
    // SAFETY: the caller chose to run this library, and these symbols have these types in every one that follows the
    // header. It is never closed, since arrays that it made call into it when they are dropped.
    unsafe {
        let library = ManuallyDrop::new(Library::new(&path).map_err(|error| refusal(&error, &path))?);
        let version = library.get::<Version>("udf_abi_version").map_err(|_| unexported("udf_abi_version"))?();
        if version != UDF_ABI_VERSION {
            let older = if version < UDF_ABI_VERSION { "rebuild the library" } else { "upgrade this program" };
            return Err(format!(
                "it has ABI version {version}, but this program has version {UDF_ABI_VERSION}; {older}"
            )
            .into());
        }
        let entry = library.get::<Entry>("udf_library").map_err(|_| unexported("udf_library"))?;
        let mut listing = std::ptr::null();
        call_library(|error| entry(&raw mut listing, error))?;
        Ok(registry(listing)?)
    }
}

fn refusal(error: &libloading::Error, path: &Path) -> String {
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    let cause = cause.strip_prefix(&format!("{}: ", path.display())).unwrap_or(&cause);
    format!("it is not a shared library that this system can open ({cause})")
}

/// The system's loader waits for ever on a pipe, and crashes on a library that was only partly copied.
fn check_file(path: &Path) -> Result<()> {
    let metadata = std::fs::metadata(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    })?;
    if !metadata.is_file() {
        return Err(format!("it is {}", if metadata.is_dir() { "a folder, not a file" } else { "not a file" }).into());
    }
    let mut header = [0; 64];
    if std::fs::File::open(path)?.read_exact(&mut header).is_ok() && header.starts_with(b"\x7fELF\x02\x01") {
        // A 64-bit ELF file ends with its table of sections.
        let number = |at: usize, len: usize| header[at..at + len].iter().rfold(0, |n, byte| n << 8 | u64::from(*byte));
        let whole = number(0x28, 8).saturating_add(number(0x3a, 2) * number(0x3c, 2));
        if metadata.len() < whole {
            return Err(format!("the file is cut short: it has {} of {whole} bytes", metadata.len()).into());
        }
    }
    Ok(())
}

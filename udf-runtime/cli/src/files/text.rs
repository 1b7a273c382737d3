//! Turns a file's bytes into UTF-8, as often as it is read.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::{NamedTempFile, TempPath};

use crate::{interrupt, terminal};

pub type Reader = BufReader<Box<dyn Read + Send>>;

pub struct TextFile {
    /// As the user wrote it.
    pub name: String,
    path: PathBuf,
    /// A pipe can be read only once, so what came through it is kept here.
    copy: Option<TempPath>,
    encoding: Option<&'static Encoding>,
}

impl TextFile {
    pub fn new(path: &Path, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let mut copy = None;
        if !path.metadata()?.is_file() {
            let mut file = NamedTempFile::with_prefix("udf-")?;
            udf_package::staged::remove_on_signal(file.path());
            io::copy(&mut Watched(File::open(path)?), &mut file)?;
            copy = Some(file.into_temp_path());
        }
        Ok(Self { name: path.display().to_string(), path: path.to_owned(), copy, encoding })
    }

    pub fn path(&self) -> &Path {
        self.copy.as_deref().unwrap_or(&self.path)
    }

    /// Bad UTF-8 comes through unchanged, so that the reader can name its line.
    pub fn open(&self) -> io::Result<Reader> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(self.encoding.filter(|encoding| *encoding != encoding_rs::UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Watched(File::open(self.path())?));
        Ok(BufReader::with_capacity(1 << 16, Box::new(decoded)))
    }
}

/// A whole file, with `\n` for every kind of line end.
pub fn read_text(path: &Path, encoding: Option<&'static Encoding>) -> Result<String> {
    let mut bytes = Vec::new();
    TextFile::new(path, encoding)
        .and_then(|file| file.open()?.read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    let text = str::from_utf8(&bytes)
        .map_err(|error| {
            not_utf8(1 + bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count() as u64)
        })
        .with_context(|| path.display().to_string())?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn not_utf8(line: u64) -> anyhow::Error {
    anyhow!("line {line} is not UTF-8; name the file's encoding, as in --encoding windows-1252")
}

/// Counts toward the progress shown, and stops when cancelled.
struct Watched(File);

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        interrupt::check()?;
        let count = self.0.read(buffer)?;
        terminal::BYTES_READ.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

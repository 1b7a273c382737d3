//! The wheel format: a zip file with a record of what it holds.

use std::io::{Seek, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub struct Archive<W: Write + Seek> {
    zip: ZipWriter<W>,
    record: String,
}

impl<W: Write + Seek> Archive<W> {
    pub fn new(file: W) -> Self {
        Self { zip: ZipWriter::new(file), record: String::new() }
    }

    pub fn add(&mut self, path: &str, content: &[u8]) -> anyhow::Result<()> {
        self.record +=
            &format!("{path},sha256={},{}\n", URL_SAFE_NO_PAD.encode(Sha256::digest(content)), content.len());
        self.write(path, content)
    }

    /// Ends with the record, at `path`.
    pub fn finish(mut self, path: &str) -> anyhow::Result<()> {
        let record = format!("{}{path},,\n", self.record);
        self.write(path, record.as_bytes())?;
        self.zip.finish()?;
        Ok(())
    }

    fn write(&mut self, path: &str, content: &[u8]) -> anyhow::Result<()> {
        self.zip.start_file(path, SimpleFileOptions::default().unix_permissions(0o644))?;
        Ok(self.zip.write_all(content)?)
    }
}

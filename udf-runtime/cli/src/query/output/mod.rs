//! Writes results as they arrive.

mod csv;
mod json;
mod table;
mod zoned;

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, ensure};
use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::{Schema, SchemaRef};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::basic::Compression;
use datafusion::parquet::file::properties::WriterProperties;
use udf_package::staged::Staged;

use crate::terminal;

/// A Parquet row group is held in memory until it is this large.
const ROW_GROUP_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns
    Table,
    Csv,
    /// An array of objects
    Json,
    /// An object on each line
    Jsonl,
    Parquet,
}

/// Where the results of all the statements go.
pub struct Output {
    format: Format,
    file: Option<(Staged, String)>,
    results: usize,
}

impl Output {
    pub fn new(format: Option<Format>, path: Option<&Path>) -> Result<Self> {
        let path = path.filter(|path| !["-", "/dev/stdout"].map(Path::new).contains(path));
        let extension = path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase();
        let format = format.unwrap_or(match extension.as_str() {
            "csv" => Format::Csv,
            "json" => Format::Json,
            "jsonl" | "ndjson" => Format::Jsonl,
            "parquet" => Format::Parquet,
            _ => Format::Table,
        });
        let is_terminal = path.is_none() && io::stdout().is_terminal();
        ensure!(format != Format::Parquet || !is_terminal, "Parquet is not text; name a file with -o");
        let file = path.map(|path| Staged::create(path).map(|file| (file, path.display().to_string()))).transpose()?;
        Ok(Self { format, file, results: 0 })
    }

    pub fn begin(&mut self, schema: &Schema, mut headings: Vec<String>) -> Result<Results> {
        let is_single = self.format == Format::Parquet || (self.file.is_some() && self.format != Format::Table);
        ensure!(!is_single || self.results == 0, "a file of data holds one result, and this statement gives a second");
        self.results += 1;
        if !matches!(self.format, Format::Table | Format::Csv) {
            make_distinct(&mut headings);
        }
        let fields =
            schema.fields().iter().zip(headings).map(|(field, heading)| field.as_ref().clone().with_name(heading));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let encoder: Box<dyn Encoder> = match self.format {
            Format::Table => Box::new(table::Table::new(&schema)),
            Format::Csv => Box::new(csv::Csv::new(&schema)),
            Format::Json | Format::Jsonl => Box::new(json::Json::new(self.format == Format::Json)),
            Format::Parquet => {
                let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
                Box::new(ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties))?)
            }
        };
        let (sink, name): (Box<dyn Write>, _) = match &self.file {
            Some((staged, name)) => (Box::new(staged.file.try_clone()?), name.clone()),
            None => (Box::new(io::stdout()), "the output".to_owned()),
        };
        let is_terminal = self.file.is_none() && io::stdout().is_terminal();
        Ok(Results { schema, encoder, sink, name, is_terminal })
    }

    pub fn commit(self) -> Result<()> {
        let Some((staged, name)) = self.file else { return Ok(()) };
        ensure!(self.results > 0, "no statement gave a result to write to {name}");
        staged.commit()
    }
}

/// Where columns are found by name, a second `id` becomes `id_2`.
fn make_distinct(headings: &mut [String]) {
    let mut taken = HashSet::new();
    for heading in headings {
        let base = heading.clone();
        for count in 2.. {
            if taken.insert(heading.clone()) {
                break;
            }
            *heading = format!("{base}_{count}");
        }
    }
}

/// Turns one result into bytes.
trait Encoder {
    fn batch(&mut self, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()>;
    fn end(&mut self, out: &mut Vec<u8>) -> Result<()>;
}

impl Encoder for ArrowWriter<Vec<u8>> {
    fn batch(&mut self, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        self.write(batch)?;
        if self.memory_size() > ROW_GROUP_BYTES {
            self.flush()?;
        }
        out.append(self.inner_mut());
        Ok(())
    }

    fn end(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.finish()?;
        out.append(self.inner_mut());
        Ok(())
    }
}

/// One result on its way out.
pub struct Results {
    schema: SchemaRef,
    encoder: Box<dyn Encoder>,
    sink: Box<dyn Write>,
    name: String,
    is_terminal: bool,
}

impl Results {
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
        let batch = RecordBatch::try_new_with_options(self.schema.clone(), batch.columns().to_vec(), &options)?;
        let mut bytes = Vec::new();
        self.encoder.batch(&batch, &mut bytes)?;
        terminal::ROWS_WRITTEN.fetch_add(batch.num_rows() as u64, Relaxed);
        self.send(&bytes)
    }

    pub fn finish(mut self) -> Result<()> {
        let mut bytes = Vec::new();
        self.encoder.end(&mut bytes)?;
        self.send(&bytes)
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        if self.is_terminal && !bytes.is_empty() {
            terminal::hide_progress();
        }
        self.sink
            .write_all(bytes)
            .and_then(|()| self.sink.flush())
            .with_context(|| format!("cannot write {}", self.name))
    }
}

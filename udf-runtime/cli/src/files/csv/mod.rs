//! CSV as people save it. A file is read twice: once for its columns' types, which the last row can still change, and
//! once for their values.

mod cells;
mod column;
mod layout;
mod profile;
mod records;

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use column::{Column, Kind};
use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::Field;
use layout::Layout;
use profile::Profile;

use super::streamed::{BATCH_BYTES, Request, Sink, Source};
use super::{TextFile, quoted};
use crate::terminal;

#[derive(Clone, clap::Args)]
#[group(id = "csv")]
pub struct Options {
    /// The character between fields, or `tab` [default: whichever of , ; | and tab fits]
    #[arg(long, value_name = "CHAR", value_parser = character)]
    delimiter: Option<u8>,
    /// The character around fields, or `none`
    #[arg(long, value_name = "CHAR", default_value = "\"", value_parser = quote)]
    quote: Quote,
    /// How many lines come before the header [default: those that look like a title]
    #[arg(long, value_name = "LINES")]
    skip: Option<u64>,
    /// Whether the first row names the columns [default: yes, unless it looks like data]
    #[arg(long, value_enum)]
    header: Option<Header>,
    /// What means null, besides an empty field; may be repeated [default: NA, N/A, n/a, #N/A, NULL, null and \N]
    #[arg(long = "null", value_name = "TEXT", allow_hyphen_values = true)]
    nulls: Vec<String>,
    /// The decimal mark; giving it also allows marks between thousands
    #[arg(long, value_enum)]
    decimal: Option<DecimalMark>,
    /// A spelling of dates or times besides ISO 8601, such as %d/%m/%Y; may be repeated
    #[arg(long = "date-format", value_name = "FORMAT")]
    date_formats: Vec<String>,
    /// Read this column as text; may be repeated
    #[arg(long = "text", value_name = "COLUMN")]
    text_columns: Vec<String>,
    /// What to do with a row that has too few fields [default: fail]
    #[arg(long, value_enum)]
    short_rows: Option<ShortRows>,
    /// What to do with rows that start with `Total` or `Subtotal` [default: keep, with a warning if the last row does]
    #[arg(long, value_enum)]
    total_rows: Option<TotalRows>,
    /// Take the columns' types from this many rows, which saves reading a CSV file twice [default: all]
    #[arg(long, value_name = "N")]
    sample_rows: Option<std::num::NonZeroUsize>,
}

#[derive(Clone, Copy)]
struct Quote(Option<u8>);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Header {
    Yes,
    No,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ShortRows {
    Pad,
    Skip,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum TotalRows {
    Keep,
    Skip,
}

fn character(text: &str) -> Result<u8> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !matches!(byte, b'\r' | b'\n') => Ok(*byte),
        _ => bail!("expected one ASCII character"),
    }
}

fn quote(text: &str) -> Result<Quote> {
    Ok(Quote((text != "none").then(|| character(text)).transpose()?))
}

impl Options {
    fn is_null(&self, cell: &str) -> bool {
        if self.nulls.is_empty() {
            return matches!(cell, "NA" | "N/A" | "n/a" | "#N/A" | "NULL" | "null" | "\\N");
        }
        !cell.is_empty() && self.nulls.iter().any(|null| null == cell)
    }

    fn number<'a>(&self, cell: &'a str) -> Option<Cow<'a, str>> {
        self.decimal.map_or(Some(cell.into()), |mark| cells::plain_number(cell, mark))
    }
}

pub struct CsvFile {
    file: TextFile,
    options: Options,
    layout: Layout,
    columns: Vec<(String, Kind, Option<String>)>,
}

impl CsvFile {
    pub fn inspect(file: TextFile, options: &Options) -> Result<Self> {
        let sample_rows = options.sample_rows.map_or(usize::MAX, Into::into);
        let layout = Layout::detect(&file, options)?;
        let mut names = layout.names();
        let mut profiles = vec![Profile::new(); names.len()];
        let (mut rows, mut total_line) = (0, None);
        layout.each_row(&file, options, |record| {
            for (profile, field) in profiles.iter_mut().zip(record.fields()) {
                profile.add(field.trim(), record.line, options);
            }
            rows += 1;
            total_line = layout::is_total(record).then_some(record.line);
            Ok(rows < sample_rows)
        })?;
        if let Some(line) = total_line.filter(|_| options.total_rows.is_none()) {
            terminal::warn(format_args!(
                "{}: line {line} looks like a total, and is read as a row; pass --total-rows skip or --total-rows keep",
                file.name
            ));
        }
        // A delimiter at the end of each line makes a column with no name and no values.
        let is_whole = rows < sample_rows;
        while is_whole && names.last().is_some_and(|(_, is_named)| !is_named) && profiles[names.len() - 1].is_empty() {
            names.pop();
        }

        let mut marks = profiles.iter().filter_map(Profile::evidence);
        let mark = marks.next().filter(|first| marks.all(|mark| mark == *first));
        let column = |((name, _), profile): ((String, bool), &Profile)| {
            let is_text = options.text_columns.iter().any(|text| text.to_lowercase() == name.to_lowercase());
            if is_text || (profile.is_empty() && !is_whole) {
                return (name, Kind::Text, None);
            }
            let (kind, doubt) = profile.settle(options, layout.delimiter == b';', mark);
            (name, kind, doubt)
        };
        let columns = names.into_iter().zip(&profiles).map(column).collect();
        Ok(Self { file, options: options.clone(), layout, columns })
    }
}

impl Source for CsvFile {
    fn columns(&self) -> Vec<(Field, Option<String>)> {
        self.columns
            .iter()
            .map(|(name, kind, doubt)| (Field::new(name, kind.data_type(), true), doubt.clone()))
            .collect()
    }

    fn read(&self, request: &Request, sink: Sink) -> Result<()> {
        let mut columns: Vec<Column> = request.columns.iter().map(|at| Column::new(self.columns[*at].1)).collect();
        let flush = |columns: &mut [Column], rows: usize| -> Result<bool> {
            let arrays = columns.iter_mut().map(Column::finish).collect::<Result<_, _>>()?;
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            Ok(sink(RecordBatch::try_new_with_options(request.schema.clone(), arrays, &options)?))
        };
        let (mut rows, mut bytes) = (0, 0);
        self.layout.each_row(&self.file, &self.options, |record| {
            for (column, position) in columns.iter_mut().zip(&request.columns) {
                let field = record.field(*position);
                let field = if self.layout.is_padded { field.trim() } else { field };
                column.push(field, &self.options).with_context(|| {
                    let (name, kind, _) = &self.columns[*position];
                    format!(
                        "line {} has {} in column {}, which was taken for {}; leave out --sample-rows, or name the \
                         column with --text",
                        record.line,
                        quoted(field),
                        quoted(name),
                        kind.data_type()
                    )
                })?;
            }
            (rows, bytes) = (rows + 1, bytes + record.text.len());
            if rows < request.batch_rows && bytes < BATCH_BYTES {
                return Ok(true);
            }
            bytes = 0;
            flush(&mut columns, std::mem::take(&mut rows))
        })?;
        if rows > 0 {
            flush(&mut columns, rows)?;
        }
        Ok(())
    }
}

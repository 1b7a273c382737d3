//! The files that a query names, as tables.

mod csv;
mod json;
mod streamed;
mod text;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use datafusion::arrow::datatypes::{DataType, IntervalUnit};
use datafusion::datasource::file_format::parquet::ParquetFormat;
use datafusion::datasource::listing::{ListingOptions, ListingTable, ListingTableConfig, ListingTableUrl};
use datafusion::logical_expr::{LogicalPlan, Union};
use datafusion::prelude::{DataFrame, SessionContext};
use encoding_rs::Encoding;
pub use streamed::StreamedTable;
pub use text::{TextFile, read_text};
use url::Url;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading files")]
#[group(id = "reading")]
pub struct Options {
    /// The encoding of text files that have no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    #[command(flatten)]
    csv: csv::Options,
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).context("try utf-8, utf-16le, windows-1252 or shift_jis")
}

/// A file, a folder of Parquet files, or the files that match a pattern, with their columns united by name.
/// `prepare` sees each file before that.
pub async fn open(
    context: &SessionContext,
    name: &str,
    options: &Options,
    mut prepare: impl FnMut(DataFrame) -> Result<DataFrame>,
) -> Result<DataFrame> {
    ensure!(!name.contains("://"), "{name} is a URL; only local files can be read");
    if Path::new(name).exists() {
        return prepare(open_one(context, Path::new(name), options).await?);
    }
    ensure!(name.contains(['*', '?', '[']), "the file {name} does not exist");
    let paths: Vec<PathBuf> = glob::glob(name).with_context(|| name.to_owned())?.collect::<Result<_, _>>()?;
    let mut plans = Vec::new();
    for path in &paths {
        plans.push(Arc::new(prepare(open_one(context, path, options).await?)?.into_unoptimized_plan()));
    }
    check_united(&paths, &plans)?;
    let plan = match plans.len() {
        0 => bail!("no file matches {name}"),
        1 => Arc::unwrap_or_clone(plans.remove(0)),
        _ => LogicalPlan::Union(Union::try_new_by_name(plans)?),
    };
    // The union's columns get their common types only in analysis.
    let state = context.state();
    let plan = state.analyzer().execute_and_check(plan, state.config_options(), |_, _| {})?;
    Ok(DataFrame::new(state, plan))
}

/// A number that was read from one file and then cast to another file's text would be respelled: `1.10` as `1.1`.
fn check_united(paths: &[PathBuf], plans: &[Arc<LogicalPlan>]) -> Result<()> {
    let columns = || {
        paths.iter().zip(plans).flat_map(|(path, plan)| plan.schema().fields().iter().map(move |field| (path, field)))
    };
    let texts: HashMap<_, _> = columns()
        .filter(|(_, field)| field.data_type().is_string())
        .map(|(path, field)| (field.name(), path))
        .collect();
    for (path, field) in columns().filter(|(_, field)| field.data_type().is_floating()) {
        if let Some(other) = texts.get(field.name()) {
            let (name, path, other) = (quoted(field.name()), path.display(), other.display());
            bail!("the column {name} is numbers in {path} but text in {other}; for CSV, --text or --null settles that");
        }
    }
    Ok(())
}

async fn open_one(context: &SessionContext, path: &Path, options: &Options) -> Result<DataFrame> {
    let opened = async {
        if path.is_dir() {
            return open_parquet(context, path).await;
        }
        let file = TextFile::new(path, options.encoding)?;
        let table = match format(&file, path)? {
            Format::Parquet => return open_parquet(context, path).await,
            Format::Json => StreamedTable::new(path, json::JsonFile::inspect(file)?),
            Format::Csv => StreamedTable::new(path, csv::CsvFile::inspect(file, &options.csv)?),
        };
        Ok(context.read_table(Arc::new(table))?)
    };
    opened.await.with_context(|| path.display().to_string())
}

enum Format {
    Csv,
    Json,
    Parquet,
}

fn format(file: &TextFile, path: &Path) -> Result<Format> {
    let start = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        reader.take(512).read_to_end(&mut bytes).map(|_| bytes)
    };
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (bytes, text) = (start(&mut File::open(file.path())?)?, start(&mut file.open()?)?);
    Ok(match (bytes.as_slice(), extension.as_str()) {
        ([], _) => bail!("the file is empty"),
        ([b'P', b'A', b'R', b'1', ..=0x1f, ..], _) if !path.is_file() => bail!("Parquet cannot be read from a pipe"),
        ([b'P', b'A', b'R', b'1', ..=0x1f, ..], _) | (_, "parquet") => Format::Parquet,
        ([0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', ..], _) => {
            bail!("the file is compressed; unpack it, or pipe it in and select from '/dev/stdin'")
        }
        ([b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..], _) => {
            bail!("the file is a spreadsheet or an archive; save it as CSV")
        }
        _ if text.iter().take(4).any(|byte| *byte == 0) => {
            bail!(
                "the file is not CSV, Parquet or JSON Lines; if it is UTF-16 text, pass --encoding utf-16le or utf-16be"
            )
        }
        (_, "json" | "jsonl" | "ndjson") => Format::Json,
        (_, "csv" | "tsv") => Format::Csv,
        _ if matches!(text.trim_ascii_start().first(), Some(b'{' | b'[')) => Format::Json,
        _ => Format::Csv,
    })
}

async fn open_parquet(context: &SessionContext, path: &Path) -> Result<DataFrame> {
    // As a URL, so that nothing in the name is taken for a pattern.
    let (full, is_folder) = (path.canonicalize()?, path.is_dir());
    let url = if is_folder { Url::from_directory_path(full) } else { Url::from_file_path(full) };
    let url = ListingTableUrl::try_new(url.map_err(|()| anyhow!("the path cannot be made a URL"))?, None)?;
    let state = context.state();
    let format = ParquetFormat::default().with_options(state.default_table_options().parquet);
    let listing = ListingOptions::new(Arc::new(format)).with_file_extension(if is_folder { ".parquet" } else { "" });
    let mut config = ListingTableConfig::new(url).with_listing_options(listing);
    let failure = if is_folder { "the folder is not a set of Parquet files" } else { "the file is not valid Parquet" };
    if is_folder {
        config = config.infer_partitions_from_path(&state).await.map_err(crate::query::plain).context(failure)?;
    }
    let config = config.infer_schema(&state).await.map_err(crate::query::plain).context(failure)?;
    ensure!(config.file_schema.as_ref().is_some_and(|schema| !schema.fields().is_empty()), "{failure}");
    let fields = config.file_schema.iter().flat_map(|schema| schema.flattened_fields());
    for field in fields.filter(|field| *field.data_type() == DataType::Interval(IntervalUnit::DayTime)) {
        let (path, column) = (path.display(), quoted(field.name()));
        crate::terminal::warn(format_args!(
            "{path}: any months in the intervals of {column} cannot be read, and count as 0; save them as text"
        ));
    }
    Ok(context.read_table(Arc::new(ListingTable::try_new(config)?))?)
}

/// A value for a message: short, and on one line.
fn quoted(value: &str) -> String {
    let shown: String = value.chars().take(40).collect();
    format!("`{}{}`", crate::terminal::visible(&shown), if shown.len() < value.len() { "..." } else { "" })
}

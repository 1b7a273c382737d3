//! `udf query`: SQL over files.

mod calls;
mod errors;
#[cfg(test)]
mod fuzz;
mod names;
mod output;
mod prompt;
mod register;
mod session;
mod statements;

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use datafusion::prelude::SessionContext;
pub use errors::plain;
use output::{Format, Output};
use session::Session;
use statements::Source;

use crate::files;
use crate::functions::Sources;

/// Enough to run the deepest plan. Each file that is being read has a thread too, and `ulimit -v` counts their stacks.
const WORKER_STACK_BYTES: usize = 32 << 20;

#[derive(clap::Args)]
pub struct Options {
    /// Statements separated by semicolons, with file names in single quotes. With none, a prompt opens
    #[arg(conflicts_with = "file", allow_hyphen_values = true, value_parser = sql)]
    sql: Option<String>,
    /// Read the statements from a file, or from standard input for `-`
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
    /// [default: by the extension of -o, or else table]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the result to a file, which appears only once it is complete
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How many threads a query may use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Let a query that only selects and filters use every thread, and so lose the file's order
    #[arg(long)]
    any_order: bool,
    /// How much memory sorts, groups and joins may hold before they spill to disk [default: 512M for each thread]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<usize>,
    #[command(flatten)]
    reading: files::Options,
}

/// SQL may open with a `--` comment, which a mistyped option must not pass for.
fn sql(text: &str) -> Result<String> {
    ensure!(!text.starts_with('-') || text.contains('\n'), "there is no such option");
    Ok(text.to_owned())
}

fn size(text: &str) -> Result<usize> {
    let text = text.to_uppercase();
    let bytes = SessionContext::parse_capacity_limit("", text.trim_end_matches("IB").trim_end_matches('B')).ok();
    bytes.filter(|bytes| *bytes > 0).context("expected a size such as 500M or 4G")
}

pub fn run(options: &Options) -> Result<()> {
    let source = source(options)?;
    // Bad SQL is reported before anything is built.
    let statements = source.as_ref().map(Source::parse).transpose()?;
    ensure!(source.is_some() || options.output.is_none(), "-o needs SQL, as an argument or from -f");
    ensure!(statements.as_ref().is_none_or(|statements| !statements.is_empty()), "the SQL has no statement");
    let mut session = Session::new(options, options.sources.load()?)?;
    let mut output = Output::new(options.format, options.output.as_deref())?;

    let threads = session.threads();
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(threads).thread_stack_size(WORKER_STACK_BYTES).enable_all().build()?;
    let outcome = match source.zip(statements) {
        Some((source, statements)) => runtime.block_on(session.run(&source, statements, &mut output)),
        None => prompt::run(&runtime, &mut session, &mut output),
    };
    // A failed query's other threads may still be deep in a function.
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    outcome.and_then(|()| output.commit())
}

/// `None` asks for the prompt.
fn source(options: &Options) -> Result<Option<Source>> {
    if let Some(sql) = &options.sql {
        ensure!(!(sql.ends_with(".sql") && Path::new(sql).is_file()), "{sql} is a file; run it with -f");
        return Ok(Some(Source { name: None, text: sql.trim_start_matches('\u{feff}').to_owned() }));
    }
    let (path, name) = match options.file.as_deref() {
        None if io::stdin().is_terminal() => return Ok(None),
        Some(path) if path != Path::new("-") => (path, Some(path.display().to_string())),
        _ => (Path::new("/dev/stdin"), None),
    };
    Ok(Some(Source { name, text: files::read_text(path, options.reading.encoding)? }))
}

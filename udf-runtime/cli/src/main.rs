//! The `udf` command.

// Progress and cancelling have parts that only a query uses.
#![cfg_attr(not(feature = "query"), allow(dead_code))]

mod cargo;
mod check;
mod diff;
mod explain;
#[cfg(feature = "query")]
mod files;
mod functions;
mod interrupt;
mod list;
mod new;
mod package;
#[cfg_attr(not(feature = "query"), path = "no_query.rs")]
mod query;
mod target;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Planning recurses once for each level of an expression.
const STACK_BYTES: usize = 256 << 20;

/// Write a function once, in plain Rust, and run it in any query engine.
#[derive(Parser)]
#[command(name = "udf", version)]
enum Command {
    /// Start a crate of functions
    New(new::Options),
    /// Run SQL over CSV, Parquet and JSON Lines files
    Query(Box<query::Options>),
    /// Show the functions and their overloads
    List(list::Options),
    /// Say which overload a call reaches, and why
    Explain(explain::Options),
    /// Test the functions on generated values
    Check(check::Options),
    /// Build a crate and package it for each host
    Build(package::Options),
    /// Compare two versions of a library, and say what would break a query
    Diff(diff::Options),
}

fn run(command: Command) -> anyhow::Result<()> {
    interrupt::listen()?;
    match command {
        Command::New(options) => new::run(&options),
        Command::Query(options) => query::run(&options),
        Command::List(options) => list::run(&options),
        Command::Explain(options) => explain::run(&options),
        Command::Check(options) => check::run(&options),
        Command::Build(options) => package::run(&options),
        Command::Diff(options) => diff::run(&options),
    }
}

fn main() -> ExitCode {
    let command = Command::parse();
    let worker = std::thread::Builder::new().name("udf".to_owned()).stack_size(STACK_BYTES).spawn(|| run(command));
    match worker.map_or_else(|error| Ok(Err(error.into())), |worker| worker.join()) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            terminal::error(&error);
            ExitCode::FAILURE
        }
        // The panic hook has reported it.
        Err(_) => ExitCode::FAILURE,
    }
}

/// Whether whatever reads the output, such as `head`, has all it wants.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

//! `udf diff`: what a new version of a library adds, and what it would break.

mod changes;
mod release;
pub mod upgrade;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::changes::{Change, Effect};
use self::release::Release;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// The earlier version: a registry file, a shared library, or a crate to build
    old: PathBuf,
    /// The later version, in any of those forms
    new: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let changes = changes::between(&Release::open(&options.old)?, &Release::open(&options.new)?);
    let lines: Vec<String> = changes.iter().map(Change::to_string).collect();
    // The verdict comes before any trouble with printing it.
    let printed = terminal::print(if lines.is_empty() {
        "no change that a query could see".to_owned()
    } else {
        lines.join("\n")
    });
    let breaks = changes.iter().filter(|change| change.effect == Effect::Breaks).count();
    ensure!(breaks == 0, "{breaks} change{} would break a query", if breaks == 1 { "" } else { "s" });
    Ok(printed?)
}

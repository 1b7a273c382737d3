//! `udf check`: the tester, with no test code.

mod hosts;
mod samples;

use anyhow::{Context, Result, ensure};
use udf_runtime::Registry;
use udf_runtime::tester::Tester;

use crate::functions::Sources;
use crate::package;
use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    sources: Sources,
    /// Test only this function; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Pass over this function, as check(skip) in its source does; may be repeated
    #[arg(long, value_name = "NAME")]
    skip: Vec<String>,
    /// A call with literals, such as "matches('abc', '^a')", which gives constants and realistic rows; may be repeated
    #[arg(long, value_name = "CALL")]
    example: Vec<String>,
    /// The relative error allowed to an approximate function, such as median=0.05; may be repeated
    #[arg(long, value_name = "NAME=ERROR", value_parser = tolerance)]
    tolerance: Vec<(String, f64)>,
    /// An aggregate whose result may depend on the order of rows; may be repeated
    #[arg(long, value_name = "NAME")]
    ordered: Vec<String>,
    /// Give this function only its examples, since large arguments would stall it; may be repeated
    #[arg(long, value_name = "NAME")]
    only_examples: Vec<String>,
    /// How many random batches each call gets
    #[arg(long)]
    rounds: Option<std::num::NonZeroUsize>,
    /// Generate other values than the usual ones
    #[arg(long)]
    seed: Option<u64>,
    /// Run the crate's functions in each engine that is installed, or in those named, and compare their answers
    #[arg(long, value_name = "HOST", num_args = 0..=1, value_delimiter = ',', value_parser = hosts::HOSTS.map(|host| host.0))]
    hosts: Option<Vec<String>>,
}

fn tolerance(text: &str) -> Result<(String, f64)> {
    let (name, error) = text.rsplit_once('=').context("expected NAME=ERROR, such as median=0.05")?;
    let error = error.parse().ok().filter(|error| *error >= 0.0).context("the error must be a number, 0 or more")?;
    Ok((name.to_owned(), error))
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(named) = &options.hosts {
        let built = package::build(&options.sources.only_crate()?, &[])?;
        return hosts::check(&built, &tester(options, &built.registry), named);
    }
    let registry = options.sources.load_or_current()?;
    let report = {
        let _progress = Progress::start();
        tester(options, &registry).run()?
    };
    // The verdict comes before any trouble with printing it.
    let printed = terminal::print(report.to_string().trim_end());
    ensure!(report.passed(), "some functions did not pass");
    Ok(printed?)
}

fn tester<'a>(options: &Options, registry: &'a Registry) -> Tester<'a> {
    let mut tester = Tester::new(registry);
    tester = options.only.iter().fold(tester, |tester, name| tester.only(name));
    tester = options.skip.iter().fold(tester, |tester, name| tester.skip(name));
    tester = options.example.iter().fold(tester, |tester, call| tester.example(call));
    tester = options.tolerance.iter().fold(tester, |tester, (name, error)| tester.tolerance(name, *error));
    tester = options.ordered.iter().fold(tester, |tester, name| tester.ordered(name));
    tester = options.only_examples.iter().fold(tester, |tester, name| tester.only_examples(name));
    tester = options.rounds.iter().fold(tester, |tester, rounds| tester.rounds(rounds.get()));
    options.seed.iter().fold(tester, |tester, seed| tester.seed(*seed))
}

//! `udf check --hosts`: whether each engine gives the answers that the library gives here.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use udf_package::{Built, Dist, staged};
use udf_runtime::tester::Tester;

use super::samples;
use crate::package;
use crate::terminal::{self, Progress, visible};

/// The name for the option, the adapter's module and class, and what to install for it.
pub const HOSTS: [(&str, &str, &str); 9] = [
    ("datafusion", "in_datafusion.DataFusion", "pyarrow"),
    ("duckdb", "in_duckdb.DuckDB", "duckdb"),
    ("sqlite", "in_sqlite.SQLite", "apsw"),
    ("postgres", "in_postgres.Postgres", "psycopg[binary]"),
    ("polars", "in_polars.Polars", "polars"),
    ("spark", "in_spark.Spark", "pyspark"),
    ("pig", "in_pig.Pig", "pyarrow"),
    ("eager", "in_eager.Eager", "pyarrow"),
    ("datafusion-python", "in_context.Context", "datafusion"),
];

macro_rules! modules {
    ($($name:ident)*) => {
        [$((concat!(stringify!($name), ".py"), include_str!(concat!("../../python/udf_hosts/", stringify!($name), ".py")))),*]
    };
}

const ADAPTERS: [(&str, &str); 17] = modules!(__init__ __main__ compare host in_context in_datafusion in_duckdb in_eager in_pig pig_types in_polars in_postgres in_spark in_sqlite postgres_server query sql);

/// What `udf_hosts` writes for one host.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    NotInstalled,
    Missing(String),
    /// One for each sample.
    Ran(Vec<Finding>),
}

#[derive(Deserialize)]
struct Finding {
    verdict: Verdict,
    details: Vec<String>,
}

/// The greatest of its samples' stands for a function.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Untried,
    Same,
    Refused,
    Differs,
}

/// `named` is empty for all the hosts.
pub fn check(built: &Built, tester: &Tester<'_>, named: &[String]) -> Result<()> {
    let progress = Progress::start();
    let functions = tester.samples(&samples::is_portable)?;
    let folder = tempfile::tempdir().context("cannot make a temporary folder; set TMPDIR")?;
    staged::remove_on_signal(folder.path());
    let mut dist = Dist::new(folder.path().to_owned());
    package::package(built, &mut dist, None, &Default::default())?;
    let all = functions.iter().flat_map(|(_, own)| own).map(|sample| samples::sample(&built.name, sample));
    dist.add("samples.json", serde_json::to_vec(&all.collect::<Result<Vec<_>>>()?)?);
    ADAPTERS.iter().for_each(|(file, text)| drop(dist.add(format!("udf_hosts/{file}"), text.as_bytes().to_vec())));
    dist.add("udf_hosts/PigDriver.java", include_bytes!("../../python/udf_hosts/PigDriver.java").to_vec());
    dist.commit()?;

    let (mut ran, mut absent) = (Vec::new(), Vec::new());
    for (host, adapter, package) in
        HOSTS.into_iter().filter(|host| named.is_empty() || named.iter().any(|name| name == host.0))
    {
        let outcome = match host {
            "datafusion" if !cfg!(feature = "query") => Outcome::Missing("this `udf` was built without it".into()),
            _ => run(built, folder.path(), adapter).with_context(|| format!("cannot check {host}"))?,
        };
        match outcome {
            Outcome::Ran(findings) => ran.push((host, findings)),
            Outcome::Missing(why) => absent.push(format!("{host} was not run: {why}")),
            Outcome::NotInstalled => absent.push(format!("{host} was not found: `pip install {package}`")),
        }
    }
    drop(progress);

    let (mut rows, mut details, mut first) = (Vec::new(), String::new(), 0);
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for (function, samples) in &functions {
        let mut row = vec![visible(&function.to_string())];
        for (host, findings) in &ran {
            let own = findings[first..].iter().zip(samples);
            let worst = own.rev().max_by_key(|(finding, _)| finding.verdict);
            let word = ["-", "same", "refused", "DIFFERS"][worst.map_or(0, |(finding, _)| finding.verdict as usize)];
            if let Some((finding, sample)) = worst.filter(|(finding, _)| finding.verdict > Verdict::Same) {
                writeln!(details, "\n{word} in {host}: {}", visible(&sample.spelled))?;
                finding.details.iter().try_for_each(|line| writeln!(details, "  {}", visible(line)))?;
            }
            *counts.entry(word).or_default() += 1;
            row.push(word.to_owned());
        }
        first += samples.len();
        rows.push(row);
    }
    let heading = ["function"].into_iter().chain(ran.iter().map(|(host, _)| *host)).map(str::to_owned).collect();
    let untried = counts.contains_key("-").then(|| {
        "- is a function that is volatile or skipped, or has no input that this host holds and that gives a value"
            .to_owned()
    });
    let notes: String = untried.into_iter().chain(absent.iter().cloned()).map(|note| format!("\n{note}")).collect();
    ensure!(!ran.is_empty(), "no host could be run:{notes}");
    let printed = terminal::print(format!("{}{details}{notes}", table(&[vec![heading], rows].concat())).trim_end());
    ensure!(!counts.contains_key("DIFFERS"), "some hosts give other answers");
    ensure!(counts.contains_key("same"), "no function could be compared; give a call that works with --example");
    ensure!(named.is_empty() || absent.is_empty(), "some of the hosts that were named could not be run");
    Ok(printed?)
}

/// Each host has a process of its own, so that one's crash or settings do not touch another.
fn run(built: &Built, folder: &Path, adapter: &str) -> Result<Outcome> {
    let python = env::var_os("UDF_PYTHON").filter(|python| !python.is_empty()).unwrap_or_else(|| "python3".into());
    let report = folder.join(format!("{adapter}.json"));
    let mut command = Command::new(&python);
    command.arg(folder.join("udf_hosts")).args([&built.name, adapter]).arg(env::current_exe()?).arg(&report);
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| {
        format!("cannot run {}; set UDF_PYTHON to the Python that has the engines", python.display())
    })?;
    let said = String::from_utf8_lossy(&output.stderr);
    let last: Vec<&str> = said.lines().rev().take(12).collect::<Vec<_>>().into_iter().rev().collect();
    ensure!(output.status.success(), "its process ended with {}:\n{}", output.status, last.join("\n"));
    Ok(serde_json::from_slice(&fs::read(report)?)?)
}

fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0) + 2;
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line =
        |row: &Vec<String>| String::from_iter(row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")));
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

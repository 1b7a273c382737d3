//! Which interpreter runs a script. Pig's own come first, and CPython or Ruby stands in for them.

use std::sync::Arc;
use std::time::Duration;

use udf_runtime::Error;

use crate::engine::{BuiltIn, Engine};
use crate::wire::{Item, Reply, Request};
use crate::worker::{Pool, Source};

#[derive(Clone)]
pub(crate) enum Choice {
    Only(Arc<dyn Engine>),
    /// Jython or JRuby, if it is installed and the script loads in it.
    Preferred {
        real: BuiltIn,
        stand_in: BuiltIn,
    },
}

/// A script that has loaded.
pub(crate) struct Started {
    pub(crate) pool: Arc<Pool>,
    pub(crate) listing: Reply,
    /// Its name and version, if there was a choice.
    pub(crate) interpreter: Option<String>,
    pub(crate) warning: Option<String>,
}

impl Choice {
    pub(crate) fn start(self, source: Source, timeout: Duration) -> Result<Started, Error> {
        let (real, stand_in) = match self {
            Self::Only(engine) => {
                let (pool, listing) = Pool::start(engine, source, timeout)?;
                return Ok(Started { pool, listing, interpreter: None, warning: None });
            }
            Self::Preferred { real, stand_in } => (real, stand_in),
        };
        let (name, title) = (source.name.clone(), real.title());
        let reason = match real.absence()? {
            Some(absence) => absence,
            None if real.name() == "jython"
                && let Some(line) = hinted_line(&source.text) =>
            {
                format!("line {line} has a type hint, which {title} cannot read")
            }
            None => match Pool::start(Arc::new(real), source.clone(), timeout) {
                Ok((pool, listing)) => {
                    let (interpreter, _) = survey(&pool)?;
                    return Ok(Started { pool, listing, interpreter: Some(interpreter), warning: None });
                }
                Err(error) => format!("it does not load in {title}: {error}"),
            },
        };
        let own = stand_in.own_keyword();
        let (pool, listing) = Pool::start(Arc::new(stand_in), source, timeout).map_err(|error| {
            Error::planning(format!("{name} cannot run as in Pig, since {reason}\nIt fails `USING {own}` too: {error}"))
        })?;
        let (interpreter, differences) = survey(&pool)?;
        let mut warning = format!(
            "{name} runs on {interpreter}, since {reason}\nIf it was written for {interpreter}, register it `USING {own}`."
        );
        if !differences.is_empty() {
            warning += &format!(" These lines may mean something else than in {title}:");
            warning.extend(differences.iter().map(|difference| format!("\n  {name}:{difference}")));
        }
        Ok(Started { pool, listing, interpreter: Some(interpreter), warning: Some(warning) })
    }
}

/// A line that only Python 3 can read. Jython would take seconds to start and say so.
fn hinted_line(source: &[u8]) -> Option<usize> {
    let mut quotes = 0;
    let is_hinted = |line: &str| {
        let is_code = quotes % 2 == 0;
        quotes += line.matches("\"\"\"").count() + line.matches("'''").count();
        let code = line.split(['#', '"', '\'']).next().unwrap_or(line);
        is_code && code.trim_start().starts_with("def ") && code.contains("->")
    };
    String::from_utf8_lossy(source).lines().position(is_hinted).map(|position| position + 1)
}

/// The interpreter's name, and each line that Pig's might read otherwise. Only our own workers know this request.
fn survey(pool: &Arc<Pool>) -> Result<(String, Vec<String>), Error> {
    let reply = pool.lease()?.send(Request::new("survey", 0))?;
    let read = || {
        let [texts] = reply.items()?;
        let texts = texts.into_list()?;
        let mut texts = texts.iter().filter_map(Item::text).map(str::to_owned);
        Ok((texts.next().ok_or("it names no interpreter")?, texts.collect()))
    };
    read().map_err(|why| pool.malformed(why))
}

//! DataFusion's errors, in the user's terms.

use anyhow::anyhow;
use datafusion::common::SchemaError;
use datafusion::error::DataFusionError;
use datafusion::sql::sqlparser::parser::ParserError;
use datafusion::sql::sqlparser::tokenizer::Location;
use unicode_width::UnicodeWidthStr;

use super::statements::Source;

/// How many characters of a long line are shown on each side of a fault.
const MARGIN: usize = 60;
const MAX_COLUMNS_LISTED: usize = 40;

/// The cause, without the layers that it came through.
pub fn plain(error: DataFusionError) -> anyhow::Error {
    anyhow!(cause(&error))
}

fn cause(error: &DataFusionError) -> String {
    let first = error.iter().next().unwrap_or(error);
    match first.find_root() {
        DataFusionError::ResourcesExhausted(message) => format!(
            "the query needs more memory or disk than it may use; raise --memory-limit, or lower --threads ({})",
            message.lines().last().unwrap_or_default()
        ),
        DataFusionError::SchemaError(error, _) => match &**error {
            SchemaError::FieldNotFound { field, valid_fields } if !valid_fields.is_empty() => {
                let mut names: Vec<String> = Vec::new();
                for name in valid_fields.iter().map(|column| crate::terminal::visible(&column.name)) {
                    if names.len() < MAX_COLUMNS_LISTED && !names.contains(&name) {
                        names.push(name);
                    }
                }
                let more = if names.len() == MAX_COLUMNS_LISTED { " and others" } else { "" };
                format!("there is no column `{field}`; the columns are `{}`{more}", names.join("`, `"))
            }
            other => other.to_string(),
        },
        DataFusionError::NotImplemented(message) => format!("DataFusion does not support this: {message}"),
        DataFusionError::SQL(error, _) => match &**error {
            ParserError::ParserError(message) | ParserError::TokenizerError(message) => message.clone(),
            ParserError::RecursionLimitExceeded => "the SQL is nested more than 50 deep".to_owned(),
        },
        root => root.message().trim_end().replace("table 'datafusion.public.", "table '"),
    }
}

/// A statement that does not parse. `end` is where it stops.
pub fn syntax(source: &Source, error: DataFusionError, end: Location) -> anyhow::Error {
    let message = cause(&error);
    let located = message.rsplit_once(" at Line: ").and_then(|(message, place)| {
        let (line, column) = place.split_once(", Column: ")?;
        Some((message, Location::new(line.parse().ok()?, column.parse().ok()?)))
    });
    let (message, location) = located.unwrap_or((&message, end));
    at(source, location, &format!("bad SQL: {}", message.replace("found: EOF", "found the end of the statement")))
}

/// A statement that starts on `line` and could not be planned or run.
pub fn in_statement(source: &Source, line: u64, error: anyhow::Error) -> anyhow::Error {
    let error = match error.downcast::<DataFusionError>() {
        Ok(error) => match location(&error) {
            Some(location) => return at(source, location, &cause(&error)),
            None => plain(error),
        },
        Err(error) => error,
    };
    match &source.name {
        Some(name) => error.context(format!("{name}:{line}")),
        None => error,
    }
}

fn location(error: &DataFusionError) -> Option<Location> {
    let start = error.iter().next()?.diagnostic()?.span?.start;
    Some(Location::new(start.line, start.column))
}

/// A message, over the line that it is about.
pub fn at(source: &Source, location: Location, message: &str) -> anyhow::Error {
    let Location { line, column } = location;
    let place = source.name.as_ref().map_or_else(String::new, |name| format!("{name}:{line}:{column}: "));
    let Some(text) = line.checked_sub(1).and_then(|line| source.text.lines().nth(line as usize)) else {
        return anyhow!("{place}{message}");
    };
    let column = (column as usize).saturating_sub(1);
    let characters = || text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let before: String = characters().take(column).skip(column.saturating_sub(MARGIN)).collect();
    let after: String = characters().skip(column).take(MARGIN).collect();
    let gutter = format!("{line:>4} | ");
    anyhow!("{place}{message}\n{gutter}{before}{after}\n{}^", " ".repeat(gutter.len() + before.width()))
}

//! Finds a CSV file's delimiter and header.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail};

use super::records::{Record, Records};
use super::{Header, Options, ShortRows, TotalRows};
use crate::files::{TextFile, quoted};
use crate::terminal;

const SAMPLE_BYTES: u64 = 1 << 16;
const SAMPLE_ROWS: usize = 100;
const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct Layout {
    pub delimiter: u8,
    /// The lines before the header, or before the first row if there is no header.
    preamble: u64,
    /// The first row as it is in the file.
    first: Vec<String>,
    has_header: bool,
    /// Whether the file is written `a, b`, so that spaces around a field are not part of it.
    pub is_padded: bool,
}

struct Row {
    line: u64,
    cells: Vec<String>,
}

impl Row {
    /// The width without empty cells at the end.
    fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }
}

impl Layout {
    pub fn detect(file: &TextFile, options: &Options) -> Result<Self> {
        let delimiter = options.delimiter.map_or_else(|| delimiter(file, options), Ok)?;
        let rows = sample(file.open()?, delimiter, options)?;
        let start = if options.skip.is_some() { 0 } else { titles(&rows) };
        let (first, rest) = rows[start..].split_first().context("the file has no rows")?;
        if start > 0 {
            let (name, line) = (&file.name, first.line);
            terminal::warn(format_args!(
                "{name}: what is above line {line} was taken for a title and left out; --skip {} confirms that",
                line - 1
            ));
        }
        if options.header.is_none() && looks_like_data(first, rest) {
            bail!(
                "line {} has numbers or dates, like the rows below it: {}; pass --header no if the file has no header, \
                 or --header yes if this is it",
                first.line,
                quoted(&first.cells.join(&char::from(delimiter).to_string()))
            );
        }
        let is_padded = first.cells.len() > 1 && first.cells[1..].iter().all(|cell| cell.starts_with(' '));
        let has_header = options.header != Some(Header::No);
        Ok(Self { delimiter, preamble: first.line - 1, first: first.cells.clone(), has_header, is_padded })
    }

    /// A distinct name for each column, and whether the header gave it one.
    pub fn names(&self) -> Vec<(String, bool)> {
        let given = |cell: &String| if self.has_header { cell.trim().to_owned() } else { String::new() };
        let mut taken: HashSet<String> = HashSet::new();
        let name = |(position, given): (usize, String)| {
            let base = if given.is_empty() { format!("column_{}", position + 1) } else { given.clone() };
            let mut name = base.clone();
            for count in 2.. {
                if taken.insert(name.clone()) {
                    break;
                }
                name = format!("{base}_{count}");
            }
            (name, !given.is_empty() || !self.has_header)
        };
        self.first.iter().map(given).enumerate().map(name).collect()
    }

    /// Gives `visit` each row of data until it returns false.
    pub fn each_row(
        &self,
        file: &TextFile,
        options: &Options,
        mut visit: impl FnMut(Record) -> Result<bool>,
    ) -> Result<()> {
        let mut records = Records::new(file.open()?, self.delimiter, options.quote.0);
        records.skip_through(self.preamble)?;
        if self.has_header {
            records.next()?;
        }
        let width = self.first.len();
        let named = self.first.iter().rposition(|cell| !self.has_header || !cell.is_empty()).map_or(0, |last| last + 1);
        while let Some(record) = records.next()? {
            let is_unwanted = options.total_rows == Some(TotalRows::Skip) && is_total(record);
            if is_unwanted || (width > 1 && (is_blank(record) || self.is_header(record))) {
                continue;
            }
            let (line, found) = (record.line, record.width());
            if found > width && !record.fields().skip(width).all(|field| field.trim().is_empty()) {
                bail!(
                    "line {line} has {found} fields, but line {} has {width}; put quotes around a field that holds {:?}, \
                     or pass --delimiter, --quote or --skip",
                    self.preamble + 1,
                    char::from(self.delimiter)
                );
            }
            match options.short_rows {
                _ if found >= named => {}
                Some(ShortRows::Pad) => {}
                Some(ShortRows::Skip) => continue,
                None => bail!(
                    "line {line}, which starts {}, has only {found} of {width} fields; pass --short-rows pad to fill \
                     such rows with nulls, or --short-rows skip to leave them out",
                    quoted(record.field(0))
                ),
            }
            if !visit(record)? {
                break;
            }
        }
        Ok(())
    }

    /// Files that were joined with `cat` repeat their header.
    fn is_header(&self, record: Record) -> bool {
        let fields = record.fields().map(|field| field.trim_start_matches('\u{feff}'));
        self.has_header && fields.eq(self.first.iter().map(String::as_str))
    }
}

pub fn is_total(record: Record) -> bool {
    let label = record.fields().find(|field| !field.is_empty()).unwrap_or_default().trim().trim_end_matches(':');
    ["total", "totals", "subtotal", "grand total"].iter().any(|word| label.eq_ignore_ascii_case(word))
}

fn is_blank(record: Record) -> bool {
    record.text.trim_start().is_empty()
}

/// The first rows that have something in them. A fault after the first is left for the full reading to report.
fn sample(input: impl BufRead, delimiter: u8, options: &Options) -> Result<Vec<Row>> {
    let mut records = Records::new(input, delimiter, options.quote.0);
    records.skip_through(options.skip.unwrap_or(0))?;
    let (mut rows, mut bytes) = (Vec::new(), 0);
    while rows.len() < SAMPLE_ROWS && bytes < 16 * SAMPLE_BYTES {
        match records.next() {
            Ok(Some(record)) if is_blank(record) => {}
            Ok(Some(record)) => {
                bytes += record.text.len() as u64;
                rows.push(Row { line: record.line, cells: record.fields().map(str::to_owned).collect() });
            }
            Err(error) if rows.is_empty() => return Err(error),
            _ => break,
        }
    }
    Ok(rows)
}

/// The commonest width, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(row.cells.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).unwrap_or((0, 0))
}

/// The sniffer will split at spaces or slashes, and a title can mislead it, so it only settles a tie between the usual
/// delimiters that split the most rows evenly.
fn delimiter(file: &TextFile, options: &Options) -> Result<u8> {
    let mut scores = Vec::new();
    for delimiter in DELIMITERS {
        let (width, rows) = usual_width(&sample(file.open()?, delimiter, options).unwrap_or_default());
        scores.extend((width > 1).then_some((rows, delimiter)));
    }
    let best = scores.iter().map(|(rows, _)| *rows).max();
    let tied: Vec<u8> =
        scores.iter().filter(|(rows, _)| Some(*rows) == best).map(|(_, delimiter)| *delimiter).collect();
    if let [only] = tied[..] {
        return Ok(only);
    }
    let mut start = Vec::new();
    file.open()?.take(SAMPLE_BYTES).read_to_end(&mut start)?;
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(&start).map(|metadata| metadata.dialect.delimiter);
    let chosen = sniffed.ok().filter(|sniffed| tied.contains(sniffed)).or(tied.first().copied()).unwrap_or(b',');
    if tied.len() > 1 {
        let (name, chosen) = (&file.name, char::from(chosen));
        terminal::warn(format_args!(
            "{name}: several delimiters fit, and {chosen:?} was taken; --delimiter settles that"
        ));
    }
    Ok(chosen)
}

/// How many rows are above the header.
fn titles(rows: &[Row]) -> usize {
    let (width, _) = usual_width(rows);
    let filled = rows.iter().filter(|row| row.cells.len() == width).map(Row::filled).max().unwrap_or(0);
    // A spreadsheet pads its title to the table's width; a person does not.
    let is_title = |row: &Row| {
        row.filled() * 2 <= filled
            || row.cells.len() < filled
            || (row.cells.len() != width && row.cells[0].starts_with('#'))
    };
    let count = rows.iter().take_while(|row| is_title(row)).count();
    match rows[count..].split_first() {
        // Data straight after a short first row is more likely a header that lacks names, and is reported as that.
        Some((header, rest)) if !(count > 0 && rows[0].filled() > 1 && looks_like_data(header, rest)) => count,
        _ => 0,
    }
}

/// Whether `first` has a figure in most of the columns that have figures below it. Years may head columns.
fn looks_like_data(first: &Row, rest: &[Row]) -> bool {
    let is_figure = |cell: &str| {
        cell.contains(|c: char| c.is_ascii_digit())
            && cell.chars().all(|c| c.is_ascii_digit() || " +-.,:/T".contains(c))
    };
    let is_year = |cell: &str| cell.trim().parse().is_ok_and(|year: u16| (1900..=2100).contains(&year));
    let (mut columns, mut alike) = (0, 0);
    for (position, top) in first.cells.iter().enumerate().filter(|(_, top)| !top.trim().is_empty()) {
        let below = || rest.iter().filter_map(|row| row.cells.get(position));
        if below().filter(|cell| is_figure(cell)).count() * 2 > rest.len() {
            columns += 1;
            alike += usize::from(is_figure(top) && (!is_year(top) || below().all(|cell| is_year(cell))));
        }
    }
    alike > 0 && alike * 2 >= columns
}

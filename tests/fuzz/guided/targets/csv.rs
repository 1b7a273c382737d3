//! A CSV file's records do not depend on where its reads end, and its layout gives each column a name of its own.
//!
//! The modules around these two need DataFusion, so this file has the few items that they take from them.

#![no_main]
#![allow(dead_code, reason = "the modules are the whole of another crate's")]

#[path = "../../../../udf-runtime/cli/src/files/csv/layout.rs"]
mod layout;
#[path = "../../../../udf-runtime/cli/src/files/csv/records.rs"]
mod records;

use std::collections::HashSet;
use std::io::BufReader;

use layout::Layout;
use records::Records;
use udf_guided::target;

target!(seeds, check);

mod files {
    pub struct TextFile {
        pub name: String,
        pub bytes: Vec<u8>,
    }

    impl TextFile {
        pub fn open(&self) -> std::io::Result<&[u8]> {
            Ok(&self.bytes)
        }
    }

    pub fn quoted(value: &str) -> String {
        format!("`{value}`")
    }

    pub mod text {
        pub fn not_utf8(line: u64) -> anyhow::Error {
            anyhow::anyhow!("line {line} is not UTF-8")
        }
    }
}

// The real sniffer is not ours, and would take nearly all the time. This one lets the input say what it finds.
extern crate self as csv_nose;

struct Sniffer;

struct Metadata {
    dialect: Dialect,
}

struct Dialect {
    delimiter: u8,
}

impl Sniffer {
    fn new() -> Self {
        Self
    }

    fn sniff_bytes(&self, bytes: &[u8]) -> Result<Metadata, ()> {
        bytes.last().map(|&delimiter| Metadata { dialect: Dialect { delimiter } }).ok_or(())
    }
}

mod terminal {
    pub fn warn(message: impl std::fmt::Display) {
        assert!(!message.to_string().is_empty());
    }
}

struct Options {
    delimiter: Option<u8>,
    quote: (Option<u8>,),
    skip: Option<u64>,
    header: Option<Header>,
    short_rows: Option<ShortRows>,
    total_rows: Option<TotalRows>,
}

#[derive(Clone, Copy, PartialEq)]
enum Header {
    Yes,
    No,
}

#[derive(Clone, Copy)]
enum ShortRows {
    Pad,
    Skip,
}

#[derive(PartialEq)]
enum TotalRows {
    Skip,
}

/// A byte of options, and then the file.
fn seeds() -> Vec<Vec<u8>> {
    let files = [
        "a,b,a\r\n1,\"x\"\"\ny\",é\r\n\r\nTotal,2,\r\n",
        "# Report\n\nname;2024;2025\nx;1,5;2\nname;2024;2025\ny;3;4\n",
        "a\tb|c\r1\t2|3\r",
    ];
    files.map(|file| [&[0], file.as_bytes()].concat()).into()
}

/// Each record's line and fields, up to the first fault.
fn records(bytes: &[u8], read_size: usize, quote: Option<u8>) -> Vec<(u64, Vec<String>)> {
    let (mut records, mut all) = (Records::new(BufReader::with_capacity(read_size, bytes), b',', quote), Vec::new());
    while let Ok(Some(record)) = records.next() {
        all.push((record.line, record.fields().map(String::from).collect()));
    }
    all
}

fn check(input: &[u8]) -> Option<()> {
    let (flags, bytes) = input.split_first()?;
    let is_set = |bit: u8| flags >> bit & 1 == 1;
    let options = Options {
        delimiter: is_set(0).then_some(b','),
        quote: ((!is_set(1)).then_some(b'"'),),
        skip: is_set(2).then_some(1),
        header: is_set(3).then_some(if is_set(4) { Header::Yes } else { Header::No }),
        short_rows: is_set(5).then_some(if is_set(6) { ShortRows::Pad } else { ShortRows::Skip }),
        total_rows: is_set(7).then_some(TotalRows::Skip),
    };
    // The command strips this mark before it splits records.
    if bytes.trim_ascii_start().starts_with("\u{feff}".as_bytes()) {
        return None;
    }
    let whole = records(bytes, bytes.len(), options.quote.0);
    assert_eq!(records(bytes, 1, options.quote.0), whole);
    assert!(whole.is_sorted_by(|a, b| a.0 < b.0), "{whole:?}");

    let file = files::TextFile { name: "a.csv".into(), bytes: bytes.into() };
    let layout = Layout::detect(&file, &options).ok()?;
    let names = layout.names();
    assert_eq!(names.iter().map(|(name, _)| name).collect::<HashSet<_>>().len(), names.len());
    let visit = |record: records::Record<'_>| {
        assert!(record.fields().skip(names.len()).all(|field| field.trim().is_empty()));
        Ok(true)
    };
    layout.each_row(&file, &options, visit).ok()
}

//! Splits text into records, and knows the line on which each starts.

use std::io::BufRead;

use anyhow::{Result, bail, ensure};
use csv_core::ReadRecordResult;

use crate::files::text::not_utf8;

const MAX_RECORD_BYTES: usize = 64 << 20;
const MAX_FIELDS: usize = 1 << 14;

pub struct Records<R> {
    input: R,
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    line: u64,
    is_after_return: bool,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub line: u64,
    /// The fields, end to end.
    pub text: &'a str,
    ends: &'a [usize],
}

impl<'a> Record<'a> {
    pub fn width(self) -> usize {
        self.ends.len()
    }

    /// Empty past the last field.
    pub fn field(self, position: usize) -> &'a str {
        let Some(&end) = self.ends.get(position) else { return "" };
        &self.text[position.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn fields(self) -> impl Iterator<Item = &'a str> {
        (0..self.width()).map(move |position| self.field(position))
    }
}

impl<R: BufRead> Records<R> {
    pub fn new(input: R, delimiter: u8, quote: Option<u8>) -> Self {
        let parser = csv_core::ReaderBuilder::new()
            .delimiter(delimiter)
            .quoting(quote.is_some())
            .quote(quote.unwrap_or(b'"'))
            .build();
        Self { input, parser, bytes: vec![0; 1 << 12], ends: vec![0; 64], line: 1, is_after_return: false }
    }

    /// Passes over empty lines, and over every line up to `last`. Says whether anything is left.
    pub fn skip_through(&mut self, last: u64) -> Result<bool> {
        while let Some(&byte) = self.input.fill_buf()?.first() {
            if !matches!(byte, b'\r' | b'\n') && self.line > last {
                return Ok(true);
            }
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && !self.is_after_return));
            self.is_after_return = byte == b'\r';
            self.input.consume(1);
        }
        Ok(false)
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        if !self.skip_through(0)? {
            return Ok(None);
        }
        let line = self.line;
        let (mut length, mut width) = (0, 0);
        self.parser.set_line(line);
        loop {
            let buffer = self.input.fill_buf()?;
            // A line end closes the last record, unless it is inside quotes.
            let is_end = buffer.is_empty();
            let input = if is_end { b"\n" } else { buffer };
            let (result, read, written, fields) =
                self.parser.read_record(input, &mut self.bytes[length..], &mut self.ends[width..]);
            (length, width) = (length + written, width + fields);
            self.is_after_return = input[..read].ends_with(b"\r");
            self.input.consume(if is_end { 0 } else { read });
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => break,
                ReadRecordResult::InputEmpty if is_end => {
                    bail!("line {line} opens a quote that is never closed; if quotes are plain text, pass --quote none")
                }
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => {
                    ensure!(length < MAX_RECORD_BYTES, "the row on line {line} is over 64 MiB; is a quote left open?");
                    self.bytes.resize(self.bytes.len() * 2, 0);
                }
                ReadRecordResult::OutputEndsFull => {
                    ensure!(width < MAX_FIELDS, "line {line} has more than {MAX_FIELDS} fields");
                    self.ends.resize(self.ends.len() * 2, 0);
                }
            }
        }
        self.line = self.parser.line() + u64::from(self.is_after_return);
        let ends = &self.ends[..width];
        match str::from_utf8(&self.bytes[..length]) {
            Ok(text) if text.is_ascii() || ends.iter().all(|end| text.is_char_boundary(*end)) => {
                Ok(Some(Record { line, text, ends }))
            }
            _ => Err(not_utf8(line)),
        }
    }
}

//! JSON Lines, or an array of objects. Like CSV, it is read once for types and once for values.

mod shape;

use std::fmt;
use std::io::BufRead;

use anyhow::{Context, Result, anyhow, ensure};
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::Field;
use datafusion::arrow::json::ReaderBuilder;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use shape::Object;

use super::TextFile;
use super::streamed::{BATCH_BYTES, Request, Sink, Source};
use super::text::not_utf8;

pub struct JsonFile {
    file: TextFile,
    row: Object,
}

impl JsonFile {
    pub fn inspect(file: TextFile) -> Result<Self> {
        let mut rows = Rows { row: Object::default(), is_in_array: false };
        let mut input = serde_json::Deserializer::from_reader(file.open()?);
        // `end` succeeds only when nothing but white space is left.
        while input.end().is_err() {
            rows.deserialize(&mut input).map_err(|error| reworded(&error))?;
        }
        ensure!(!rows.row.fields.is_empty(), "the file has no object with a key");
        Ok(Self { file, row: rows.row })
    }
}

fn reworded(error: &serde_json::Error) -> anyhow::Error {
    // The end of a number is seen only at the line end after it.
    let (line, message) = (error.line(), error.to_string());
    match message.replace(&format!("line {line} column 0"), &format!("line {}", line.saturating_sub(1))) {
        message if message.starts_with("invalid unicode code point") => not_utf8(line as u64),
        message if error.is_eof() => anyhow!("the file stops in the middle of a value: {message}"),
        message if message.starts_with("expected value") => {
            anyhow!("the file is not valid JSON, which has no NaN, Infinity or comments: {message}")
        }
        message if message.starts_with("recursion limit") => {
            anyhow!("the JSON on line {line} nests more than 127 deep")
        }
        message if error.is_syntax() => anyhow!("the file is not valid JSON: {message}"),
        message => anyhow!(message),
    }
}

impl Source for JsonFile {
    fn columns(&self) -> Vec<(Field, Option<String>)> {
        let doubt = "has values of several types, which are read as text; cast them to compare them as numbers";
        let column = |(name, shape): &(String, shape::Shape)| {
            (Field::new(name, shape.data_type(), true), shape.is_mixed().then(|| doubt.to_owned()))
        };
        self.row.fields.iter().map(column).collect()
    }

    fn read(&self, request: &Request, sink: Sink) -> Result<()> {
        let mut decoder = ReaderBuilder::new(request.schema.clone())
            .with_batch_size(request.batch_rows)
            .with_coerce_primitive(true)
            .with_flatten(true)
            .build_decoder()?;
        let mut input = self.file.open()?;
        let mut bytes = 0;
        loop {
            let buffer = input.fill_buf()?;
            // A batch that is large enough can end only where a row does.
            let line_end = buffer.iter().position(|byte| *byte == b'\n').filter(|_| bytes >= BATCH_BYTES);
            let buffer = line_end.map_or(buffer, |end| &buffer[..=end]);
            let (available, used) = (buffer.len(), decoder.decode(buffer)?);
            input.consume(used);
            bytes += used;
            if available > 0 && used == available && (bytes < BATCH_BYTES || decoder.has_partial_record()) {
                continue;
            }
            bytes = 0;
            let batch: Option<RecordBatch> = decoder.flush().context("a value does not fit its column")?;
            if batch.is_some_and(|batch| !sink(batch)) || available == 0 {
                return Ok(());
            }
        }
    }
}

/// The top level of a file.
struct Rows {
    row: Object,
    is_in_array: bool,
}

impl<'de> DeserializeSeed<'de> for &mut Rows {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Rows {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object for each row")
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        self.row.add(entries)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        if std::mem::replace(&mut self.is_in_array, true) {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        while rows.next_element_seed(&mut *self)?.is_some() {}
        self.is_in_array = false;
        Ok(())
    }
}

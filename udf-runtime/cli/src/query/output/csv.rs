//! RFC 4180, with an empty field for null and `""` for empty text. Arrow's writer refuses containers, which are JSON
//! here.

use anyhow::Result;
use datafusion::arrow::array::{Array, RecordBatch};
use datafusion::arrow::datatypes::{FieldRef, Schema};
use datafusion::arrow::json::writer::{EncoderOptions, make_encoder};

use super::{Encoder, json, zoned};

pub struct Csv {
    /// Empty once it is written.
    header: Vec<u8>,
}

impl Csv {
    pub fn new(schema: &Schema) -> Self {
        let mut header = Vec::new();
        for (position, field) in schema.fields().iter().enumerate() {
            header.extend((position > 0).then_some(b','));
            push_field(field.name().as_bytes(), &mut header);
        }
        header.push(b'\n');
        Self { header }
    }
}

fn push_field(text: &[u8], out: &mut Vec<u8>) {
    if !text.is_empty() && !text.iter().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r')) {
        return out.extend_from_slice(text);
    }
    out.push(b'"');
    for byte in text {
        out.extend((*byte == b'"').then_some(b'"'));
        out.push(*byte);
    }
    out.push(b'"');
}

/// Writes a column's value in a row.
type Cells<'a> = Box<dyn FnMut(usize, &mut Vec<u8>) -> Result<()> + 'a>;

fn cells<'a>(field: &'a FieldRef, array: &'a dyn Array, options: &'a EncoderOptions) -> Result<Cells<'a>> {
    if field.data_type().is_nested() {
        let (mut encoder, mut text) = (make_encoder(field, array, options)?, Vec::new());
        return Ok(Box::new(move |row, out| {
            text.clear();
            encoder.encode(row, &mut text);
            push_field(&text, out);
            Ok(())
        }));
    }
    let (formatter, mut text) = (zoned::formatter(array, "")?, String::new());
    Ok(Box::new(move |row, out| {
        text.clear();
        formatter.value(row).write(&mut text)?;
        push_field(text.as_bytes(), out);
        Ok(())
    }))
}

impl Encoder for Csv {
    fn batch(&mut self, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        out.append(&mut self.header);
        let options = json::options();
        let mut columns = Vec::new();
        for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
            columns.push((cells(field, array, &options)?, array.logical_nulls()));
        }
        let is_alone = columns.len() == 1;
        for row in 0..batch.num_rows() {
            for (position, (cells, nulls)) in columns.iter_mut().enumerate() {
                if position > 0 {
                    out.push(b',');
                }
                if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
                    cells(row, out)?;
                } else if is_alone {
                    // Readers pass over an empty line.
                    push_field(b"", out);
                }
            }
            out.push(b'\n');
        }
        Ok(())
    }

    fn end(&mut self, out: &mut Vec<u8>) -> Result<()> {
        out.append(&mut self.header);
        Ok(())
    }
}

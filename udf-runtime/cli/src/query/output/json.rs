//! JSON, as one array or a line for each row.

use std::sync::Arc;

use anyhow::Result;
use datafusion::arrow::array::{Array, AsArray, RecordBatch, StructArray};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef, Float32Type, Float64Type};
use datafusion::arrow::error::ArrowError;
use datafusion::arrow::json::writer::{self, EncoderFactory, EncoderOptions, NullableEncoder, make_encoder};

use super::Encoder;
use super::zoned::Zoned;

pub struct Json {
    is_array: bool,
    has_rows: bool,
}

impl Json {
    pub fn new(is_array: bool) -> Self {
        Self { is_array, has_rows: false }
    }
}

pub fn options() -> EncoderOptions {
    EncoderOptions::default().with_explicit_nulls(true).with_encoder_factory(Arc::new(OwnEncoders))
}

impl Encoder for Json {
    fn batch(&mut self, batch: &RecordBatch, out: &mut Vec<u8>) -> Result<()> {
        let (rows, options) = (StructArray::from(batch.clone()), options());
        let field = Arc::new(Field::new("", rows.data_type().clone(), false));
        let mut encoder = make_encoder(&field, &rows, &options)?;
        for row in 0..rows.len() {
            if self.is_array {
                out.extend(if self.has_rows { b",\n" } else { b"[\n" });
            }
            self.has_rows = true;
            encoder.encode(row, out);
            out.extend((!self.is_array).then_some(b'\n'));
        }
        Ok(())
    }

    fn end(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.is_array {
            out.extend(if self.has_rows { b"\n]\n" } else { b"[]\n" });
        }
        Ok(())
    }
}

/// Arrow would write null for NaN and the infinities, which JSON lacks. These write them as text, and take over
/// datetimes in a named zone and maps whose keys are not text.
#[derive(Debug)]
struct OwnEncoders;

struct FloatEncoder<'a, T>(&'a [T]);

impl EncoderFactory for OwnEncoders {
    fn make_default_encoder<'a>(
        &self,
        field: &'a FieldRef,
        array: &'a dyn Array,
        options: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        let encoder: Box<dyn writer::Encoder> = match array.data_type() {
            DataType::Float32 => Box::new(FloatEncoder(array.as_primitive::<Float32Type>().values())),
            DataType::Float64 => Box::new(FloatEncoder(array.as_primitive::<Float64Type>().values())),
            DataType::Map(..) if !array.as_map().key_type().is_string() => {
                let map = array.as_map();
                let (keys, values) =
                    (make_encoder(field, map.keys(), options)?, make_encoder(field, map.values(), options)?);
                Box::new(KeyedMapEncoder { offsets: map.offsets(), keys, values })
            }
            _ if let Some(zoned) = Zoned::of(array, "null")? => Box::new(zoned),
            _ => return Ok(None),
        };
        Ok(Some(NullableEncoder::new(encoder, array.nulls().cloned())))
    }
}

impl<T: Copy + Into<f64> + serde::Serialize> writer::Encoder for FloatEncoder<'_, T> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        match self.0[row].into() {
            f64::INFINITY => out.extend(b"\"Infinity\""),
            f64::NEG_INFINITY => out.extend(b"\"-Infinity\""),
            value if value.is_nan() => out.extend(b"\"NaN\""),
            _ => serde_json::to_writer(out, &self.0[row]).expect("a number can be written to memory"),
        }
    }
}

/// JSON's keys are text, so a key is written as the text of its own JSON.
struct KeyedMapEncoder<'a> {
    offsets: &'a [i32],
    keys: NullableEncoder<'a>,
    values: NullableEncoder<'a>,
}

impl writer::Encoder for KeyedMapEncoder<'_> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        let (entries, mut key) = (self.offsets[row] as usize..self.offsets[row + 1] as usize, Vec::new());
        out.push(b'{');
        for entry in entries.clone() {
            out.extend((entry > entries.start).then_some(b','));
            key.clear();
            self.keys.encode(entry, &mut key);
            if key.starts_with(b"\"") {
                out.extend(&key);
            } else {
                serde_json::to_writer(&mut *out, &String::from_utf8_lossy(&key))
                    .expect("text can be written to memory");
            }
            out.push(b':');
            if self.values.is_null(entry) { out.extend(b"null") } else { self.values.encode(entry, out) }
        }
        out.push(b'}');
    }
}

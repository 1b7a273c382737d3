//! Writes datetimes by the runtime's time zones. Arrow's are older, so it would print a function's midnight as 23:00.

use std::fmt::Write;

use datafusion::arrow::array::{Array, make_array};
use datafusion::arrow::datatypes::Field;
use datafusion::arrow::error::ArrowError;
use datafusion::arrow::json::writer;
use datafusion::arrow::util::display::{
    ArrayFormatter, ArrayFormatterFactory, DisplayIndex, FormatOptions, FormatResult,
};
use udf_runtime::{DateTimeType, Type, Value, from_arrow};

/// Arrow's formatter, but for datetimes in a named zone, at any depth. `null` is the text of a null.
pub fn formatter<'a>(array: &'a dyn Array, null: &'a str) -> Result<ArrayFormatter<'a>, ArrowError> {
    let options = FormatOptions::new().with_null(null).with_display_error(false).with_formatter_factory(Some(&Zones));
    Zones.create_array_formatter(array, &options, None)?.map_or_else(|| ArrayFormatter::try_new(array, &options), Ok)
}

#[derive(Debug)]
struct Zones;

impl ArrayFormatterFactory for Zones {
    fn create_array_formatter<'a>(
        &self,
        array: &'a dyn Array,
        options: &FormatOptions<'a>,
        _: Option<&'a Field>,
    ) -> Result<Option<ArrayFormatter<'a>>, ArrowError> {
        Ok(Zoned::of(array, options.null())?.map(|zoned| ArrayFormatter::new(Box::new(zoned), options.safe())))
    }
}

pub struct Zoned<'a> {
    values: Vec<Value<'static>>,
    null: &'a str,
}

impl<'a> Zoned<'a> {
    /// `None` unless the array holds datetimes in a zone that has rules.
    pub fn of(array: &dyn Array, null: &'a str) -> Result<Option<Self>, ArrowError> {
        let Ok(Type::DateTime(Some(DateTimeType { zone: Some(zone), .. }))) = from_arrow(array.data_type()) else {
            return Ok(None);
        };
        if zone.starts_with(['+', '-']) || &*zone == "UTC" {
            return Ok(None);
        }
        let values = Value::from_array(&make_array(array.to_data()));
        Ok(Some(Self { values: values.map_err(|error| ArrowError::ExternalError(error.into()))?, null }))
    }
}

impl DisplayIndex for Zoned<'_> {
    fn write(&self, row: usize, out: &mut dyn Write) -> FormatResult {
        match &self.values[row] {
            Value::DateTime(at) => Ok(write!(out, "{at}")?),
            _ => Ok(out.write_str(self.null)?),
        }
    }
}

impl writer::Encoder for Zoned<'_> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        match &self.values[row] {
            Value::DateTime(at) => out.extend(format!("\"{at}\"").as_bytes()),
            _ => out.extend(self.null.as_bytes()),
        }
    }
}

//! Builds a column of one kind from cells.

use std::sync::Arc;

use datafusion::arrow::array::{
    ArrayRef, BooleanBuilder, Date32Builder, Decimal128Builder, Float64Builder, Int64Builder, NullArray, StringBuilder,
};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Date32Type, TimeUnit};
use datafusion::arrow::error::ArrowError;

use super::cells::{self, Moment};
use super::{DecimalMark, Options};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Null,
    Boolean,
    Long,
    BigInteger,
    Double,
    /// With a decimal comma, or points between thousands.
    CommaLong,
    CommaDouble,
    Date,
    Timestamp {
        is_zoned: bool,
        nanoseconds: bool,
    },
    Text,
}

impl Kind {
    pub fn data_type(self) -> DataType {
        match self {
            Self::Null => DataType::Null,
            Self::Boolean => DataType::Boolean,
            Self::Long | Self::CommaLong => DataType::Int64,
            Self::BigInteger => DataType::Decimal128(38, 0),
            Self::Double | Self::CommaDouble => DataType::Float64,
            Self::Date => DataType::Date32,
            Self::Timestamp { is_zoned, nanoseconds } => DataType::Timestamp(
                if nanoseconds { TimeUnit::Nanosecond } else { TimeUnit::Microsecond },
                is_zoned.then(|| "+00:00".into()),
            ),
            Self::Text => DataType::Utf8,
        }
    }
}

pub struct Column {
    kind: Kind,
    values: Values,
}

enum Values {
    Null(usize),
    Boolean(BooleanBuilder),
    Long(Int64Builder),
    BigInteger(Decimal128Builder),
    Double(Float64Builder),
    Date(Date32Builder),
    Timestamp(Int64Builder),
    Text(StringBuilder),
}

impl Column {
    pub fn new(kind: Kind) -> Self {
        let values = match kind {
            Kind::Null => Values::Null(0),
            Kind::Boolean => Values::Boolean(BooleanBuilder::new()),
            Kind::Long | Kind::CommaLong => Values::Long(Int64Builder::new()),
            Kind::BigInteger => Values::BigInteger(Decimal128Builder::new().with_data_type(kind.data_type())),
            Kind::Double | Kind::CommaDouble => Values::Double(Float64Builder::new()),
            Kind::Date => Values::Date(Date32Builder::new()),
            Kind::Timestamp { .. } => Values::Timestamp(Int64Builder::new()),
            Kind::Text => Values::Text(StringBuilder::new()),
        };
        Self { kind, values }
    }

    /// Gives `None` if the cell is not of the column's kind.
    pub fn push(&mut self, field: &str, options: &Options) -> Option<()> {
        let kind = self.kind;
        let cell = if kind == Kind::Text { field } else { field.trim() };
        let cell = Some(cell).filter(|cell| !cell.is_empty() && !options.is_null(cell.trim()));
        let number = |cell| match kind {
            Kind::CommaLong | Kind::CommaDouble => cells::plain_number(cell, DecimalMark::Comma),
            _ => options.number(cell),
        };
        let integer = |cell| cells::integer(&number(cell)?);
        let moment = |cell| Moment::parse(cell, &options.date_formats);
        match &mut self.values {
            Values::Null(rows) => *rows += cell.is_none().then_some(1)?,
            Values::Boolean(values) => values.append_option(parsed(cell, cells::boolean)?),
            Values::Long(values) => values.append_option(parsed(cell, |cell| integer(cell)?.try_into().ok())?),
            Values::BigInteger(values) => values.append_option(parsed(cell, integer)?),
            Values::Double(values) => values.append_option(parsed(cell, |cell| cells::double(&number(cell)?))?),
            Values::Date(values) => values.append_option(parsed(cell, |cell| match moment(cell)? {
                Moment::Date(date) => Some(Date32Type::from_naive_date(date)),
                _ => None,
            })?),
            Values::Timestamp(values) => values.append_option(parsed(cell, |cell| ticks(moment(cell)?, kind))?),
            Values::Text(values) => values.append_option(cell),
        }
        Some(())
    }

    /// Takes the values pushed so far.
    pub fn finish(&mut self) -> Result<ArrayRef, ArrowError> {
        Ok(match &mut self.values {
            Values::Null(rows) => Arc::new(NullArray::new(std::mem::take(rows))),
            Values::Boolean(values) => Arc::new(values.finish()),
            Values::Long(values) => Arc::new(values.finish()),
            Values::BigInteger(values) => Arc::new(values.finish()),
            Values::Double(values) => Arc::new(values.finish()),
            Values::Date(values) => Arc::new(values.finish()),
            Values::Timestamp(values) => cast(&values.finish(), &self.kind.data_type())?,
            Values::Text(values) => Arc::new(values.finish()),
        })
    }
}

/// The outer `None` is a cell that does not parse, and the inner a null.
fn parsed<'a, T>(cell: Option<&'a str>, parse: impl FnOnce(&'a str) -> Option<T>) -> Option<Option<T>> {
    cell.map_or(Some(None), |cell| parse(cell).map(Some))
}

fn ticks(moment: Moment, kind: Kind) -> Option<i64> {
    let at = moment.as_utc();
    match kind {
        Kind::Timestamp { is_zoned, .. } if is_zoned != matches!(moment, Moment::Zoned(_)) => None,
        Kind::Timestamp { nanoseconds: true, .. } => at.timestamp_nanos_opt(),
        _ => at.timestamp_subsec_nanos().is_multiple_of(1000).then(|| at.timestamp_micros()),
    }
}

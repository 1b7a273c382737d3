//! The casts that resolution put in, on columns.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, DurationMicrosecondType, Float64Type, IntervalMonthDayNanoType};
use arrow_array::{Array, ArrayRef, ListArray};
use arrow_buffer::{BooleanBufferBuilder, IntervalMonthDayNano, NullBuffer};
use udf_schema::{TimeUnit, Type};

use crate::column::{Builder, Column, layout, recode};
use crate::error::{Error, ErrorKind, guard};
use crate::types::{Kind, Shape, alike, from_arrow, same};
use crate::value::{Decimal, widen};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Conversion {
    None,
    /// It cannot fail, so it may be done to every slot, even those under nulls.
    Whole,
    DecimalToDouble(i8),
    IntervalToMicroseconds,
    /// From a bag whose numbers need no more than `Whole`, which is not copied unless a row is bad.
    BagToVector,
    /// A value at a time, and only for live rows.
    Values,
}

impl Conversion {
    pub(super) fn between(from: &Type, to: &Type) -> Self {
        let never_fails = |from: &Type, to: &Type| match (Kind::of(from), Kind::of(to)) {
            (Kind::Null, _) | (Kind::Float, Kind::Double) => true,
            (given, wanted) => match (given.integer_range(), wanted.integer_range()) {
                _ if same(from, to) => true,
                (Some(given), Some(wanted)) => wanted.0 <= given.0 && given.1 <= wanted.1,
                (Some(_), None) => wanted.is_float() && given != Kind::BigInteger,
                _ => false,
            },
        };
        match (from, to) {
            _ if same(from, to) => Self::None,
            (Type::BigDecimal(Some(decimal)), Type::Double) => Self::DecimalToDouble(decimal.scale()),
            (Type::Interval, Type::Duration(Some(TimeUnit::Microsecond))) => Self::IntervalToMicroseconds,
            (Type::CharArray, Type::Json) => Self::None,
            (Type::Bag(_), Type::Vector(..)) if alike(from, &to.storage(), &never_fails) => Self::BagToVector,
            _ if alike(from, to, &never_fails) => Self::Whole,
            _ => Self::Values,
        }
    }

    /// In a `try_` call, a row that fails is taken out of `live`.
    pub(super) fn apply(
        self,
        array: &ArrayRef,
        (from, to): (&Type, &Type),
        live: &mut Option<NullBuffer>,
        is_try: bool,
    ) -> Result<ArrayRef, Error> {
        match self {
            Self::None => Ok(array.clone()),
            Self::Whole => layout::canonical(array, to),
            Self::DecimalToDouble(scale) => {
                let decimals = layout::canonical(array, from)?;
                let decimals = decimals.as_primitive::<Decimal128Type>();
                Ok(Arc::new(decimals.unary::<_, Float64Type>(|mantissa| Decimal::new(mantissa, scale).to_f64())))
            }
            Self::IntervalToMicroseconds => {
                let microseconds = |IntervalMonthDayNano { months, days, nanoseconds }| {
                    let whole = i64::from(days)
                        .checked_mul(86_400_000_000)
                        .and_then(|days| days.checked_add(nanoseconds / 1000));
                    whole.filter(|_| months == 0 && nanoseconds % 1000 == 0).ok_or(())
                };
                match layout::plain(array)?
                    .as_primitive::<IntervalMonthDayNanoType>()
                    .try_unary::<_, DurationMicrosecondType, _>(microseconds)
                {
                    Ok(durations) => Ok(Arc::new(durations)),
                    // It finds the row and the words.
                    Err(()) => by_value(array, from, to, live, is_try),
                }
            }
            Self::BagToVector => {
                let bags = layout::canonical(array, &to.storage())?;
                if are_vectors(bags.as_list(), to) { Ok(bags) } else { by_value(array, from, to, live, is_try) }
            }
            Self::Values => by_value(array, from, to, live, is_try),
        }
    }
}

fn are_vectors(bags: &ListArray, vector: &Type) -> bool {
    let is_vector = |row: usize| {
        let (start, length) = (bags.offsets()[row] as usize, bags.value_length(row) as usize);
        !matches!(vector, Type::Vector(_, Some(wanted)) if *wanted != length)
            && bags.values().nulls().is_none_or(|nulls| nulls.slice(start, length).null_count() == 0)
    };
    (0..bags.len()).all(|row| bags.is_null(row) || is_vector(row))
}

fn by_value(
    array: &ArrayRef,
    from: &Type,
    to: &Type,
    live: &mut Option<NullBuffer>,
    is_try: bool,
) -> Result<ArrayRef, Error> {
    let column = Column::new(array, &Shape::ANY)?;
    let mut builder = Builder::new(to, array.len())?;
    let mut converted = BooleanBufferBuilder::new(array.len());
    for row in 0..array.len() {
        let is_live = live.as_ref().is_none_or(|live| live.is_valid(row));
        let outcome = is_live.then(|| guard(|| Ok(builder.push_value(&widen(column.value(row), from, to)?)?)));
        converted.append(matches!(outcome, Some(Ok(()))));
        match outcome {
            Some(Ok(())) => {}
            Some(Err(error)) if !is_try || error.kind() != ErrorKind::Row => return Err(error.at_row(row)),
            _ => {
                builder.truncate(row);
                builder.push_null();
            }
        }
    }
    *live = Some(NullBuffer::new(converted.finish())).filter(|live| live.null_count() > 0);
    builder.finish()
}

/// An array of the type `from` as one of `to`, where every row is live.
pub(crate) fn converted(array: &ArrayRef, from: &Type, to: &Type) -> Result<ArrayRef, Error> {
    Conversion::between(from, to).apply(array, (from, to), &mut None, false)
}

/// What a kernel returned, as exactly the Arrow type that was planned.
pub(crate) fn conform(
    array: ArrayRef,
    ty: &Type,
    planned: &arrow_schema::DataType,
    rows: usize,
) -> Result<ArrayRef, Error> {
    if array.len() != rows {
        return Err(Error::execution(format!("it gave {} values for {rows} rows", array.len())));
    }
    if array.data_type() == planned {
        return Ok(array);
    }
    let made = from_arrow(array.data_type())?;
    if !alike(&made, &from_arrow(planned)?, &|made, ty| *made == Type::Null || same(made, ty)) {
        return Err(Error::execution(format!("it promised {ty} but gave {made}")));
    }
    if *ty == Type::CharArray { recode(&layout::plain(&array)?, planned) } else { layout::canonical(&array, ty) }
}

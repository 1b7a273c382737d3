//! Values to bytes and back.

use chrono::{NaiveTime, TimeDelta, Timelike};
use udf_schema::{TimeUnit, Type};

use super::temporal::out_of_range;
use super::{Cell, Date, Decimal, Interval, Rounding, Timestamp, Value, Zone, naive_date, utf8, uuid_text};
use crate::error::Error;

const NANOS: i64 = 1_000_000_000;

/// How the values of one type are written as bytes, which are the same on every machine.
///
/// A null is the byte 0. Any other value is the byte 1 and then little-endian words of 8 bytes: one for a number, a date
/// or a time, with a float as a double; two for a decimal; for an interval, its months and days in one and its
/// nanoseconds in another; a length and the bytes of text; a count and the elements of
/// a bag, or the keys and values of a map; a tuple's fields. Under `any`, a value is a `long`, a `double`, a `chararray`
/// or a `bytearray`, and its first byte is 1, 2, 3 or 4 to say which.
///
/// ```
/// use udf_runtime::host::Layout;
/// use udf_runtime::{Type, Value};
///
/// let mut bytes = Vec::new();
/// Layout::of(&Type::Int)?.write(&Value::Int(7), &mut bytes)?;
/// assert_eq!(Layout::cast(&Type::Int, &Type::Double)?.read(&mut bytes.as_slice())?, Value::Double(7.0));
/// # Ok::<(), udf_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Layout(Form);

#[derive(Clone)]
#[repr(u8)]
enum Form {
    Null,
    Tagged,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    Long,
    UTinyInt,
    USmallInt,
    UInt,
    ULong,
    Float,
    Double,
    WholeAsDouble,
    BigInteger,
    Decimal {
        scale: i8,
    },
    Text,
    Bytes,
    Date,
    /// Nanoseconds since midnight.
    Time,
    DateTime(TimeUnit, Option<Zone>),
    Duration(TimeUnit),
    Tuple(Vec<Layout>),
    Bag(Box<Layout>),
    Map(Box<Layout>),
    KeyedMap(Box<[Layout; 2]>),
    Interval,
    Cast(Box<(Layout, Type)>),
}

impl Layout {
    /// The layout of a type.
    ///
    /// # Errors
    /// The type leaves a unit, a scale or an element open, or names an unknown zone.
    pub fn of(ty: &Type) -> Result<Self, Error> {
        let open = || Error::planning(format!("the type {ty} is open, so its values have no form as bytes"));
        let element = || Self::of(&ty.element().ok_or_else(open)?).map(Box::new);
        Ok(Self(match ty {
            Type::Null => Form::Null,
            Type::Any => Form::Tagged,
            Type::Boolean => Form::Boolean,
            Type::TinyInt => Form::TinyInt,
            Type::SmallInt => Form::SmallInt,
            Type::Int => Form::Int,
            Type::Long => Form::Long,
            Type::UTinyInt => Form::UTinyInt,
            Type::USmallInt => Form::USmallInt,
            Type::UInt => Form::UInt,
            Type::ULong => Form::ULong,
            Type::Float => Form::Float,
            Type::Double => Form::Double,
            Type::BigInteger => Form::BigInteger,
            Type::BigDecimal(Some(decimal)) => Form::Decimal { scale: decimal.scale() },
            Type::CharArray => Form::Text,
            Type::ByteArray => Form::Bytes,
            Type::Date => Form::Date,
            Type::Time(_) => Form::Time,
            Type::DateTime(Some(at)) => Form::DateTime(at.unit, Zone::of_column(at.zone.as_deref())?),
            Type::Duration(Some(unit)) => Form::Duration(*unit),
            Type::Tuple(schema) => {
                Form::Tuple(schema.fields().iter().map(|field| Self::of(&field.ty)).collect::<Result<_, _>>()?)
            }
            Type::Bag(_) => Form::Bag(element()?),
            Type::Map(_) => Form::Map(element()?),
            Type::KeyedMap(key, value) => Form::KeyedMap(Box::new([Self::of(key)?, Self::of(value)?])),
            Type::Interval => Form::Interval,
            _ if ty.is_refined() => return Self::of(&ty.storage()),
            _ => return Err(open()),
        }))
    }

    /// Reads the bytes of one type as values of another, as [`Value::cast`] would make them. It cannot write.
    ///
    /// # Errors
    /// As for [`of`](Self::of).
    pub fn cast(from: &Type, to: &Type) -> Result<Self, Error> {
        // Every signed integer is one word, as is every float, so these casts cost nothing.
        Ok(Self(match (from, to) {
            _ if from == to => return Self::of(from),
            (Type::TinyInt | Type::SmallInt, Type::Int) => Form::Int,
            (Type::TinyInt | Type::SmallInt | Type::Int, Type::Long) => Form::Long,
            (Type::TinyInt | Type::SmallInt | Type::Int | Type::Long, Type::Double) => Form::WholeAsDouble,
            (Type::Float, Type::Double) => Form::Double,
            _ => Form::Cast(Box::new((Self::of(from)?, to.clone()))),
        }))
    }

    /// Takes one value from the front of `bytes`.
    ///
    /// # Errors
    /// The bytes are malformed. Text that is not UTF-8, and a value out of its type's range, are a row's error.
    pub fn read<'a>(&self, bytes: &mut &'a [u8]) -> Result<Value<'a>, Error> {
        let mut value = Value::Null;
        self.read_into(bytes, &mut value)?;
        Ok(value)
    }

    /// As [`read`](Self::read), into a slot that holds a null. Moving a value that has only just been made stalls the
    /// processor for longer than most functions run.
    ///
    /// # Errors
    /// As for `read`.
    #[inline(always)]
    pub fn read_into<'a>(&self, bytes: &mut &'a [u8], slot: &mut Value<'a>) -> Result<(), Error> {
        let [tag] = take(bytes)?;
        if tag == 0 {
            return Ok(());
        }
        let mut set = |value| std::mem::forget(std::mem::replace(slot, value));
        match (&self.0, tag) {
            (Form::Int, _) => set(Value::Int(word(bytes)? as i32)),
            (Form::Long, _) | (Form::Tagged, 1) => set(Value::Long(word(bytes)?)),
            (Form::Double, _) | (Form::Tagged, 2) => set(Value::Double(f64::from_bits(word(bytes)? as u64))),
            (Form::WholeAsDouble, _) => set(Value::Double(word(bytes)? as f64)),
            (Form::Text, _) | (Form::Tagged, 3) => set(Value::CharArray(text(bytes)?.into())),
            _ => set(self.read_rarer(tag, bytes)?),
        }
        Ok(())
    }

    /// Takes one value from the front of `bytes` as a cell for [`call_cells`](crate::host::call_cells), if it is of such a type.
    #[inline(always)]
    pub fn read_cell<'a>(&self, bytes: &mut &'a [u8]) -> Option<Cell<&'a [u8]>> {
        if *bytes.split_off_first()? == 0 {
            return Some(Cell::Null);
        }
        let word = i64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?);
        // Two predictable branches are quicker than a jump through a table.
        if matches!(self.0, Form::Boolean | Form::TinyInt | Form::SmallInt | Form::Int | Form::Long) {
            return Some(Cell::Integer(word));
        }
        Some(match self.0 {
            Form::Double => Cell::Real(word as u64),
            Form::WholeAsDouble => Cell::Real((word as f64).to_bits()),
            Form::Text => Cell::Text(bytes.split_off(..word as usize)?),
            Form::Bytes => Cell::Blob(bytes.split_off(..word as usize)?),
            _ => return None,
        })
    }

    /// Appends a result of [`call_cells`](crate::host::call_cells), whose bytes are the same in any layout that holds it.
    ///
    /// # Errors
    /// Those of `allow`, which is as for [`write_within`](Self::write_within).
    #[inline(always)]
    pub fn write_cell(
        cell: Cell<&[u8]>,
        out: &mut Vec<u8>,
        allow: &impl Fn(usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match cell {
            Cell::Null => out.push(0),
            Cell::Integer(whole) => put_word(1, whole, out),
            Cell::Real(bits) => put_word(1, bits as i64, out),
            Cell::Text(bytes) | Cell::Blob(bytes) => put_bytes(1, bytes, out, allow)?,
        }
        Ok(())
    }

    fn read_rarer<'a>(&self, tag: u8, bytes: &mut &'a [u8]) -> Result<Value<'a>, Error> {
        Ok(match &self.0 {
            Form::Boolean => Value::Boolean(word(bytes)? != 0),
            Form::TinyInt => Value::TinyInt(word(bytes)? as i8),
            Form::SmallInt => Value::SmallInt(word(bytes)? as i16),
            Form::Int => Value::Int(word(bytes)? as i32),
            Form::Long => Value::Long(word(bytes)?),
            Form::UTinyInt => Value::UTinyInt(word(bytes)? as u8),
            Form::USmallInt => Value::USmallInt(word(bytes)? as u16),
            Form::UInt => Value::UInt(word(bytes)? as u32),
            Form::ULong => Value::ULong(word(bytes)? as u64),
            Form::Float => Value::Float(f64::from_bits(word(bytes)? as u64) as f32),
            Form::Double => Value::Double(f64::from_bits(word(bytes)? as u64)),
            Form::BigInteger => Value::BigInteger(i128::from_le_bytes(take(bytes)?)),
            Form::Decimal { scale } => Decimal::new(i128::from_le_bytes(take(bytes)?), *scale).into(),
            Form::Text => Value::CharArray(text(bytes)?.into()),
            Form::Bytes => counted_bytes(bytes)?.into(),
            Form::Tagged if tag == 4 => counted_bytes(bytes)?.into(),
            Form::Date => naive_date(word(bytes)? as i32).ok_or_else(|| out_of_range("date"))?.into(),
            Form::Time => (NaiveTime::MIN + TimeDelta::nanoseconds(word(bytes)?)).into(),
            Form::DateTime(unit, zone) => Timestamp::in_zone(word(bytes)?, *unit, *zone).into(),
            Form::Duration(unit) => {
                let (ticks, per_second) = (word(bytes)?, unit.per_second());
                let nanos = ticks.rem_euclid(per_second) * (NANOS / per_second);
                let span = TimeDelta::new(ticks.div_euclid(per_second), nanos as u32);
                span.ok_or_else(|| out_of_range("duration"))?.into()
            }
            Form::Tuple(fields) => {
                Value::Tuple(fields.iter().map(|field| field.read(bytes)).collect::<Result<_, _>>()?)
            }
            Form::Bag(element) => Value::Bag(counted(bytes, |bytes| element.read(bytes))?),
            Form::Map(value) => Value::Map(counted(bytes, |bytes| {
                take::<1>(bytes)?;
                Ok((text(bytes)?.into(), value.read(bytes)?))
            })?),
            Form::KeyedMap(pair) => {
                Value::Bag(counted(bytes, |bytes| Ok(Value::Tuple(vec![pair[0].read(bytes)?, pair[1].read(bytes)?])))?)
            }
            Form::Interval => Interval::from_words(word(bytes)?, word(bytes)?).into(),
            Form::Cast(cast) => cast.0.read_rarer(tag, bytes)?.cast(&cast.1)?,
            Form::Null | Form::Tagged | Form::WholeAsDouble => return Err(malformed()),
        })
    }

    /// Appends a value. An integer or a decimal may be of another type that holds it, and a UUID may be text.
    ///
    /// # Errors
    /// A row's error if the value does not fit the layout.
    #[inline(always)]
    pub fn write(&self, value: &Value<'_>, out: &mut Vec<u8>) -> Result<(), Error> {
        self.write_within(value, out, &|_| Ok(()))
    }

    /// As [`write`](Self::write). Before text or an element is added, `allow` may refuse the length that `out` reaches.
    ///
    /// # Errors
    /// As for `write`, and those of `allow`.
    #[inline(always)]
    pub fn write_within(
        &self,
        value: &Value<'_>,
        out: &mut Vec<u8>,
        allow: &impl Fn(usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match (value, &self.0) {
            (Value::Null, _) => out.push(0),
            (Value::Long(n), Form::Long | Form::Tagged) => put_word(1, *n, out),
            (Value::Double(x), Form::Double) => put_word(1, x.to_bits() as i64, out),
            (Value::Double(x), Form::Tagged) => put_word(2, x.to_bits() as i64, out),
            (Value::Boolean(truth), Form::Boolean) => put_word(1, (*truth).into(), out),
            (Value::CharArray(text), Form::Text) => put_bytes(1, text.as_bytes(), out, allow)?,
            (Value::CharArray(text), Form::Tagged) => put_bytes(3, text.as_bytes(), out, allow)?,
            _ => self.write_rarer(value, out, allow)?,
        }
        Ok(())
    }

    fn write_rarer(
        &self,
        value: &Value<'_>,
        out: &mut Vec<u8>,
        allow: &impl Fn(usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        use Form as F;
        let unfit = || Error::bad_row(format!("a value of the type {} does not fit its type in the host", value.ty()));
        match (value, &self.0) {
            (Value::Float(x), F::Float) => put_word(1, f64::from(*x).to_bits() as i64, out),
            (Value::ByteArray(bytes), F::Bytes) => put_bytes(1, bytes, out, allow)?,
            (Value::ByteArray(bytes), F::Tagged) => put_bytes(4, bytes, out, allow)?,
            (Value::ByteArray(uuid), F::Text) => put_bytes(1, uuid_text(uuid)?.as_bytes(), out, allow)?,
            (Value::Interval(interval), F::Interval) => {
                put_word(1, interval.calendar_word(), out);
                out.extend(interval.nanoseconds.to_le_bytes());
            }
            (Value::Bag(_), F::Map(item)) => {
                Layout(F::KeyedMap(Box::new([Layout(F::Text), (**item).clone()]))).write_rarer(value, out, allow)?;
            }
            (Value::Bag(entries), F::KeyedMap(layouts)) => {
                put_word(1, entries.len() as i64, out);
                for entry in entries {
                    let Value::Tuple(pair) = entry else { return Err(unfit()) };
                    allow(out.len())?;
                    pair.iter().zip(&**layouts).try_for_each(|(part, layout)| layout.write_within(part, out, allow))?;
                }
            }
            (Value::Date(date), F::Date) => put_word(1, Date::from(*date).0.into(), out),
            (Value::Time(time), F::Time) => {
                let nanos = i64::from(time.nanosecond()).min(NANOS - 1);
                put_word(1, i64::from(time.num_seconds_from_midnight()) * NANOS + nanos, out);
            }
            (Value::DateTime(at), F::DateTime(unit, _)) => put_word(1, at.ticks(*unit).map_err(|_| unfit())?, out),
            (Value::Duration(span), F::Duration(unit)) => {
                let nanos = i128::from(span.num_seconds()) * i128::from(NANOS) + i128::from(span.subsec_nanos());
                put_word(1, (nanos / i128::from(NANOS / unit.per_second())).try_into().map_err(|_| unfit())?, out);
            }
            (Value::Tuple(values), F::Tuple(fields)) if values.len() == fields.len() => {
                out.push(1);
                values.iter().zip(fields).try_for_each(|(value, field)| field.write_within(value, out, allow))?;
            }
            (Value::Bag(values), F::Bag(element)) => {
                put_word(1, values.len() as i64, out);
                for value in values {
                    allow(out.len())?;
                    element.write_within(value, out, allow)?;
                }
            }
            (Value::Map(entries), F::Map(layout)) => {
                put_word(1, entries.len() as i64, out);
                for (key, value) in entries {
                    put_bytes(1, key.as_bytes(), out, allow)?;
                    layout.write_within(value, out, allow)?;
                }
            }
            (_, F::TinyInt | F::SmallInt | F::Int | F::Long | F::UTinyInt | F::USmallInt | F::UInt | F::ULong) => {
                put_word(1, value.as_integer().ok_or_else(unfit)? as i64, out);
            }
            (_, F::BigInteger | F::Decimal { .. }) => {
                let decimal = match value {
                    Value::BigDecimal(decimal) => *decimal,
                    _ => Decimal::new(value.as_integer().ok_or_else(unfit)?, 0),
                };
                let scale = if let F::Decimal { scale } = self.0 { scale } else { 0 };
                out.push(1);
                out.extend(decimal.rescale(scale, Rounding::Down).map_err(|_| unfit())?.mantissa().to_le_bytes());
            }
            _ => return Err(unfit()),
        }
        Ok(())
    }
}

impl std::fmt::Debug for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Layout").finish_non_exhaustive()
    }
}

#[cold]
fn malformed() -> Error {
    Error::execution("the bytes of a value or a state are malformed; does every process have the same library?")
}

#[inline(always)]
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (first, rest) = bytes.split_first_chunk().ok_or_else(malformed)?;
    *bytes = rest;
    Ok(*first)
}

#[inline(always)]
fn word(bytes: &mut &[u8]) -> Result<i64, Error> {
    take(bytes).map(i64::from_le_bytes)
}

#[inline(always)]
fn counted_bytes<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let length = word(bytes)? as usize;
    bytes.split_off(..length).ok_or_else(malformed)
}

/// An engine may not check its strings.
#[inline(always)]
fn text<'a>(bytes: &mut &'a [u8]) -> Result<&'a str, Error> {
    let bytes = counted_bytes(bytes)?;
    utf8(bytes).ok_or_else(|| {
        let start: String = String::from_utf8_lossy(&bytes[..bytes.len().min(160)]).chars().take(40).collect();
        Error::bad_row(format!("the text {start:?} is not UTF-8; mend it, or cast it to bytes"))
    })
}

fn counted<'a, T>(bytes: &mut &'a [u8], read: impl Fn(&mut &'a [u8]) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    let (count, mut all) = (word(bytes)? as usize, Vec::new());
    if count > bytes.len() {
        return Err(malformed());
    }
    all.try_reserve_exact(count).map_err(|_| Error::execution(format!("there is no memory for {count} elements")))?;
    for _ in 0..count {
        all.push(read(bytes)?);
    }
    Ok(all)
}

#[inline(always)]
fn put_word(tag: u8, word: i64, out: &mut Vec<u8>) {
    out.reserve(9);
    out.push(tag);
    out.extend_from_slice(&word.to_le_bytes());
}

#[inline]
fn put_bytes(
    tag: u8,
    bytes: &[u8],
    out: &mut Vec<u8>,
    allow: &impl Fn(usize) -> Result<(), Error>,
) -> Result<(), Error> {
    allow(out.len() + bytes.len())?;
    put_word(tag, bytes.len() as i64, out);
    out.extend_from_slice(bytes);
    Ok(())
}

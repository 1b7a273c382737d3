//! Values as the bytes that cross JNI and the shuffle. `Codec.java` is the other half.
//!
//! A null is the byte 0. Any other value is the byte 1 and then little-endian words of 8 bytes: one for a number, a date
//! or a time, with a float as a double; two for a decimal; a length and the bytes of text; a count and the elements of
//! a bag, or the keys and values of a map; a tuple's fields.

use udf_runtime::chrono::{NaiveDate, NaiveTime, TimeDelta, Timelike};
use udf_runtime::{Decimal, Error, Rounding, Timestamp, Value};

use crate::layout::Layout;

const NANOS: i64 = 1_000_000_000;
/// A little under what a Java array holds.
const MOST_BYTES: usize = i32::MAX as usize - 64;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

#[cold]
pub(crate) fn malformed() -> Error {
    Error::execution("the bytes from Spark are malformed; does every executor have the same jar?")
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*first)
    }

    #[inline(always)]
    pub(crate) fn flag(&mut self) -> Result<bool, Error> {
        Ok(self.take::<1>()? != [0])
    }

    #[inline(always)]
    fn word(&mut self) -> Result<i64, Error> {
        self.take().map(i64::from_le_bytes)
    }

    #[inline(always)]
    fn bytes(&mut self) -> Result<&'a [u8], Error> {
        let length = self.word()? as usize;
        self.0.split_off(..length).ok_or_else(malformed)
    }

    /// Spark does not check its strings.
    #[inline(always)]
    fn text(&mut self) -> Result<&'a str, Error> {
        let bytes = self.bytes()?;
        if bytes.is_ascii() {
            // SAFETY: ASCII is UTF-8.
            return Ok(unsafe { str::from_utf8_unchecked(bytes) });
        }
        str::from_utf8(bytes).map_err(|_| {
            let start: String = String::from_utf8_lossy(bytes).chars().take(40).collect();
            Error::bad_row(format!("the text {start:?} is not UTF-8; cast it to BINARY or use make_valid_utf8"))
        })
    }

    pub(crate) fn value(&mut self, layout: &Layout) -> Result<Value<'a>, Error> {
        let mut value = Value::Null;
        self.fill(layout, &mut value)?;
        Ok(value)
    }

    /// Reads into a slot that holds a null. Moving a value that has only just been made stalls the processor for
    /// longer than most functions run.
    #[inline(always)]
    pub(crate) fn fill(&mut self, layout: &Layout, slot: &mut Value<'a>) -> Result<(), Error> {
        if !self.flag()? {
            return Ok(());
        }
        let mut set = |value| std::mem::forget(std::mem::replace(slot, value));
        match layout {
            Layout::Int => set(Value::Int(self.word()? as i32)),
            Layout::Long => set(Value::Long(self.word()?)),
            Layout::Double => set(Value::Double(f64::from_bits(self.word()? as u64))),
            Layout::WholeAsDouble => set(Value::Double(self.word()? as f64)),
            Layout::Text => set(Value::CharArray(self.text()?.into())),
            _ => set(self.rarer(layout)?),
        }
        Ok(())
    }

    fn rarer(&mut self, layout: &Layout) -> Result<Value<'a>, Error> {
        let out_of_range = |what: &str| Error::bad_row(format!("the {what} is out of range"));
        Ok(match layout {
            Layout::Boolean => Value::Boolean(self.word()? != 0),
            Layout::TinyInt => Value::TinyInt(self.word()? as i8),
            Layout::SmallInt => Value::SmallInt(self.word()? as i16),
            Layout::UTinyInt => Value::UTinyInt(self.word()? as u8),
            Layout::USmallInt => Value::USmallInt(self.word()? as u16),
            Layout::UInt => Value::UInt(self.word()? as u32),
            Layout::ULong => Value::ULong(self.word()? as u64),
            Layout::Float => Value::Float(f64::from_bits(self.word()? as u64) as f32),
            Layout::BigInteger => Value::BigInteger(i128::from_le_bytes(self.take()?)),
            Layout::Decimal { scale } => Decimal::new(i128::from_le_bytes(self.take()?), *scale).into(),
            Layout::Bytes => self.bytes()?.into(),
            Layout::Date => NaiveDate::from_epoch_days(self.word()? as i32).ok_or_else(|| out_of_range("date"))?.into(),
            Layout::Time => (NaiveTime::MIN + TimeDelta::nanoseconds(self.word()?)).into(),
            Layout::DateTime(unit, zone) => Timestamp::new(self.word()?, *unit, *zone).into(),
            Layout::Duration(unit) => {
                let (ticks, per_second) = (self.word()?, unit.per_second());
                let nanos = ticks.rem_euclid(per_second) * (NANOS / per_second);
                TimeDelta::new(ticks.div_euclid(per_second), nanos as u32)
                    .ok_or_else(|| out_of_range("duration"))?
                    .into()
            }
            Layout::Tuple(fields) => {
                Value::Tuple(fields.iter().map(|field| self.value(field)).collect::<Result<_, _>>()?)
            }
            Layout::OnlyField(field) => self.value(field)?,
            Layout::Bag(element) => Value::Bag(self.counted(|reader| reader.value(element))?),
            Layout::Map(value) => Value::Map(self.counted(|reader| {
                reader.flag()?;
                Ok((reader.text()?.into(), reader.value(value)?))
            })?),
            _ => return Err(malformed()),
        })
    }

    fn counted<T>(&mut self, read: impl Fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let count = self.word()? as usize;
        let mut all = Vec::with_capacity(count.min(self.0.len()));
        for _ in 0..count {
            all.push(read(self)?);
        }
        Ok(all)
    }
}

#[inline(always)]
fn write_word(word: i64, out: &mut Vec<u8>) {
    out.push(1);
    out.extend_from_slice(&word.to_le_bytes());
}

#[inline]
pub(crate) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
    if out.len() + bytes.len() > MOST_BYTES {
        return Err(Error::execution("a value or a state in Spark holds at most 2 GiB"));
    }
    write_word(bytes.len() as i64, out);
    out.extend_from_slice(bytes);
    Ok(())
}

/// Appends a value. Java reads the bytes unchecked, so one that is not of the layout is an error.
#[inline(always)]
pub(crate) fn write(value: &Value<'_>, layout: &Layout, out: &mut Vec<u8>) -> Result<(), Error> {
    match (value, layout) {
        (Value::Null, _) => out.push(0),
        (Value::Long(n), Layout::Long) => write_word(*n, out),
        (Value::Double(x), Layout::Double) => write_word(x.to_bits() as i64, out),
        (Value::Boolean(truth), Layout::Boolean) => write_word((*truth).into(), out),
        (Value::CharArray(text), Layout::Text) => write_bytes(text.as_bytes(), out)?,
        _ => write_rarer(value, layout, out)?,
    }
    Ok(())
}

fn write_rarer(value: &Value<'_>, layout: &Layout, out: &mut Vec<u8>) -> Result<(), Error> {
    use Layout as L;
    let unfit = || Error::bad_row(format!("a result of the type {} does not fit its type in Spark", value.ty()));
    match (value, layout) {
        (Value::Float(x), L::Float) => write_word(f64::from(*x).to_bits() as i64, out),
        (Value::ByteArray(bytes), L::Bytes) => write_bytes(bytes, out)?,
        (Value::Date(date), L::Date) => write_word(date.to_epoch_days().into(), out),
        (Value::Time(time), L::Time) => {
            let nanos = i64::from(time.nanosecond()).min(NANOS - 1);
            write_word(i64::from(time.num_seconds_from_midnight()) * NANOS + nanos, out);
        }
        (Value::DateTime(at), L::DateTime(unit, _)) => write_word(at.ticks(*unit).map_err(|_| unfit())?, out),
        (Value::Duration(span), L::Duration(unit)) => {
            let nanos = i128::from(span.num_seconds()) * i128::from(NANOS) + i128::from(span.subsec_nanos());
            write_word((nanos / i128::from(NANOS / unit.per_second())).try_into().map_err(|_| unfit())?, out);
        }
        (Value::Tuple(values), L::Tuple(fields)) if values.len() == fields.len() => {
            out.push(1);
            values.iter().zip(fields).try_for_each(|(value, field)| write(value, field, out))?;
        }
        (Value::Bag(values), L::Bag(element)) => {
            write_word(values.len() as i64, out);
            values.iter().try_for_each(|value| write(value, element, out))?;
        }
        (Value::Map(entries), L::Map(layout)) => {
            write_word(entries.len() as i64, out);
            for (key, value) in entries {
                write_bytes(key.as_bytes(), out)?;
                write(value, layout, out)?;
            }
        }
        (_, L::TinyInt | L::SmallInt | L::Int | L::Long | L::UTinyInt | L::USmallInt | L::UInt | L::ULong) => {
            write_word(value.as_integer().ok_or_else(unfit)? as i64, out);
        }
        (_, L::BigInteger | L::Decimal { .. }) => {
            let decimal = match value {
                Value::BigDecimal(decimal) => *decimal,
                _ => Decimal::new(value.as_integer().ok_or_else(unfit)?, 0),
            };
            let scale = if let L::Decimal { scale } = layout { *scale } else { 0 };
            out.push(1);
            out.extend(decimal.rescale(scale, Rounding::Down).map_err(|_| unfit())?.mantissa().to_le_bytes());
        }
        _ => return Err(unfit()),
    }
    Ok(())
}

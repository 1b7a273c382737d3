//! Writes arrays to vectors.

use std::collections::HashMap;

use udf_runtime::Error;
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::{
    Decimal128Type, DurationMicrosecondType, DurationNanosecondType, Int64Type, IntervalMonthDayNanoType,
};
use udf_runtime::arrow::array::{Array, downcast_primitive_array};
use udf_runtime::arrow::buffer::NullBuffer;
use udf_runtime::arrow::schema::{DataType, TimeUnit};
use udf_runtime::host::Budget;
use udf_runtime::host::arrays::recode;

use super::{DAY_MICROS, Interval, ListEntry, UUID_SIGN, Vector, strings};
use crate::Result;
use crate::sql_type::{Form, Plain, SqlType};

/// Copies a result to the rows from `start`.
///
/// The vector must be live, flat, of the type `ty` and have room, and `ty` must be [`SqlType::of_result`].
pub(crate) unsafe fn write(vector: impl Vector, ty: &SqlType, array: &dyn Array, start: usize) -> Result<()> {
    // SAFETY: the vector is flat, of the type `ty`, and has room for the array.
    unsafe { write_under(vector, ty, array, start, None) }
}

/// DuckDB wants the fields of a null struct to be null too.
unsafe fn write_under(
    vector: impl Vector,
    ty: &SqlType,
    array: &dyn Array,
    start: usize,
    parent: Option<&NullBuffer>,
) -> Result<()> {
    if array.is_empty() {
        return Ok(());
    }
    let nulls = NullBuffer::union(array.logical_nulls().as_ref(), parent).filter(|nulls| nulls.null_count() > 0);
    // SAFETY: each arm writes the array's rows, laid out as DuckDB lays out `ty`.
    unsafe {
        if let Some(nulls) = &nulls {
            write_nulls(vector.validity_mut()?, nulls, start);
        }
        match (&ty.form, array.data_type()) {
            (_, DataType::Null) => Ok(()),
            (Form::Plain(Plain::Varchar) | Form::Json, DataType::Utf8) => {
                strings::write(vector, array.as_string(), start)
            }
            (Form::Plain(Plain::Varchar) | Form::Json, _) => {
                strings::write_views(vector, array.as_string_view(), start)
            }
            (Form::Plain(Plain::Blob), _) => strings::write(vector, array.as_binary(), start),
            (Form::Plain(Plain::Boolean), _) => fill(vector, start, array.as_boolean().values().iter()),
            (Form::Plain(Plain::Time | Plain::TimeNs), _) => write_times(vector, ty, array, start),
            (Form::Plain(Plain::Interval), DataType::Interval(_)) => write_intervals(vector, array, start),
            (Form::Plain(Plain::Interval), _) => write_durations(vector, array, start),
            (Form::Plain(Plain::Uuid), _) => {
                let uuids = array.as_fixed_size_binary().value_data().as_chunks().0.iter().take(array.len());
                fill(vector, start, uuids.map(|bytes| u128::from_be_bytes(*bytes) ^ UUID_SIGN))
            }
            (Form::Decimal(precision @ ..=18, _), _) => {
                let decimals = array.as_primitive::<Decimal128Type>();
                let largest = 10_i128.pow((*precision).into()) - 1;
                // Arrow's check is slow, but knows to pass over what lies under a null.
                if decimals.values().iter().any(|mantissa| mantissa.wrapping_add(largest) as u128 > 2 * largest as u128)
                {
                    decimals.validate_decimal_precision(*precision)?;
                }
                let mantissas = decimals.values().iter();
                match precision {
                    ..=4 => fill(vector, start, mantissas.map(|mantissa| *mantissa as i16)),
                    5..=9 => fill(vector, start, mantissas.map(|mantissa| *mantissa as i32)),
                    _ => fill(vector, start, mantissas.map(|mantissa| *mantissa as i64)),
                }
            }
            (Form::Plain(_) | Form::Decimal(..), given) if *given == ty.arrow => copy(vector, array, start),
            (Form::Plain(_) | Form::Decimal(..), _) => copy(vector, &recode(array, &ty.arrow)?, start),
            (Form::Struct(types), _) => {
                for (position, (ty, column)) in types.iter().zip(array.as_struct().columns()).enumerate() {
                    write_under(vector.struct_field(position)?, ty, column, start, nulls.as_ref())?;
                }
                Ok(())
            }
            (Form::List(item), _) => {
                let list = array.as_list::<i32>();
                write_list(vector, item, list.offsets(), list.values(), start)
            }
            (Form::Map(entry), _) => {
                write_list(vector, entry, array.as_map().offsets(), array.as_map().entries(), start)
            }
            (Form::Enum(labels), _) => write_variants(vector, labels, array, start),
            (Form::Array(item, size), _) => {
                write(vector.array_items()?, item, array.as_fixed_size_list().values(), start * size)
            }
        }
    }
}

unsafe fn write_nulls(validity: *mut u64, nulls: &NullBuffer, start: usize) {
    let (words, shift) = (nulls.len().div_ceil(64), start % 64);
    for (position, valid) in nulls.inner().bit_chunks().iter_padded().take(words).enumerate() {
        let rows = (nulls.len() - position * 64).min(64);
        let null = u128::from(!valid & u64::MAX >> (64 - rows)) << shift;
        // SAFETY: a word is touched only if it has one of the rows.
        unsafe {
            let word = validity.add(start / 64 + position);
            *word &= !(null as u64);
            if null >> 64 != 0 {
                *word.add(1) &= !((null >> 64) as u64);
            }
        }
    }
}

unsafe fn fill<T>(vector: impl Vector, start: usize, entries: impl Iterator<Item = T>) -> Result<()> {
    // SAFETY: the caller's vector has room for the entries, and is of their type.
    unsafe {
        let data = vector.data_mut()?.cast::<T>().add(start);
        entries.enumerate().for_each(|(row, entry)| data.add(row).write_unaligned(entry));
    }
    Ok(())
}

unsafe fn copy(vector: impl Vector, array: &dyn Array, start: usize) -> Result<()> {
    let bytes = downcast_primitive_array! {
        array => array.values().inner().as_slice(),
        other => return Err(Error::execution(format!("cannot write {other}"))),
    };
    // SAFETY: the caller's vector has room for the array, and its layout.
    unsafe {
        let width = bytes.len() / array.len();
        vector.data_mut()?.add(start * width).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    Ok(())
}

/// DuckDB trusts a time to lie within a day, and a kernel written by hand may give any number.
unsafe fn write_times(vector: impl Vector, ty: &SqlType, array: &dyn Array, start: usize) -> Result<()> {
    let ticks = recode(&recode(array, &ty.arrow)?, &DataType::Int64)?;
    let day = if matches!(ty.form, Form::Plain(Plain::TimeNs)) { 86_400_000_000_000 } else { 86_400_000_000 };
    if ticks.as_primitive::<Int64Type>().iter().flatten().any(|ticks| !(0..=day).contains(&ticks)) {
        return Err(Error::execution("a time lies outside the day"));
    }
    // SAFETY: the caller's vector is of times, which are such numbers.
    unsafe { copy(vector, &ticks, start) }
}

unsafe fn write_variants(vector: impl Vector, labels: &dyn Array, array: &dyn Array, start: usize) -> Result<()> {
    const FEW: usize = 16;
    let labels: Vec<&str> = labels.as_string_view().iter().flatten().collect();
    let many: HashMap<&str, usize> = labels.iter().copied().zip(0..).filter(|_| labels.len() > FEW).collect();
    let position = |text: Option<&str>| {
        let Some(text) = text else { return Ok(0) };
        let found =
            if many.is_empty() { labels.iter().position(|label| *label == text) } else { many.get(text).copied() };
        found.ok_or_else(|| Error::execution("a result is not one of its enum's variants"))
    };
    let positions = array.as_string::<i32>().iter().map(position).collect::<Result<Vec<_>>>()?.into_iter();
    // SAFETY: the caller's vector is of this enum, whose width follows from its number of labels.
    unsafe {
        match labels.len() {
            ..=0xff => fill(vector, start, positions.map(|position| position as u8)),
            0x100..=0xffff => fill(vector, start, positions.map(|position| position as u16)),
            _ => fill(vector, start, positions.map(|position| position as u32)),
        }
    }
}

unsafe fn write_intervals(vector: impl Vector, array: &dyn Array, start: usize) -> Result<()> {
    let intervals = array.as_primitive::<IntervalMonthDayNanoType>();
    if let Some(nanos) = intervals.iter().flatten().map(|interval| interval.nanoseconds).find(|nanos| nanos % 1000 != 0)
    {
        return Err(Error::execution(format!(
            "an interval of {nanos} ns does not fit an INTERVAL, which counts microseconds"
        )));
    }
    let intervals = intervals.values().iter().map(|it| Interval {
        months: it.months,
        days: it.days,
        micros: it.nanoseconds / 1000,
    });
    // SAFETY: the caller's vector is of intervals.
    unsafe { fill(vector, start, intervals) }
}

unsafe fn write_durations(vector: impl Vector, array: &dyn Array, start: usize) -> Result<()> {
    let nanos = array.as_primitive_opt::<DurationNanosecondType>();
    if let Some(nanos) = nanos.into_iter().flatten().flatten().find(|nanos| nanos % 1000 != 0) {
        return Err(Error::execution(format!(
            "a duration of {nanos} ns does not fit an INTERVAL, which counts microseconds"
        )));
    }
    let micros = recode(array, &DataType::Duration(TimeUnit::Microsecond))
        .map_err(|_| Error::execution("a duration is too long for an INTERVAL"))?;
    let micros = micros.as_primitive::<DurationMicrosecondType>();
    // Whole days are split off, as in DuckDB's own difference of two timestamps.
    let interval =
        |micros: &i64| Interval { months: 0, days: (micros / DAY_MICROS) as i32, micros: micros % DAY_MICROS };
    // SAFETY: the caller's vector is of intervals.
    unsafe { fill(vector, start, micros.values().iter().map(interval)) }
}

/// The items go after any that earlier calls wrote.
unsafe fn write_list(
    vector: impl Vector,
    item: &SqlType,
    offsets: &[i32],
    items: &dyn Array,
    start: usize,
) -> Result<()> {
    let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
    // DuckDB's v1 interface throws through us if it cannot grow a list.
    Budget::default().spend(items.get_buffer_memory_size().min(i32::MAX as usize))?;
    // SAFETY: the caller's vector is a list of `item`, and it is grown to hold these.
    unsafe {
        let base = vector.grow_list(last - first)?;
        let entry = |pair: &[i32]| ListEntry {
            offset: (base + pair[0] as usize - first) as u64,
            length: (pair[1] - pair[0]) as u64,
        };
        fill(vector, start, offsets.windows(2).map(entry))?;
        write(vector.list_items()?, item, &items.slice(first, last - first), base)
    }
}

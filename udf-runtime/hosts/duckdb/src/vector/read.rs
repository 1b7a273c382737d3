//! Reads vectors as arrays.

use std::ops::Range;
use std::ptr::NonNull;
use std::slice::from_raw_parts;
use std::sync::Arc;

use udf_runtime::arrow::array::types::{BinaryViewType, StringViewType, TimestampNanosecondType, UInt32Type};
use udf_runtime::arrow::array::{
    ArrayRef, ArrowPrimitiveType, BooleanArray, Decimal128Array, DictionaryArray, FixedSizeBinaryArray,
    IntervalMonthDayNanoArray, ListArray, MapArray, NullArray, PrimitiveArray, StructArray, UInt32Array, UInt64Array,
    cast::AsArray, downcast_primitive, new_empty_array,
};
use udf_runtime::arrow::buffer::{
    ArrowNativeType, BooleanBuffer, Buffer, IntervalMonthDayNano, NullBuffer, OffsetBuffer, ScalarBuffer,
};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::host::arrays::take;
use udf_runtime::{Error, Function, Input};

use super::limits::{Extent, ITEM_BYTES, too_many_rows};
use super::{DAY_MICROS, Encoding, Interval, ListEntry, UUID_SIGN, Vector, View, strings};
use crate::Result;
use crate::sql_type::{Form, Plain, SqlType};

/// The entries of a vector to read.
#[derive(Clone)]
enum Rows<'a> {
    Span(Range<usize>),
    Picked(&'a [u32]),
}

impl Rows<'_> {
    fn len(&self) -> usize {
        match self {
            Rows::Span(span) => span.len(),
            Rows::Picked(picked) => picked.len(),
        }
    }

    /// `data` must have these entries. Those of 16 bytes may be aligned to only 8.
    unsafe fn gather<T, U>(&self, data: *const u8, convert: impl Fn(T) -> U) -> Vec<U> {
        // SAFETY: `data` has each entry that is asked for.
        let entry = |entry: usize| convert(unsafe { data.cast::<T>().add(entry).read_unaligned() });
        match self {
            Rows::Span(span) => span.clone().map(entry).collect(),
            Rows::Picked(picked) => picked.iter().map(|picked| entry(*picked as usize)).collect(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Reader {
    /// Whether numbers and long text stay in the vector, so that no array may outlive the callback.
    lends: bool,
    extent: Extent,
}

impl Reader {
    /// Every array owns its memory.
    pub(crate) const COPYING: Self = Self { lends: false, extent: Extent::OneRow };

    pub(crate) fn new(may_keep_inputs: bool) -> Self {
        Self { lends: !may_keep_inputs, ..Self::COPYING }
    }

    /// An argument of `function`, for work that is done [`in_parts`](super::in_parts).
    ///
    /// The vector must be live, of the type `ty`, and have these rows.
    pub(crate) unsafe fn input(
        self,
        vector: impl Vector,
        ty: &SqlType,
        rows: Range<usize>,
        function: &Function,
    ) -> Result<Input> {
        let reader = Self { extent: if rows.len() > 1 { Extent::SeveralRows } else { Extent::OneRow }, ..self };
        // SAFETY: the vector is live, of this type, and has these rows.
        let input = unsafe { reader.encoded(vector, ty, rows) };
        input.map_err(|error| if error == too_many_rows() { error } else { error.of_function(function) })
    }

    /// As [`input`](Self::input), for a flat vector or one row, all at once.
    pub(crate) unsafe fn array(self, vector: impl Vector, ty: &SqlType, rows: Range<usize>) -> Result<ArrayRef> {
        // SAFETY: the vector is live, of this type, and has these rows.
        Ok(unsafe { self.encoded(vector, ty, rows) }?.array().clone())
    }

    unsafe fn encoded(self, vector: impl Vector, ty: &SqlType, rows: Range<usize>) -> Result<Input> {
        // SAFETY: a constant has one entry, a flat vector one for each row, and a dictionary an index for each row.
        unsafe {
            let view = vector.view(ty.is_nested())?;
            match view.encoding {
                Encoding::Constant => Self { extent: Extent::OneRow, ..self }
                    .entries(vector, &view, ty, &Rows::Span(0..1), None)
                    .map(Input::Constant),
                Encoding::Flat => self.entries(vector, &view, ty, &Rows::Span(rows), None).map(Input::Column),
                Encoding::Dictionary(indices) => {
                    let indices = &from_raw_parts(indices, rows.end)[rows];
                    self.dictionary(vector, &view, ty, indices).map(Input::Column)
                }
            }
        }
    }

    /// Text that repeats enough stays a dictionary, which the runtime evaluates once for each entry.
    unsafe fn dictionary(self, vector: impl Vector, view: &View, ty: &SqlType, indices: &[u32]) -> Result<ArrayRef> {
        const REPEATS: usize = 4;
        let count = || indices.iter().max().map_or(0, |last| *last as usize + 1);
        let few = matches!(ty.form, Form::Plain(Plain::Varchar)).then(count);
        // SAFETY: the dictionary has every entry up to the last that is used. Unused ones are masked, as they may be junk.
        unsafe {
            let Some(count) = few.filter(|count| count * REPEATS <= indices.len()) else {
                return self.entries(vector, view, ty, &Rows::Picked(indices), None);
            };
            let mut is_used = vec![false; count];
            indices.iter().for_each(|index| is_used[*index as usize] = true);
            let values = self.entries(vector, view, ty, &Rows::Span(0..count), Some(&is_used.into()))?;
            let keys = UInt32Array::new(indices.to_vec().into(), nulls(view.validity, &Rows::Picked(indices)));
            Ok(Arc::new(DictionaryArray::<UInt32Type>::new_unchecked(keys, values)))
        }
    }

    unsafe fn child(
        self,
        vector: impl Vector,
        ty: &SqlType,
        rows: &Rows<'_>,
        parent: Option<&NullBuffer>,
    ) -> Result<ArrayRef> {
        if rows.len() == 0 {
            return Ok(new_empty_array(&ty.arrow));
        }
        // SAFETY: the parent's entries name rows that the child has.
        unsafe {
            let view = vector.view(ty.is_nested())?;
            let picked = match view.encoding {
                Encoding::Flat => return self.entries(vector, &view, ty, rows, parent),
                Encoding::Constant => vec![0; rows.len()],
                Encoding::Dictionary(indices) => rows.gather(indices.cast(), |index: u32| index),
            };
            self.entries(vector, &view, ty, &Rows::Picked(&picked), parent)
        }
    }

    /// Entries that are null, here or in `parent`, hold junk.
    unsafe fn entries(
        self,
        vector: impl Vector,
        view: &View,
        ty: &SqlType,
        rows: &Rows<'_>,
        parent: Option<&NullBuffer>,
    ) -> Result<ArrayRef> {
        // SAFETY: the view has these entries, laid out as DuckDB lays out `ty`.
        unsafe {
            let (data, nulls) = (view.data, NullBuffer::union(nulls(view.validity, rows).as_ref(), parent));
            macro_rules! primitive {
                ($native:ty) => {
                    self.primitive::<$native>(data, &ty.arrow, rows, nulls)
                };
            }
            Ok(match &ty.form {
                Form::Plain(Plain::Null) => Arc::new(NullArray::new(rows.len())),
                Form::Plain(Plain::Boolean) => {
                    Arc::new(BooleanArray::new(rows.gather(data, |byte: u8| byte != 0).into(), nulls))
                }
                Form::Plain(Plain::Varchar) | Form::Json => {
                    strings::read::<StringViewType>(rows.gather(data, |raw| raw), nulls, self.extent, self.lends)?
                }
                Form::Plain(Plain::Blob) => {
                    strings::read::<BinaryViewType>(rows.gather(data, |raw| raw), nulls, self.extent, self.lends)?
                }
                Form::Plain(Plain::TimestampNs | Plain::TimestampTzNs) => finite(primitive!(TimestampNanosecondType))?,
                Form::Plain(Plain::Interval) => intervals(&rows.gather(data, |raw| raw), nulls)?,
                Form::Plain(Plain::Uuid) => {
                    let uuids = rows.gather(data, |stored: u128| (stored ^ UUID_SIGN).to_be_bytes());
                    Arc::new(FixedSizeBinaryArray::try_new(16, uuids.into_flattened().into(), nulls)?)
                }
                Form::Decimal(precision @ ..=18, _) => {
                    let mantissas = match precision {
                        ..=4 => rows.gather::<i16, i128>(data, Into::into),
                        5..=9 => rows.gather::<i32, i128>(data, Into::into),
                        _ => rows.gather::<i64, i128>(data, Into::into),
                    };
                    Arc::new(Decimal128Array::new(mantissas.into(), nulls).with_data_type(ty.arrow.clone()))
                }
                Form::Plain(_) | Form::Decimal(..) => downcast_primitive! {
                    &ty.arrow => (primitive),
                    other => return Err(Error::execution(format!("cannot read {other}"))),
                },
                Form::Enum(labels) => {
                    let keys = match labels.len() {
                        ..=0xff => rows.gather::<u8, u64>(data, Into::into),
                        0x100..=0xffff => rows.gather::<u16, u64>(data, Into::into),
                        _ => rows.gather::<u32, u64>(data, Into::into),
                    };
                    take(labels, &UInt64Array::new(keys.into(), nulls))?
                }
                Form::Struct(types) => {
                    let field = |(position, ty)| self.child(vector.struct_field(position)?, ty, rows, nulls.as_ref());
                    let columns = types.iter().enumerate().map(field).collect::<Result<_>>()?;
                    Arc::new(StructArray::try_new_with_length(ty.fields(), columns, nulls, rows.len())?)
                }
                Form::List(_) | Form::Map(_) => {
                    self.list(vector.list_items()?, ty, rows.gather(data, |entry| entry), nulls)?
                }
                Form::Array(_, size) => {
                    let entry = |row: usize| ListEntry { offset: (row * size) as u64, length: *size as u64 };
                    let entries = match rows {
                        Rows::Span(span) => span.clone().map(entry).collect(),
                        Rows::Picked(picked) => picked.iter().map(|row| entry(*row as usize)).collect(),
                    };
                    self.list(vector.array_items()?, ty, entries, nulls)?
                }
            })
        }
    }

    unsafe fn primitive<T: ArrowPrimitiveType>(
        self,
        data: *const u8,
        arrow: &DataType,
        rows: &Rows<'_>,
        nulls: Option<NullBuffer>,
    ) -> ArrayRef {
        // SAFETY: the caller's entries are of this native type.
        let values = unsafe { self.numbers::<T::Native>(data, rows) };
        Arc::new(PrimitiveArray::<T>::new(values, nulls).with_data_type(arrow.clone()))
    }

    unsafe fn numbers<T: ArrowNativeType>(self, data: *const u8, rows: &Rows<'_>) -> ScalarBuffer<T> {
        // SAFETY: the caller has these entries. Whoever lends them drops the array before the callback ends.
        unsafe {
            match (self.lends, rows, NonNull::new(data.cast_mut().cast::<T>())) {
                (true, Rows::Span(span), Some(data)) if data.is_aligned() => {
                    let (start, bytes) = (data.add(span.start).cast(), span.len() * size_of::<T>());
                    Buffer::from_custom_allocation(start, bytes, Arc::new(())).into()
                }
                _ => rows.gather(data, |number: T| number).into(),
            }
        }
    }

    /// DuckDB's lists may overlap or lie in any order. Arrow's follow one another.
    unsafe fn list(
        self,
        items: impl Vector,
        ty: &SqlType,
        mut entries: Vec<ListEntry>,
        nulls: Option<NullBuffer>,
    ) -> Result<ArrayRef> {
        for (entry, _) in entries.iter_mut().zip(nulls.iter().flatten()).filter(|(_, is_valid)| !is_valid) {
            entry.length = 0;
        }
        let first = entries.iter().find(|entry| entry.length > 0).map_or(0, |entry| entry.offset as usize);
        let (mut offsets, mut count, mut is_in_order) = (vec![0; entries.len() + 1], 0, true);
        for (entry, end) in entries.iter().zip(&mut offsets[1..]) {
            is_in_order &= (entry.length == 0) | (entry.offset as usize == first + count);
            count += entry.length as usize;
            *end = count as i32;
        }
        self.extent.check(count * ITEM_BYTES)?;
        let spans = entries.iter().filter(|entry| entry.length > 0);
        let spans = spans.map(|entry| entry.offset as usize..(entry.offset + entry.length) as usize);
        let end = if is_in_order { first + count } else { spans.clone().map(|span| span.end).max().unwrap_or(0) };
        if end > u32::MAX as usize {
            return Err(Error::execution(format!("the lists of one chunk hold more than {} items", u32::MAX)));
        }
        let picked: Vec<u32>;
        let rows = if is_in_order {
            Rows::Span(first..end)
        } else {
            picked = spans.flatten().map(|item| item as u32).collect();
            Rows::Picked(&picked)
        };
        // SAFETY: the entries that are valid lie within the items.
        let values = unsafe { self.child(items, &ty.children()[0], &rows, None)? };
        // SAFETY: they start at zero and only grow, and the limit keeps the last within 32 bits.
        let offsets = unsafe { OffsetBuffer::new_unchecked(offsets.into()) };
        Ok(match &ty.arrow {
            DataType::Map(entry, _) => {
                Arc::new(MapArray::try_new(entry.clone(), offsets, values.as_struct().clone(), nulls, false)?)
            }
            DataType::List(item) => Arc::new(ListArray::try_new(item.clone(), offsets, values, nulls)?),
            other => return Err(Error::execution(format!("cannot read a list as {other}"))),
        })
    }
}

/// `validity` must be null or have a bit for each entry.
unsafe fn nulls(validity: *const u64, rows: &Rows<'_>) -> Option<NullBuffer> {
    if validity.is_null() {
        return None;
    }
    // SAFETY: the mask has a word for every 64 entries.
    let bits = unsafe {
        match rows {
            Rows::Span(span) => {
                let words = &from_raw_parts(validity, span.end.div_ceil(64))[span.start / 64..];
                BooleanBuffer::new(words.to_vec().into(), span.start % 64, span.len())
            }
            Rows::Picked(picked) => BooleanBuffer::collect_bool(picked.len(), |row| {
                *validity.add(picked[row] as usize / 64) >> (picked[row] % 64) & 1 == 1
            }),
        }
    };
    Some(NullBuffer::new(bits)).filter(|nulls| nulls.null_count() > 0)
}

/// In any other unit, infinity lies past the dates that a function can be given, and the runtime refuses it.
fn finite(timestamps: ArrayRef) -> Result<ArrayRef> {
    let is_infinite = |nanos: i64| nanos.unsigned_abs() >= i64::MAX.unsigned_abs();
    let nanos = timestamps.as_primitive::<TimestampNanosecondType>();
    // The first pass is vector code, and also sees what lies under nulls.
    if nanos.values().iter().fold(false, |any, nanos| any | is_infinite(*nanos))
        && nanos.iter().flatten().any(is_infinite)
    {
        return Err(Error::bad_row("an infinite timestamp is not a datetime"));
    }
    Ok(timestamps)
}

fn intervals(intervals: &[Interval], nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let interval = |(row, &Interval { months, days, micros }): (usize, &Interval)| match micros.checked_mul(1000) {
        Some(nanos) => Ok(IntervalMonthDayNano::new(months, days, nanos)),
        None if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => Ok(IntervalMonthDayNano::ZERO),
        // Nanoseconds reach only 292 years.
        None => match days.checked_add((micros / DAY_MICROS) as i32) {
            Some(days) => Ok(IntervalMonthDayNano::new(months, days, micros % DAY_MICROS * 1000)),
            None => Err(Error::bad_row(format!("an INTERVAL of over {days} days is too long"))),
        },
    };
    let intervals = intervals.iter().enumerate().map(interval).collect::<Result<Vec<_>>>()?;
    Ok(Arc::new(IntervalMonthDayNanoArray::new(intervals.into(), nulls)))
}

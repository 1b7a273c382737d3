//! Gives the same values another Arrow type.
//!
//! It is the small part of `arrow-cast` that the runtime and the hosts need. The whole takes minutes to build.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, BinaryViewArray, DictionaryArray, FixedSizeBinaryArray, FixedSizeListArray, GenericByteArray,
    GenericByteViewArray, GenericListViewArray, Int64Array, LargeStringArray, ListArray, OffsetSizeTrait,
    PrimitiveArray, StringArray, StringViewArray, UInt64Array, make_array, new_null_array,
};
use arrow_buffer::{ArrowNativeType, Buffer, IntervalMonthDayNano, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, FieldRef, IntervalUnit, TimeUnit};

use super::select::take;
use crate::error::Error;

/// The array as `to`: another layout of its type, a wider number, or a time in another unit.
///
/// A coarser unit drops what it cannot count.
///
/// # Errors
/// The types are related in no such way, or a value does not fit.
pub fn recode(array: &dyn Array, to: &DataType) -> Result<ArrayRef, Error> {
    use DataType::*;
    let from = array.data_type();
    let recoded = match (from, to) {
        _ if from == to => Some(array.slice(0, array.len())),
        (Null, _) => Some(new_null_array(to, array.len())),
        (Utf8 | LargeUtf8 | Utf8View, _) => text(array, to)?,
        (Binary | LargeBinary | BinaryView | FixedSizeBinary(_), _) => bytes(array, to)?,
        (Date32, Date64) => Some(map::<Date32Type, Date64Type>(array, |days| i64::from(days) * 86_400_000)),
        (Time32(unit) | Time64(unit), Time32(wanted) | Time64(wanted))
        | (Duration(unit), Duration(wanted))
        | (Timestamp(unit, _), Timestamp(wanted, _)) => Some(ticks(array, *unit, *wanted, to)?),
        (Time64(_), Int64) => Some(relabelled(array, to)?),
        (Interval(IntervalUnit::YearMonth), Interval(IntervalUnit::MonthDayNano)) => {
            let months = |months| IntervalMonthDayNano::new(months, 0, 0);
            Some(map::<IntervalYearMonthType, IntervalMonthDayNanoType>(array, months))
        }
        (Interval(IntervalUnit::DayTime), Interval(IntervalUnit::MonthDayNano)) => {
            Some(map::<IntervalDayTimeType, IntervalMonthDayNanoType>(array, |span| {
                IntervalMonthDayNano::new(0, span.days, i64::from(span.milliseconds) * 1_000_000)
            }))
        }
        (LargeList(_) | ListView(_) | LargeListView(_), List(item)) => Some(as_list(array, item)?),
        (FixedSizeList(..), List(item)) => Some(as_list(array, item)?),
        (List(_), FixedSizeList(item, size)) => Some(as_fixed_list(array.as_list(), item, *size)?),
        (List(_), List(_)) | (Struct(_), Struct(_)) | (Map(..), Map(..)) => Some(with_recoded_children(array, to)?),
        (FixedSizeList(_, size), FixedSizeList(_, wanted)) if size == wanted => Some(with_recoded_children(array, to)?),
        _ => number(array, to).map(|numbers| relabelled(&numbers, to)).transpose()?,
    };
    recoded.ok_or_else(|| Error::execution(format!("cannot convert {from} to {to}")))
}

fn map<F: ArrowPrimitiveType, T: ArrowPrimitiveType>(
    array: &dyn Array,
    convert: impl Fn(F::Native) -> T::Native,
) -> ArrayRef {
    Arc::new(array.as_primitive::<F>().unary::<_, T>(convert))
}

/// The same memory under another type of the same width.
fn relabelled(array: &dyn Array, to: &DataType) -> Result<ArrayRef, Error> {
    Ok(make_array(array.to_data().into_builder().data_type(to.clone()).build()?))
}

/// Signed integers also become `UInt64`, for a dictionary's keys. A decimal keeps its precision and scale.
fn number(array: &dyn Array, to: &DataType) -> Option<ArrayRef> {
    macro_rules! conversions {
        ($($from:ident => $($to:ident)*;)*) => {
            $($(if (array.data_type(), to) == (&$from::DATA_TYPE, &$to::DATA_TYPE) {
                return Some(map::<$from, $to>(array, |number| number as _));
            })*)*
        };
    }
    macro_rules! mantissas {
        ($($from:ident)*) => {
            $(if array.data_type() == &$from::DATA_TYPE && *to == DataType::Decimal128(38, 0) {
                return Some(map::<$from, Decimal128Type>(array, i128::from));
            })*
        };
    }
    conversions! {
        Int8Type => Int16Type Int32Type Int64Type UInt64Type Float32Type Float64Type;
        Int16Type => Int32Type Int64Type UInt64Type Float32Type Float64Type;
        Int32Type => Int64Type UInt64Type Float32Type Float64Type;
        Int64Type => UInt64Type Float32Type Float64Type;
        UInt8Type => Int16Type Int32Type Int64Type UInt16Type UInt32Type UInt64Type Float32Type Float64Type;
        UInt16Type => Int32Type Int64Type UInt32Type UInt64Type Float32Type Float64Type;
        UInt32Type => Int64Type UInt64Type Float32Type Float64Type;
        UInt64Type => Float32Type Float64Type;
        Float32Type => Float64Type;
    }
    mantissas!(Int8Type Int16Type Int32Type Int64Type UInt8Type UInt16Type UInt32Type UInt64Type);
    use DataType::{Decimal32, Decimal64, Decimal128};
    Some(match (array.data_type(), to) {
        (Decimal32(p, s), _) if *to == Decimal128(*p, *s) => map::<Decimal32Type, Decimal128Type>(array, i128::from),
        (Decimal64(p, s), _) if *to == Decimal128(*p, *s) => map::<Decimal64Type, Decimal128Type>(array, i128::from),
        (Decimal128(p, s), _) if *to == Decimal32(*p, *s) => map::<Decimal128Type, Decimal32Type>(array, |m| m as _),
        (Decimal128(p, s), _) if *to == Decimal64(*p, *s) => map::<Decimal128Type, Decimal64Type>(array, |m| m as _),
        _ => return None,
    })
}

fn ticks(array: &dyn Array, unit: TimeUnit, wanted: TimeUnit, to: &DataType) -> Result<ArrayRef, Error> {
    let overflow = || Error::execution(format!("a value of {} is out of range for {to}", array.data_type()));
    let wide = match array.data_type() {
        DataType::Time32(_) => recode(&relabelled(array, &DataType::Int32)?, &DataType::Int64)?,
        _ => relabelled(array, &DataType::Int64)?,
    };
    let (wide, factor) = (wide.as_primitive::<Int64Type>(), 1000_i64.pow((unit as u32).abs_diff(wanted as u32)));
    let scaled: Int64Array = match factor {
        1 => wide.clone(),
        _ if wanted < unit => wide.unary(|ticks| ticks / factor),
        _ => wide.try_unary(|ticks| ticks.checked_mul(factor).ok_or(())).map_err(|()| overflow())?,
    };
    if !matches!(to, DataType::Time32(_)) {
        return relabelled(&scaled, to);
    }
    let narrow: PrimitiveArray<Int32Type> = scaled.try_unary(i32::try_from).map_err(|_| overflow())?;
    relabelled(&narrow, to)
}

fn text(array: &dyn Array, to: &DataType) -> Result<Option<ArrayRef>, Error> {
    if let (Some(large), DataType::Utf8) = (array.as_string_opt::<i64>(), to)
        && let Some(narrow) = narrowed(large)
    {
        return Ok(Some(narrow));
    }
    let views: StringViewArray = match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().into(),
        DataType::LargeUtf8 => array.as_string::<i64>().into(),
        _ => array.as_string_view().clone(),
    };
    Ok(Some(match to {
        DataType::Utf8View => Arc::new(views),
        DataType::Utf8 => with_offsets::<_, Utf8Type>(&views)?,
        DataType::LargeUtf8 => with_offsets::<_, LargeUtf8Type>(&views)?,
        DataType::Dictionary(keys, values) if (&**keys, &**values) == (&DataType::UInt32, &DataType::Utf8) => {
            Arc::new(views.iter().collect::<DictionaryArray<UInt32Type>>())
        }
        _ => return Ok(None),
    }))
}

/// The same bytes under offsets of 32 bits, if those reach.
pub(super) fn narrowed(large: &LargeStringArray) -> Option<ArrayRef> {
    let (first, last) = (large.offsets()[0], large.offsets()[large.len()]);
    let length = i32::try_from(last - first).ok()?;
    let offsets = large.offsets().iter().map(|offset| (offset - first) as i32).collect();
    let bytes = large.values().slice_with_length(first as usize, length as usize);
    // SAFETY: the offsets and the bytes are those of valid text, both moved by the same amount.
    Some(Arc::new(unsafe {
        StringArray::new_unchecked(OffsetBuffer::new_unchecked(offsets), bytes, large.nulls().cloned())
    }))
}

fn bytes(array: &dyn Array, to: &DataType) -> Result<Option<ArrayRef>, Error> {
    if let (Some(values), DataType::FixedSizeBinary(size)) = (array.as_binary_opt::<i32>(), to) {
        return Ok(Some(Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(values.iter(), *size)?)));
    }
    let views: BinaryViewArray = match array.data_type() {
        DataType::Binary => array.as_binary::<i32>().into(),
        DataType::LargeBinary => array.as_binary::<i64>().into(),
        DataType::BinaryView => array.as_binary_view().clone(),
        _ => array.as_fixed_size_binary().iter().collect(),
    };
    Ok(Some(match to {
        DataType::BinaryView => Arc::new(views),
        DataType::Binary => with_offsets::<_, BinaryType>(&views)?,
        DataType::LargeBinary => with_offsets::<_, LargeBinaryType>(&views)?,
        _ => return Ok(None),
    }))
}

fn with_offsets<V: ByteViewType, T: ByteArrayType<Native = V::Native>>(
    views: &GenericByteViewArray<V>,
) -> Result<ArrayRef, ArrowError> {
    let lengths = views.lengths().enumerate().filter(|(row, _)| views.is_valid(*row));
    let total = lengths.map(|(_, length)| length as usize).sum();
    if total > T::Offset::MAX_OFFSET {
        return Err(ArrowError::OffsetOverflowError(total));
    }
    let (mut ends, mut bytes) = (Vec::with_capacity(views.len() + 1), Vec::with_capacity(total));
    ends.push(T::Offset::usize_as(0));
    ends.extend(views.iter().map(|value| {
        super::append(&mut bytes, value.map_or(&[], AsRef::as_ref));
        T::Offset::usize_as(bytes.len())
    }));
    // SAFETY: each pair of offsets holds one whole value of the same kind, and the last of them fits.
    let array = unsafe {
        GenericByteArray::<T>::new_unchecked(
            OffsetBuffer::new_unchecked(ends.into()),
            Buffer::from_vec(bytes),
            views.nulls().cloned(),
        )
    };
    Ok(Arc::new(array))
}

/// Only the elements of a view are copied.
fn as_list(array: &dyn Array, item: &FieldRef) -> Result<ArrayRef, Error> {
    let (lengths, values): (Vec<usize>, ArrayRef) = match array.data_type() {
        DataType::FixedSizeList(_, size) => {
            (vec![*size as usize; array.len()], array.as_fixed_size_list().values().clone())
        }
        DataType::ListView(_) => gathered(array.as_list_view::<i32>())?,
        DataType::LargeListView(_) => gathered(array.as_list_view::<i64>())?,
        _ => {
            let (list, offsets) = (array.as_list::<i64>(), array.as_list::<i64>().offsets());
            let (first, last) = (offsets[0] as usize, offsets[list.len()] as usize);
            (offsets.lengths().collect(), list.values().slice(first, last - first))
        }
    };
    i32::try_from(values.len()).map_err(|_| ArrowError::OffsetOverflowError(values.len()))?;
    let (offsets, values) = (OffsetBuffer::from_lengths(lengths), recode(&values, item.data_type())?);
    Ok(Arc::new(ListArray::try_new(item.clone(), offsets, values, array.nulls().cloned())?))
}

fn gathered<O: OffsetSizeTrait>(views: &GenericListViewArray<O>) -> Result<(Vec<usize>, ArrayRef), Error> {
    let length = |row: usize| if views.is_valid(row) { views.value_size(row).as_usize() } else { 0 };
    let lengths: Vec<usize> = (0..views.len()).map(length).collect();
    let total = lengths.iter().sum();
    i32::try_from(total).map_err(|_| ArrowError::OffsetOverflowError(total))?;
    let places = views.offsets().iter().zip(&lengths).flat_map(|(start, length)| (start.as_usize()..).take(*length));
    let values = take(views.values(), &UInt64Array::from_iter_values(places.map(|place| place as u64)))?;
    Ok((lengths, values))
}

fn as_fixed_list(list: &ListArray, item: &FieldRef, size: i32) -> Result<ArrayRef, Error> {
    let is_full = |row: usize| list.value_length(row) == size;
    if let Some(row) = (0..list.len()).find(|row| list.is_valid(*row) && !is_full(*row)) {
        return Err(Error::execution(format!("a list of {} is not a list of {size}", list.value_length(row))));
    }
    let values = if (0..list.len()).all(is_full) {
        list.values().slice(list.offsets()[0] as usize, list.len() * size as usize)
    } else {
        let place = |row: usize, at: i32| is_full(row).then(|| (list.offsets()[row] + at) as u64);
        take(list.values(), &(0..list.len()).flat_map(|row| (0..size).map(move |at| place(row, at))).collect())?
    };
    let (values, nulls) = (recode(&values, item.data_type())?, list.nulls().cloned());
    Ok(Arc::new(FixedSizeListArray::try_new_with_length(item.clone(), size, values, nulls, list.len())?))
}

fn with_recoded_children(array: &dyn Array, to: &DataType) -> Result<ArrayRef, Error> {
    let fields = match to {
        DataType::Struct(fields) => fields,
        DataType::List(item) | DataType::FixedSizeList(item, _) | DataType::Map(item, _) => std::slice::from_ref(item),
        _ => &[][..],
    };
    let data = array.to_data();
    if data.child_data().len() != fields.len() {
        return Err(Error::execution(format!("cannot convert {} to {to}", array.data_type())));
    }
    let children = data.child_data().iter().zip(fields);
    let children = children.map(|(child, field)| Ok(recode(&make_array(child.clone()), field.data_type())?.to_data()));
    let children = children.collect::<Result<_, Error>>()?;
    Ok(make_array(data.into_builder().data_type(to.clone()).child_data(children).build()?))
}

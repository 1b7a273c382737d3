//! Brings the many Arrow encodings of one type down to few.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Date64Type};
use arrow_array::{
    Array, ArrayRef, ListArray, MapArray, StructArray, UInt64Array, downcast_run_array, make_array, new_null_array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use udf_schema::Type;

use super::recode::{narrowed, recode};
use super::take;
use crate::error::Error;
use crate::types::{field_order, to_arrow};

/// The values of a dictionary or of runs, and each row's position among them.
pub(crate) fn decoded(array: &ArrayRef) -> Result<Option<(ArrayRef, UInt64Array)>, Error> {
    Ok(match array.data_type() {
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let keys = recode(dictionary.keys(), &DataType::UInt64)?;
            Some((dictionary.values().clone(), keys.as_primitive().clone()))
        }
        DataType::RunEndEncoded(..) => downcast_run_array! {
            array => {
                let mut keys = Vec::with_capacity(array.len());
                for (run, end) in array.run_ends().sliced_values().enumerate() {
                    keys.resize(arrow_buffer::ArrowNativeType::as_usize(end), run as u64);
                }
                Some((array.values_slice(), keys.into()))
            },
            _ => None,
        },
        _ => None,
    })
}

/// `take`, with long text shared and not copied, since one entry may be taken any number of times.
fn spread(values: &ArrayRef, positions: &UInt64Array) -> Result<ArrayRef, Error> {
    let shared = match values.data_type() {
        _ if values.len() > positions.len() => values.clone(),
        DataType::Utf8 | DataType::LargeUtf8 => recode(values, &DataType::Utf8View)?,
        DataType::Binary | DataType::LargeBinary => recode(values, &DataType::BinaryView)?,
        _ => values.clone(),
    };
    take(&shared, positions)
}

/// `rows` copies of the first value.
pub(crate) fn repeated(array: &ArrayRef, rows: usize) -> Result<ArrayRef, Error> {
    spread(&plain_of_same_type(&array.slice(0, 1))?, &UInt64Array::from_value(0, rows))
}

/// The array with its outermost level in a layout that [`Column`](super::Column) reads.
pub(crate) fn plain(array: &ArrayRef) -> Result<ArrayRef, Error> {
    let to = match array.data_type() {
        DataType::Dictionary(..) | DataType::RunEndEncoded(..) => match decoded(array)? {
            Some((values, keys)) => return plain(&spread(&values, &keys)?),
            None => return Err(Error::execution("the runs have an invalid type")),
        },
        DataType::LargeUtf8 => match narrowed(array.as_string()) {
            Some(narrow) => return Ok(narrow),
            None => DataType::Utf8View,
        },
        DataType::LargeBinary | DataType::FixedSizeBinary(_) => DataType::BinaryView,
        DataType::Decimal32(precision, scale) | DataType::Decimal64(precision, scale) => {
            DataType::Decimal128(*precision, *scale)
        }
        // A date that no row uses must not fail the batch.
        DataType::Date64 => {
            let days = |millis: i64| millis.div_euclid(86_400_000).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            return Ok(Arc::new(array.as_primitive::<Date64Type>().unary::<_, Date32Type>(days)));
        }
        DataType::Interval(IntervalUnit::YearMonth | IntervalUnit::DayTime) => {
            DataType::Interval(IntervalUnit::MonthDayNano)
        }
        DataType::Time32(_) => DataType::Time64(TimeUnit::Microsecond),
        DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => DataType::List(Arc::new(item.as_ref().clone().with_nullable(true))),
        _ => return Ok(array.clone()),
    };
    recode(array, &to)
}

/// As [`plain`], but a time keeps its unit, which is part of its type.
fn plain_of_same_type(array: &ArrayRef) -> Result<ArrayRef, Error> {
    let flat = plain(array)?;
    if !matches!(flat.data_type(), DataType::Time64(_)) {
        return Ok(flat);
    }
    recode(&flat, &to_arrow(&crate::types::from_arrow(array.data_type())?)?)
}

/// Only the part of a list's child that its offsets reach, so that a slice costs no more than its size.
pub(crate) fn reached(child: &ArrayRef, offsets: &[i32]) -> ArrayRef {
    let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
    if last - first == child.len() { child.clone() } else { child.slice(first, last - first) }
}

/// A list's elements as [`Type::element`] has them: a struct of one plain field stands for that field.
pub(crate) fn elements(list: &ListArray) -> Result<ArrayRef, Error> {
    let child = plain(&reached(list.values(), list.offsets()))?;
    if let Some(tuples) = child.as_struct_opt()
        && let [only] = tuples.columns()
        && let only = plain(only)?
        && only.as_struct_opt().is_none()
    {
        return with_nulls(&only, tuples.nulls());
    }
    Ok(child)
}

/// The array with the rows that are null in `mask` also null.
pub(crate) fn with_nulls(array: &ArrayRef, mask: Option<&NullBuffer>) -> Result<ArrayRef, Error> {
    match mask {
        Some(mask)
            if mask.null_count() > 0
                && !array.data_type().is_null()
                && !array.nulls().is_some_and(|nulls| nulls.contains(mask)) =>
        {
            let data = plain_of_same_type(array)?.into_data();
            let nulls = NullBuffer::union(data.nulls(), Some(mask));
            // SAFETY: the data was valid, and more nulls leave less of it in use.
            Ok(make_array(unsafe { data.into_builder().nulls(nulls).build_unchecked() }))
        }
        _ => Ok(array.clone()),
    }
}

/// The array in exactly the Arrow type of `ty`. Its own type must be the same or widen without fail.
pub(crate) fn canonical(array: &ArrayRef, ty: &Type) -> Result<ArrayRef, Error> {
    let wanted = to_arrow(ty)?;
    if *array.data_type() == wanted {
        return Ok(array.clone());
    }
    if array.data_type().is_null() {
        return Ok(new_null_array(&wanted, array.len()));
    }
    let array = plain(array)?;
    if ty.is_refined() {
        return refined(&canonical(&map_as_list(array), &ty.storage())?, &wanted);
    }
    let from_zero = |offsets: &[i32]| OffsetBuffer::new(offsets.iter().map(|offset| offset - offsets[0]).collect());
    let element = || ty.element().unwrap_or(Type::Null);
    Ok(match (array.data_type(), &wanted, ty) {
        (DataType::Struct(given), DataType::Struct(fields), Type::Tuple(schema)) if given.len() == fields.len() => {
            let names: Vec<_> = given.iter().map(|field| Some(field.name().as_str())).collect();
            let column = |(position, field): (usize, &udf_schema::Field)| {
                canonical(array.as_struct().column(position), &field.ty)
            };
            let columns =
                field_order(schema, &names).into_iter().zip(schema.fields()).map(column).collect::<Result<_, _>>()?;
            Arc::new(StructArray::try_new_with_length(fields.clone(), columns, array.nulls().cloned(), array.len())?)
        }
        (DataType::List(_), DataType::List(item), _) => {
            let list = array.as_list();
            let values = canonical(&elements(list)?, &element())?;
            Arc::new(ListArray::try_new(item.clone(), from_zero(list.offsets()), values, list.nulls().cloned())?)
        }
        (DataType::Map(..), DataType::Map(entry, _), _) => {
            let map = array.as_map();
            let part = |child: &ArrayRef, ty: &Type| canonical(&reached(child, map.offsets()), ty);
            let (keys, values) = (part(map.keys(), &Type::CharArray)?, part(map.values(), &element())?);
            map_array(entry, from_zero(map.offsets()), keys, values, map.nulls().cloned())?
        }
        _ => recode(&array, &wanted)?,
    })
}

/// From the Arrow type of a type's [storage](Type::storage) to that of the type.
pub(super) fn refined(stored: &ArrayRef, wanted: &DataType) -> Result<ArrayRef, Error> {
    let (DataType::Map(entry, _), Some(list)) = (wanted, stored.as_list_opt::<i32>()) else {
        return recode(stored, wanted);
    };
    let pair = list.values().as_struct();
    map_array(entry, list.offsets().clone(), pair.column(0).clone(), pair.column(1).clone(), list.nulls().cloned())
}

/// A map as the list of its entries. Any other array stays as it is.
pub(super) fn map_as_list(array: ArrayRef) -> ArrayRef {
    let (DataType::Map(entry, _), Some(map)) = (array.data_type(), array.as_map_opt()) else { return array };
    Arc::new(ListArray::new(
        entry.clone(),
        map.offsets().clone(),
        Arc::new(map.entries().clone()),
        map.nulls().cloned(),
    ))
}

pub(crate) fn map_array(
    entry: &arrow_schema::FieldRef,
    offsets: OffsetBuffer<i32>,
    keys: ArrayRef,
    values: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef, Error> {
    let DataType::Struct(pair) = entry.data_type() else {
        return Err(Error::execution("a map's entries are not a struct"));
    };
    let entries = StructArray::try_new(pair.clone(), vec![keys, values], None)?;
    Ok(Arc::new(MapArray::try_new(entry.clone(), offsets, entries, nulls, false)?))
}

/// A map's keys as text. The keys of an empty literal have no type.
pub(crate) fn canonical_keys(keys: &ArrayRef) -> Result<ArrayRef, Error> {
    if keys.data_type().is_null() { canonical(keys, &Type::CharArray) } else { Ok(keys.clone()) }
}

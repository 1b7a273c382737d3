//! The same logical values in the many layouts that hosts hand over.

use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type, UInt64Type};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, FixedSizeListArray, GenericListArray, GenericListViewArray, Int32Array, MapArray,
    OffsetSizeTrait, RunArray, StructArray, make_array,
};
use arrow_buffer::{MutableBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use fastrand::Rng;
use udf_schema::Type;

use super::compare::is_identical;
use super::generate::{Generator, one_in, pick};
use crate::column::recode;
use crate::error::Error;
use crate::types::to_arrow;
use crate::value::Value;

/// The liberties to take, at every level of a nested array.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) has_junk: bool,
    pub(super) is_sliced: bool,
    pub(super) is_recoded: bool,
}

impl Style {
    pub(super) const PLAIN: Self = Self { has_junk: false, is_sliced: false, is_recoded: false };
    pub(super) const ALL: Self = Self { has_junk: true, is_sliced: true, is_recoded: true };
}

type Values<'a> = &'a [Value<'static>];

pub(super) struct Encoder<'a> {
    pub(super) rng: &'a mut Rng,
    pub(super) style: Style,
}

impl Encoder<'_> {
    pub(super) fn array(&mut self, values: Values<'_>, ty: &Type) -> Result<ArrayRef, Error> {
        if !self.style.is_sliced {
            return self.whole(values, ty);
        }
        // Not a multiple of eight, so that bitmaps start inside a byte.
        let before = pick(self.rng, if ty.is_container() { &[1, 3][..] } else { &[1, 3, 11] });
        let padded = [self.junk(before, ty), values.to_vec(), self.junk(1, ty)].concat();
        Ok(self.whole(&padded, ty)?.slice(before, values.len()))
    }

    fn junk(&mut self, count: usize, ty: &Type) -> Vec<Value<'static>> {
        (0..count).map(|_| Generator::small(self.rng).value(ty)).collect()
    }

    fn whole(&mut self, values: Values<'_>, ty: &Type) -> Result<ArrayRef, Error> {
        match self.rng.usize(..6) {
            _ if !self.style.is_recoded || *ty == Type::Null => self.flat(values, ty),
            0 | 1 => self.dictionary(values, ty),
            2 if !values.is_empty() => self.runs(values, ty),
            _ => self.flat(values, ty),
        }
    }

    /// It has an entry that no row uses, and its nulls are among both its keys and its values.
    fn dictionary(&mut self, values: Values<'_>, ty: &Type) -> Result<ArrayRef, Error> {
        let mut entries = self.junk(1, ty);
        let mut key = |value: &Value<'static>| {
            let is_null_key = value.is_null() && self.rng.bool();
            (!is_null_key).then(|| {
                entries.iter().position(|entry| is_identical(entry, value)).unwrap_or_else(|| {
                    entries.push(value.clone());
                    entries.len() - 1
                }) as i32
            })
        };
        // Backwards, so that the entries are not in the order of the rows.
        let mut keys: Vec<Option<i32>> = values.iter().rev().map(&mut key).collect();
        keys.reverse();
        let (keys, entries) = (Int32Array::from(keys), self.flat(&entries, ty)?);
        Ok(match self.rng.usize(..3) {
            0 if entries.len() <= 127 => {
                Arc::new(DictionaryArray::<Int8Type>::try_new(keys.unary(|key| key as i8), entries)?)
            }
            1 => Arc::new(DictionaryArray::<UInt64Type>::try_new(keys.unary(|key| key as u64), entries)?),
            _ => Arc::new(DictionaryArray::try_new(keys, entries)?),
        })
    }

    fn runs(&mut self, values: Values<'_>, ty: &Type) -> Result<ArrayRef, Error> {
        let (mut firsts, mut ends) = (Vec::new(), Vec::new());
        for run in values.chunk_by(is_identical) {
            firsts.push(run[0].clone());
            ends.push(ends.last().unwrap_or(&0) + run.len() as i32);
        }
        Ok(Arc::new(RunArray::<Int32Type>::try_new(&ends.into(), &self.flat(&firsts, ty)?)?))
    }

    fn flat(&mut self, values: Values<'_>, ty: &Type) -> Result<ArrayRef, Error> {
        let nulls: NullBuffer = values.iter().map(|value| !value.is_null()).collect();
        let nulls = (nulls.null_count() > 0 || (self.style.has_junk && self.rng.bool())).then_some(nulls);
        let mut values = values.to_vec();
        for value in values.iter_mut().filter(|value| self.style.has_junk && value.is_null()) {
            *value = Generator::small(self.rng).value(ty);
        }
        match ty {
            Type::Null => Value::to_array(&values, ty),
            Type::Tuple(_) => self.tuples(&values, ty, nulls),
            Type::Bag(_) | Type::Vector(..) => self.bags(&values, ty, nulls),
            Type::Map(_) => self.maps(&values, ty, nulls),
            _ => {
                let plain = Value::to_array(&values, ty)?;
                let recoded = recode(&plain, &self.scalar_layout(plain.data_type(), &values))?;
                let mut data = recoded.to_data().into_builder();
                if let (Some(width), Some(nulls)) = (recoded.data_type().primitive_width(), &nulls)
                    && self.style.has_junk
                    && self.rng.bool()
                {
                    // Junk need not be a valid value: this is past every calendar and precision.
                    let mut bytes = MutableBuffer::new(0);
                    bytes.extend_from_slice(recoded.to_data().buffers()[0].as_slice());
                    let slots = bytes.chunks_mut(width).zip(nulls);
                    slots.filter(|(_, is_valid)| !is_valid).for_each(|(slot, _)| slot.fill(0x7f));
                    data = data.buffers(vec![bytes.into()]);
                }
                Ok(make_array(data.nulls(nulls).build()?))
            }
        }
    }

    fn scalar_layout(&mut self, plain: &DataType, values: Values<'_>) -> DataType {
        let width = |value: &Value<'_>| if let Value::ByteArray(bytes) = value { bytes.len() } else { 0 };
        let common_width = || values.first().map(width).filter(|first| values.iter().all(|it| width(it) == *first));
        match *plain {
            _ if !self.style.is_recoded || one_in(self.rng, 4) => plain.clone(),
            DataType::Utf8 => pick(self.rng, &[DataType::LargeUtf8, DataType::Utf8View]),
            DataType::Binary => match common_width() {
                Some(width @ 1..) if self.rng.bool() => DataType::FixedSizeBinary(width as i32),
                _ => pick(self.rng, &[DataType::LargeBinary, DataType::BinaryView]),
            },
            DataType::Decimal128(precision @ ..=9, scale) if self.rng.bool() => DataType::Decimal32(precision, scale),
            DataType::Decimal128(precision @ ..=18, scale) => DataType::Decimal64(precision, scale),
            DataType::Date32 => DataType::Date64,
            _ => plain.clone(),
        }
    }

    fn field(&mut self, name: &str, child: &ArrayRef) -> FieldRef {
        let is_required = self.style.is_recoded && !child.is_nullable() && self.rng.bool();
        Arc::new(Field::new(name, child.data_type().clone(), !is_required))
    }

    fn tuples(&mut self, values: Values<'_>, ty: &Type, nulls: Option<NullBuffer>) -> Result<ArrayRef, Error> {
        let (Type::Tuple(schema), DataType::Struct(planned)) = (ty, to_arrow(ty)?) else {
            return Value::to_array(values, ty);
        };
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        for (position, (field, planned)) in schema.fields().iter().zip(&planned).enumerate() {
            let column: Vec<_> = values.iter().map(|tuple| parts(tuple).get(position).cloned().into()).collect();
            let column = self.array(&column, &field.ty)?;
            fields.push(self.field(planned.name(), &column));
            columns.push(column);
        }
        Ok(Arc::new(StructArray::try_new_with_length(fields.into(), columns, nulls, values.len())?))
    }

    fn bags(&mut self, values: Values<'_>, ty: &Type, nulls: Option<NullBuffer>) -> Result<ArrayRef, Error> {
        let (is_recoded, element) = (self.style.is_recoded, ty.element().unwrap_or(Type::Null));
        let lengths: Vec<usize> = values.iter().map(|bag| parts(bag).len()).collect();
        let is_view = is_recoded && one_in(self.rng, 4);
        let mut bags: Vec<_> = values.iter().map(parts).collect();
        if is_view {
            bags.reverse();
        }
        let mut child = self.array(&bags.concat(), &element)?;
        if is_recoded && !matches!(element, Type::Tuple(_)) && one_in(self.rng, 5) {
            // As Pig has it: tuples of one field.
            child = Arc::new(StructArray::try_new([self.field("c0", &child)].into(), vec![child], None)?);
        }
        let name = if is_recoded { pick(self.rng, &["item", "element", ""]) } else { "item" };
        let item = self.field(name, &child);
        let size = lengths.first().copied().filter(|first| *first > 0 && lengths.iter().all(|length| length == first));
        Ok(match (size, is_recoded && self.rng.bool()) {
            (_, true) if is_view => backward_views::<i64>(item, &lengths, child, nulls)?,
            (_, false) if is_view => backward_views::<i32>(item, &lengths, child, nulls)?,
            (Some(size), true) => Arc::new(FixedSizeListArray::try_new(item, size as i32, child, nulls)?),
            (None, true) => lists::<i64>(item, lengths, child, nulls)?,
            (_, false) => lists::<i32>(item, lengths, child, nulls)?,
        })
    }

    fn maps(&mut self, values: Values<'_>, ty: &Type, nulls: Option<NullBuffer>) -> Result<ArrayRef, Error> {
        let (mut lengths, mut keys, mut elements) = (Vec::new(), Vec::new(), Vec::new());
        for map in values {
            let entries = if let Value::Map(entries) = map { &entries[..] } else { &[] };
            lengths.push(entries.len());
            keys.extend(entries.iter().map(|(key, _)| Value::CharArray(key.clone())));
            elements.extend(entries.iter().map(|(_, element)| element.clone()));
        }
        let keys = self.flat(&keys, &Type::CharArray)?;
        let elements = self.array(&elements, &ty.element().unwrap_or(Type::Null))?;
        let pair = [Arc::new(Field::new("key", keys.data_type().clone(), false)), self.field("value", &elements)];
        let entries = StructArray::try_new(pair.into(), vec![keys, elements], None)?;
        let name = if self.style.is_recoded { pick(self.rng, &["entries", "key_value"]) } else { "entries" };
        let entry = Arc::new(Field::new(name, entries.data_type().clone(), false));
        Ok(Arc::new(MapArray::try_new(entry, OffsetBuffer::from_lengths(lengths), entries, nulls, false)?))
    }
}

fn parts<'a>(value: &'a Value<'static>) -> Values<'a> {
    if let Value::Tuple(parts) | Value::Bag(parts) = value { parts } else { &[] }
}

fn lists<O: OffsetSizeTrait>(
    item: FieldRef,
    lengths: Vec<usize>,
    child: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef, ArrowError> {
    Ok(Arc::new(GenericListArray::<O>::try_new(item, OffsetBuffer::from_lengths(lengths), child, nulls)?))
}

/// Views of a child that holds the last row's elements first.
fn backward_views<O: OffsetSizeTrait>(
    item: FieldRef,
    lengths: &[usize],
    child: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef, ArrowError> {
    let starts = lengths.iter().scan(child.len(), |start, length| {
        *start -= length;
        Some(O::usize_as(*start))
    });
    let sizes = lengths.iter().map(|length| O::usize_as(*length)).collect();
    Ok(Arc::new(GenericListViewArray::<O>::try_new(item, starts.collect(), sizes, child, nulls)?))
}

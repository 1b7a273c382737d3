//! Arrow columns in the forms that an interpreter can unpack without a loop of its own.

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use udf_runtime::arrow::array::{Array, ArrayRef, ArrowPrimitiveType, ListArray};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::{Error, Type, Value};

use super::write::TOO_LARGE;
use super::{MAX_MESSAGE, Request, tag};
use crate::memory;

/// How many values are copied out of an array at once.
const VALUES_AT_ONCE: usize = 64;

impl Request {
    /// Refuses a constant before it is copied for each row, if the copies would be too large.
    pub(crate) fn expect_copies(&self, constant: &ArrayRef, rows: usize) -> Result<(), Error> {
        if constant.is_empty() || constant.get_buffer_memory_size().saturating_mul(rows) < 1 << 24 {
            return Ok(());
        }
        let mut one = Request::new("", 1);
        let head = one.bytes.len();
        Value::from_array(&constant.slice(0, 1))?.iter().try_for_each(|value| one.value(value, &value.ty()))?;
        one.check()?;
        match (one.bytes.len() - head).saturating_mul(rows) {
            size if size > MAX_MESSAGE => Err(Error::execution(TOO_LARGE)),
            size if !memory::has_room(2 * size) => Err(Error::execution(memory::EXHAUSTED)),
            _ => Ok(()),
        }
    }

    /// Writes a list of the array's values. It is in the plain Arrow type of `ty`, or is of text views.
    pub(crate) fn column(&mut self, array: &ArrayRef, ty: &Type) -> Result<(), Error> {
        let start = self.bytes.len();
        if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
            let holes: Vec<usize> = (!nulls.inner()).set_indices().collect();
            self.tag(tag::HOLES).indexes(holes.into_iter());
        }
        if self.compact(array, ty)? {
            return self.check();
        }
        self.bytes.truncate(start);
        self.list(array.len());
        for first in (0..array.len()).step_by(VALUES_AT_ONCE) {
            self.check()?;
            let values = Value::from_array(&array.slice(first, VALUES_AT_ONCE.min(array.len() - first)))?;
            values.iter().try_for_each(|value| self.value(value, ty))?;
        }
        self.check()
    }

    /// Gives whether the array has a compact form. What lies under its nulls is written too.
    fn compact(&mut self, array: &ArrayRef, ty: &Type) -> Result<bool, Error> {
        match (array.data_type(), ty) {
            (DataType::Int32, _) => self.packed::<Int32Type>(tag::INT, array),
            (DataType::Int64, _) => self.packed::<Int64Type>(tag::LONG, array),
            (DataType::Float32, _) => self.packed::<Float32Type>(tag::FLOAT, array),
            (DataType::Float64, _) => self.packed::<Float64Type>(tag::DOUBLE, array),
            (DataType::Boolean, _) => {
                self.raw(&[tag::PACKED, tag::BOOLEAN]).count(array.len());
                if self.reserve(array.len()) {
                    self.bytes.extend(array.as_boolean().values().iter().map(u8::from));
                }
            }
            (DataType::Utf8, _) => {
                let texts = array.as_string::<i32>();
                let (offsets, data) = (texts.value_offsets(), texts.value_data());
                return Ok(self.texts(offsets.windows(2).map(|ends| &data[ends[0] as usize..ends[1] as usize])));
            }
            (DataType::Utf8View, _) => {
                let texts = array.as_string_view();
                return Ok(self.texts((0..texts.len()).map(|row| texts.value(row).as_bytes())));
            }
            (DataType::Struct(_), Type::Tuple(schema)) if !schema.fields().is_empty() => {
                self.tag(tag::TUPLES).list(schema.fields().len());
                for (column, field) in array.as_struct().columns().iter().zip(schema.fields()) {
                    self.column(column, &field.ty)?;
                }
            }
            (DataType::List(_), _) => self.bags(array.as_list(), &ty.element().unwrap_or(Type::Null))?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn packed<T: ArrowPrimitiveType>(&mut self, kind: u8, array: &ArrayRef) {
        const { assert!(cfg!(target_endian = "little"), "numbers are sent as they lie in memory") };
        self.raw(&[tag::PACKED, kind]).count(array.len()).raw(array.as_primitive::<T>().values().inner());
    }

    /// Joins the texts with NUL, and gives whether none has a NUL of its own.
    fn texts<'a>(&mut self, texts: impl ExactSizeIterator<Item = &'a [u8]>) -> bool {
        let count = texts.len();
        let start = self.tag(tag::TEXTS).count(count).count(0).bytes.len();
        self.reserve((count * 16).min(1 << 20));
        for text in texts {
            self.raw(text).tag(0);
        }
        if count == 0 || self.check().is_err() || memchr::memchr_iter(0, &self.bytes[start..]).count() != count {
            return false;
        }
        self.bytes.pop();
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        true
    }

    fn bags(&mut self, bags: &ListArray, element: &Type) -> Result<(), Error> {
        let offsets = bags.offsets();
        let (first, last) = (offsets[0] as usize, offsets[bags.len()] as usize);
        self.tag(tag::BAGS).indexes(offsets.lengths());
        if !matches!(element, Type::Tuple(_)) {
            self.tag(tag::TUPLES).list(1);
        }
        self.column(&bags.values().slice(first, last - first), element)
    }
}

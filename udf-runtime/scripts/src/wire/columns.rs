//! Arrow columns in the forms that an interpreter can unpack without a loop of its own.

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use udf_runtime::arrow::array::{Array, ArrayRef, ArrowPrimitiveType, ListArray};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::{Error, Type, Value};

use super::{Request, tag};

impl Request {
    /// Writes a list of the array's values. It is in the plain Arrow type of `ty`, or is of text views.
    pub(crate) fn column(&mut self, array: &ArrayRef, ty: &Type) -> Result<(), Error> {
        let start = self.0.len();
        if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
            let holes: Vec<usize> = (!nulls.inner()).set_indices().collect();
            self.tag(tag::HOLES).indexes(holes.into_iter());
        }
        if self.compact(array, ty)? {
            return Ok(());
        }
        self.0.truncate(start);
        self.list(array.len());
        Value::from_array(array)?.iter().try_for_each(|value| self.value(value, ty))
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
                self.0.extend(array.as_boolean().values().iter().map(u8::from));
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
        let start = self.tag(tag::TEXTS).count(count).count(0).0.len();
        self.0.reserve(count * 16);
        for text in texts {
            self.raw(text).tag(0);
        }
        if count == 0 || memchr::memchr_iter(0, &self.0[start..]).count() != count {
            return false;
        }
        self.0.pop();
        let length = (self.0.len() - start) as u32;
        self.0[start - 4..start].copy_from_slice(&length.to_le_bytes());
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

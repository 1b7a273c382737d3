//! Slices and arrays of numbers.

use udf_schema::MAX_VECTOR_LENGTH;

use super::arg::unbounded;
use super::{Arg, Borrows, Output, State, Unfit};
use crate::column::{Builder, Column};
use crate::error::Error;
use crate::types::{Kind, Refinement, Shape, Shapes};
use crate::value::{Cell, Value, check_length, null_in_vector};

/// Enough for any number.
const ALIGNMENT: usize = 8;

/// The values of a row, with each bag that a slice will read turned into bytes, since a slice needs its numbers side by
/// side. They start at the first aligned byte.
pub(crate) fn packed<'a>(values: impl IntoIterator<Item = &'a Value<'a>>, shapes: Shapes) -> Vec<Value<'a>> {
    values.into_iter().zip(shapes.of_arguments()).map(|(value, shape)| pack(value, shape)).collect()
}

fn pack<'a>(value: &'a Value<'a>, shape: &Shape) -> Value<'a> {
    match (value, shape.bare()) {
        _ if !shape.has_slice() => value.borrowed(),
        (_, Shape::Rest(inner)) => pack(value, inner),
        (Value::Bag(numbers), Shape::Bag(number)) if matches!(shape.refinement(), Some(Refinement::Vector(_))) => {
            bytes_of(numbers, number.kind()).map_or_else(|| value.borrowed(), Value::from)
        }
        (Value::Bag(elements), Shape::Bag(inner)) => {
            Value::Bag(elements.iter().map(|element| pack(element, inner.as_element())).collect())
        }
        (Value::Tuple(fields), Shape::Tuple(_, shapes)) => Value::Tuple(packed(fields, *shapes)),
        (Value::Map(entries), Shape::Map(inner)) => {
            Value::Map(entries.iter().map(|(key, value)| ((**key).into(), pack(value, inner))).collect())
        }
        _ => value.borrowed(),
    }
}

macro_rules! vectors {
    ($($rust:ty, $kind:ident;)*) => {
        /// `None` unless the numbers are of this kind.
        fn bytes_of(numbers: &[Value<'_>], kind: Kind) -> Option<Vec<u8>> {
            // It never grows, so it stays where it is.
            let mut bytes = Vec::<u8>::with_capacity(ALIGNMENT * (numbers.len() + 1));
            bytes.resize(bytes.as_ptr().align_offset(ALIGNMENT), 0);
            for (position, number) in numbers.iter().enumerate() {
                match (number, kind) {
                    $((Value::$kind(number), Kind::$kind) => bytes.extend_from_slice(&number.to_ne_bytes()),)*
                    (Value::Null, _) => null_in_vector(position).raise(),
                    _ => return None,
                }
            }
            Some(bytes)
        }

        $(
            // SAFETY: it borrows for `'a`.
            unsafe impl<'a> Borrows<'a> for &'a [$rust] {}

            impl Arg for &[$rust] {
                // The numbers may be null, so that a null fails the row and does not skip it.
                const SHAPE: Shape = Shape::Refined(&<Vec<Option<$rust>> as Arg>::SHAPE, Refinement::Vector(None));
                type Gate = ();

                #[inline(always)]
                unsafe fn read(column: &Column, row: usize) -> Self {
                    // SAFETY: the column is a bag of these numbers, which the caller keeps alive.
                    unsafe { column.numbers(row) }
                }

                #[inline(always)]
                unsafe fn from_cell(cell: Cell<&[u8]>) -> Option<Self> {
                    match cell {
                        // SAFETY: the caller keeps the bytes alive.
                        Cell::Blob(bytes) if Kind::$kind == Kind::Float && cfg!(target_endian = "little") => unsafe { numbers_in(bytes) },
                        _ => None,
                    }
                }

                /// The value was [`packed`].
                unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
                    // SAFETY: the caller keeps the value alive.
                    unsafe {
                        let Value::ByteArray(bytes) = unbounded(value) else { return Err(Unfit::of(value)) };
                        bytes.get(bytes.as_ptr().align_offset(ALIGNMENT)..).and_then(|bytes| numbers_in(bytes)).ok_or(Unfit::Type)
                    }
                }
            }

            impl Output for &[$rust] {
                const SHAPE: Shape = <Vec<$rust> as Output>::SHAPE;

                #[inline]
                fn append(self, builder: &mut Builder) -> Result<(), Error> {
                    builder.push_numbers(Kind::$kind, self)
                }

                fn into_value<'a>(self) -> Value<'a> {
                    Value::Bag(self.iter().copied().map(Value::$kind).collect())
                }
            }

            // SAFETY: it borrows nothing.
            unsafe impl<const N: usize> Borrows<'_> for [$rust; N] {}

            impl<const N: usize> Arg for [$rust; N] {
                const SHAPE: Shape = Shape::Refined(&<Vec<Option<$rust>> as Arg>::SHAPE, of_length(N));
                type Gate = ();

                #[inline(always)]
                unsafe fn read(column: &Column, row: usize) -> Self {
                    // SAFETY: the column is a bag of these numbers.
                    array(unsafe { column.numbers(row) })
                }

                #[inline(always)]
                unsafe fn from_cell(cell: Cell<&[u8]>) -> Option<Self> {
                    // SAFETY: the numbers are copied at once.
                    unsafe { <&[$rust]>::from_cell(cell) }.map(array)
                }

                unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
                    let packed = pack(value, &<&[$rust] as Arg>::SHAPE);
                    // SAFETY: the numbers are copied at once.
                    unsafe { <&[$rust]>::from_value(&packed) }.map(array)
                }
            }

            impl<const N: usize> Output for [$rust; N] {
                const SHAPE: Shape = <Self as Arg>::SHAPE;

                #[inline]
                fn append(self, builder: &mut Builder) -> Result<(), Error> {
                    self.as_slice().append(builder)
                }

                fn into_value<'a>(self) -> Value<'a> {
                    self.as_slice().into_value().into_owned()
                }
            }

            impl<const N: usize> State for [$rust; N] {
                const HAS_HEAP: bool = false;
                type Known = ();

                fn write(&self, builder: &mut Builder) -> Result<(), Error> {
                    self.as_slice().append(builder)
                }

                fn heap_size(&self) -> usize {
                    0
                }
            }
        )*
    };
}

vectors! { i8, TinyInt; i16, SmallInt; i32, Int; i64, Long; u16, USmallInt; u32, UInt; u64, ULong; f32, Float; f64, Double; }

const fn of_length(length: usize) -> Refinement {
    assert!(length > 0 && length <= MAX_VECTOR_LENGTH, "an array in a udf has 1 to 100,000 numbers");
    Refinement::Vector(Some(length))
}

#[inline(always)]
fn array<T: Copy, const N: usize>(numbers: &[T]) -> [T; N] {
    check_length(numbers.len(), Some(N)).unwrap_or_else(|error| error.raise());
    std::array::from_fn(|position| numbers[position])
}

/// `None` unless the bytes are aligned, and are whole numbers.
///
/// # Safety
/// Any bits are a `T`, and the bytes live for `'a`.
#[inline(always)]
unsafe fn numbers_in<'a, T>(bytes: &[u8]) -> Option<&'a [T]> {
    let start = bytes.as_ptr().cast::<T>();
    // SAFETY: any bits are a `T`, the bytes live for `'a`, and their alignment and length are checked.
    (start.is_aligned() && bytes.len().is_multiple_of(size_of::<T>()))
        .then(|| unsafe { std::slice::from_raw_parts(start, bytes.len() / size_of::<T>()) })
}

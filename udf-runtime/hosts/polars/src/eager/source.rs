//! An argument as Python hands it over. Arrays are read where they lie.
//!
//! | argument | is |
//! |---|---|
//! | `("array", schema, array)`, `("stream", stream)` | the addresses of Arrow's structs, which are moved out |
//! | `("numpy", dtype, address, rows, width, has_sentinels, mask)` | see [`Numbers`] |
//! | `("column", values)` | a list that is surely a column |
//! | `("value", value)` | surely one value, even if it is a list |
//! | anything else | [a value](crate::constants) |

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::Arc;

use serde_pickle::Value as Pickled;
use udf_runtime::arrow::array::ffi::FFI_ArrowArray;
use udf_runtime::arrow::array::{ArrayRef, BooleanArray, FixedSizeListArray, make_array};
use udf_runtime::arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use udf_runtime::arrow::data::ArrayData;
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::arrow::schema::{DataType, Field, TimeUnit};
use udf_runtime::{Argument, Result, Type, Value, from_arrow};

use crate::constants::{Constant, MALFORMED, constant, of_one_type, tagged};
use crate::{series, types};

pub(super) enum Source<'a> {
    Value(Constant),
    /// With whether it is surely a column.
    List(&'a Pickled, Type, Vec<Value<'static>>, bool),
    Arrow(Type, Vec<ArrayRef>),
    Numbers(Numbers),
}

pub(super) fn pointer<T>(address: i64) -> *mut T {
    with_exposed_provenance_mut(address as usize)
}

impl<'a> Source<'a> {
    /// # Safety
    /// Each address is of what the table says, and stays valid while this and its columns last.
    pub(super) unsafe fn read(argument: &'a Pickled) -> Result<Self> {
        use Pickled::{Bool, I64, List, String};
        // SAFETY: the addresses are valid.
        unsafe {
            Ok(match (argument, tagged(argument)) {
                (_, Some(("array", [I64(schema), I64(array)]))) => {
                    Self::arrow(&*pointer(*schema), vec![FFI_ArrowArray::from_raw(pointer(*array))])?
                }
                (_, Some(("stream", [I64(stream)]))) => {
                    let (schema, chunks) = (*pointer::<Stream>(*stream)).drain()?;
                    Self::arrow(&schema, chunks)?
                }
                (_, Some(("numpy", [String(dtype), I64(at), I64(rows), I64(width), Bool(sentinels), I64(mask)]))) => {
                    let (rows, width) = (*rows as usize, usize::try_from(*width).ok());
                    let (start, mask) = (pointer(*at), NonNull::new(pointer(*mask)));
                    Self::Numbers(Numbers {
                        data_type: numpy(dtype)?,
                        start,
                        rows,
                        width,
                        has_sentinels: *sentinels,
                        mask,
                    })
                }
                (_, Some(("value", [value]))) => Self::Value(constant(value)?),
                (List(items), _) | (_, Some(("column", [List(items)]))) => {
                    let (ty, values) = of_one_type(items)?;
                    Self::List(argument, ty, values, !matches!(argument, List(_)))
                }
                _ => Self::Value(constant(argument)?),
            })
        }
    }

    fn arrow(schema: &FFI_ArrowSchema, chunks: Vec<FFI_ArrowArray>) -> Result<Self> {
        let data_type = types::imported(schema)?;
        let chunks =
            chunks.into_iter().filter(|chunk| !chunk.is_empty()).map(|chunk| series::import(chunk, &data_type));
        Ok(Self::Arrow(from_arrow(&data_type)?, chunks.collect::<Result<_, _>>()?))
    }

    /// A value that is no container and no null.
    pub(super) fn plain(&self) -> Option<&Constant> {
        match self {
            Self::Value(given) if !given.ty.is_container() && given.ty != Type::Null => Some(given),
            _ => None,
        }
    }

    /// Whether Python has it as a column, and wants one back.
    pub(super) fn is_array(&self) -> bool {
        !matches!(self, Self::Value(_) | Self::List(.., false))
    }

    pub(super) fn reads_two_ways(&self) -> bool {
        matches!(self, Self::List(.., false) | Self::Numbers(Numbers { width: None, .. }))
    }

    /// Its type when it is read as one value.
    pub(super) fn value_type(&self) -> Type {
        match self {
            Self::Value(constant) => constant.ty.clone(),
            Self::List(_, item, ..) | Self::Arrow(item, _) => Type::bag_of(item.clone()),
            Self::Numbers(numbers) => Type::bag_of(from_arrow(&numbers.data_type).unwrap_or(Type::Null)),
        }
    }

    /// With `narrows`, a list's first item stands for the column, since a value may fit where its type does not.
    pub(super) fn argument(&self, is_column: bool, narrows: bool) -> Result<Argument> {
        Ok(match (self, is_column) {
            (Self::Value(Constant { ty, value }), _) => Argument::constant(ty.clone(), value.borrowed()),
            (Self::List(_, _, values, false), true)
                if narrows && let Some(first) = values.iter().find(|value| !value.is_null()) =>
            {
                Argument::sample(first.borrowed())
            }
            (Self::List(_, ty, ..), true) | (Self::Arrow(ty, _), _) => Argument::column(ty.clone()),
            (Self::List(list, ..), false) => constant(list).map(|list| Argument::constant(list.ty, list.value))?,
            (Self::Numbers(numbers), true) => Argument::column(numbers.ty()?),
            (Self::Numbers(numbers), false) => {
                // So long an array is no vector, and reading it would only delay an error.
                const MOST_ITEMS: usize = 1 << 16;
                let values = (numbers.rows <= MOST_ITEMS).then(|| numbers.array(false)).ok_or("it is too long")??;
                Argument::constant(self.value_type(), Value::Bag(Value::from_array(&values)?))
            }
        })
    }

    /// Its chunks, none of them empty. With `must_own`, they do not point into NumPy's memory.
    pub(super) fn column(&self, ty: &Type, must_own: bool) -> Result<Vec<ArrayRef>> {
        let whole = match self {
            Self::Value(_) => return Err(MALFORMED.into()),
            Self::Arrow(_, chunks) => return Ok(chunks.clone()),
            Self::Numbers(numbers) => numbers.array(must_own)?,
            Self::List(_, own, values, _) if own == ty => Value::to_array(values, ty)?,
            Self::List(_, _, values, _) => {
                let cast = values.iter().map(|value| value.clone().cast(ty));
                Value::to_array(&cast.collect::<Result<Vec<_>, _>>()?, ty)?
            }
        };
        Ok(Vec::from_iter((!whole.is_empty()).then_some(whole)))
    }
}

/// A NumPy array that is contiguous and aligned.
pub(super) struct Numbers {
    data_type: DataType,
    start: *mut u8,
    rows: usize,
    /// Of each row, in an array of two dimensions.
    width: Option<usize>,
    /// Whether NaN is null, as in pandas. NaT always is.
    has_sentinels: bool,
    /// A byte for each number, which is not zero for a null.
    mask: Option<NonNull<u8>>,
}

impl Numbers {
    fn ty(&self) -> Result<Type> {
        let number = from_arrow(&self.data_type)?;
        Ok(if self.width.is_some() { Type::bag_of(number) } else { number })
    }

    fn array(&self, must_own: bool) -> Result<ArrayRef> {
        let count = self.rows * self.width.unwrap_or(1);
        let length = count * self.data_type.primitive_width().unwrap_or(1);
        // SAFETY: Python keeps the array alive, and it has this many bytes. So has a mask, at one for each number.
        let (lent, mask) = unsafe {
            let lent =
                NonNull::new(self.start).map(|start| Buffer::from_custom_allocation(start, length, Arc::new(())));
            (lent.unwrap_or_default(), self.mask.map(|mask| std::slice::from_raw_parts(mask.as_ptr(), count)))
        };
        let bytes = if must_own || length == 0 { Buffer::from_slice_ref(lent.as_slice()) } else { lent };
        let present = match self.data_type {
            DataType::Float64 if self.has_sentinels => present(bytes.typed_data(), |number: f64| !number.is_nan()),
            DataType::Float32 if self.has_sentinels => present(bytes.typed_data(), |number: f32| !number.is_nan()),
            DataType::Timestamp(..) | DataType::Duration(_) => {
                present(bytes.typed_data(), |ticks: i64| ticks != i64::MIN)
            }
            _ => None,
        };
        let nulls =
            NullBuffer::union(present.as_ref(), mask.and_then(|mask| self::present(mask, |byte| byte == 0)).as_ref());
        let numbers: ArrayRef = match self.data_type {
            DataType::Boolean => {
                Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(count, |at| bytes[at] != 0), nulls))
            }
            _ => make_array(
                ArrayData::builder(self.data_type.clone()).len(count).add_buffer(bytes).nulls(nulls).build()?,
            ),
        };
        let Some(width) = self.width else { return Ok(numbers) };
        let item = Arc::new(Field::new_list_field(self.data_type.clone(), true));
        Ok(Arc::new(FixedSizeListArray::try_new_with_length(item, width.try_into()?, numbers, None, self.rows)?))
    }
}

fn present<T: Copy>(items: &[T], is_present: impl Fn(T) -> bool) -> Option<NullBuffer> {
    let nulls = NullBuffer::new(BooleanBuffer::collect_bool(items.len(), |at| is_present(items[at])));
    (nulls.null_count() > 0).then_some(nulls)
}

/// NumPy's names for Arrow's types. `D` is a count of days in 32 bits, and a zone may follow a timestamp's name.
pub(super) const NUMPY_TYPES: [(&str, DataType); 20] = [
    ("b1", DataType::Boolean),
    ("i1", DataType::Int8),
    ("i2", DataType::Int16),
    ("i4", DataType::Int32),
    ("i8", DataType::Int64),
    ("u1", DataType::UInt8),
    ("u2", DataType::UInt16),
    ("u4", DataType::UInt32),
    ("u8", DataType::UInt64),
    ("f4", DataType::Float32),
    ("f8", DataType::Float64),
    ("D", DataType::Date32),
    ("M8[s]", DataType::Timestamp(TimeUnit::Second, None)),
    ("M8[ms]", DataType::Timestamp(TimeUnit::Millisecond, None)),
    ("M8[us]", DataType::Timestamp(TimeUnit::Microsecond, None)),
    ("M8[ns]", DataType::Timestamp(TimeUnit::Nanosecond, None)),
    ("m8[s]", DataType::Duration(TimeUnit::Second)),
    ("m8[ms]", DataType::Duration(TimeUnit::Millisecond)),
    ("m8[us]", DataType::Duration(TimeUnit::Microsecond)),
    ("m8[ns]", DataType::Duration(TimeUnit::Nanosecond)),
];

fn numpy(dtype: &str) -> Result<DataType> {
    let (name, zone) = dtype.split_once(' ').map_or((dtype, None), |(name, zone)| (name, Some(zone.into())));
    match NUMPY_TYPES.into_iter().find(|(own, _)| *own == name) {
        Some((_, DataType::Timestamp(unit, _))) => Ok(DataType::Timestamp(unit, zone)),
        Some((_, data_type)) => Ok(data_type),
        None => Err(format!("functions do not take NumPy's type {name}; convert it with `astype`").into()),
    }
}

/// Arrow's `ArrowArrayStream`. The arrow crate reads only streams of tables.
#[repr(C)]
struct Stream {
    get_schema: unsafe extern "C" fn(*mut Stream, *mut FFI_ArrowSchema) -> c_int,
    get_next: unsafe extern "C" fn(*mut Stream, *mut FFI_ArrowArray) -> c_int,
    get_last_error: unsafe extern "C" fn(*mut Stream) -> *const c_char,
    release: *const c_void,
    private_data: *mut c_void,
}

impl Stream {
    /// Its capsule releases it afterwards.
    unsafe fn drain(&mut self) -> Result<(FFI_ArrowSchema, Vec<FFI_ArrowArray>)> {
        let (mut schema, mut chunks) = (FFI_ArrowSchema::empty(), Vec::new());
        // SAFETY: the stream is live, and each call fills an empty struct or fails.
        unsafe {
            let mut status = (self.get_schema)(self, &raw mut schema);
            while status == 0 {
                let mut chunk = FFI_ArrowArray::empty();
                status = (self.get_next)(self, &raw mut chunk);
                if status == 0 && chunk.is_released() {
                    return Ok((schema, chunks));
                }
                chunks.push(chunk);
            }
            let cause = (self.get_last_error)(self).as_ref().map(|text| CStr::from_ptr(text).to_string_lossy());
            Err(format!("its stream failed: {}", cause.unwrap_or_default()).into())
        }
    }
}

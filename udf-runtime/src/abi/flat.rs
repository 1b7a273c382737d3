//! A short way across for the common arrays: numbers, booleans and text.
//!
//! Arrow's own export and import allocate about ten times for each array, which costs as much as a simple function does
//! on a whole batch. Whatever is unusual in type, offset or alignment is left to them.

use std::ffi::c_void;
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    ArrayRef, BooleanArray, PrimitiveArray, StringArray, StringViewArray, downcast_primitive, downcast_primitive_array,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::DataType;

use super::c::ArrowArray;

/// `struct ArrowArray`, whose fields Arrow keeps private.
#[repr(C)]
struct Fields {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const u8,
    children: *mut c_void,
    dictionary: *mut c_void,
    release: Option<unsafe extern "C" fn(*mut Fields)>,
    private_data: *mut Shared,
}

/// What an array that was given away points into.
struct Shared {
    _array: ArrayRef,
    few: [*const u8; 3],
    /// Text views have any number of buffers, and then one of those buffers' lengths.
    many: (Vec<*const u8>, Vec<i64>),
}

unsafe extern "C" fn release(array: *mut Fields) {
    // SAFETY: `give` made the array, which is released once.
    unsafe {
        drop(Box::from_raw((*array).private_data));
        (*array).release = None;
    }
}

fn first_byte(bits: &BooleanBuffer) -> Option<*const u8> {
    bits.offset().is_multiple_of(8).then(|| bits.inner()[bits.offset() / 8..].as_ptr())
}

pub(super) fn give(whole: &ArrayRef) -> Option<ArrowArray> {
    let array = whole.as_ref();
    let nulls = array.nulls();
    let validity = nulls.map_or(Some(null()), |nulls| first_byte(nulls.inner()))?;
    let (mut few, mut many, mut count) = ([validity, null(), null()], (Vec::new(), Vec::new()), 2);
    downcast_primitive_array! {
        array => few[1] = array.values().inner().as_ptr(),
        DataType::Boolean => few[1] = first_byte(array.as_boolean().values())?,
        DataType::Utf8 => {
            let text = array.as_string::<i32>();
            (few[1], few[2], count) = (text.offsets().as_ptr().cast(), text.values().as_ptr(), 3);
        }
        DataType::Utf8View => {
            let (views, data) = (array.as_string_view().views(), array.as_string_view().data_buffers());
            many.1 = data.iter().map(|buffer| buffer.len() as i64).collect();
            let (first, last) = ([validity, views.as_ptr().cast()], [many.1.as_ptr().cast()]);
            many.0 = first.into_iter().chain(data.iter().map(Buffer::as_ptr)).chain(last).collect();
            count = many.0.len();
        }
        _ => return None,
    }
    let shared = Box::into_raw(Box::new(Shared { _array: whole.clone(), few, many }));
    // SAFETY: the box lives until `release`, and `Fields` has the layout that the C Data Interface fixes.
    unsafe {
        let Shared { few, many: (many, _), .. } = &*shared;
        Some(std::mem::transmute::<Fields, ArrowArray>(Fields {
            length: array.len() as i64,
            null_count: nulls.map_or(0, NullBuffer::null_count) as i64,
            offset: 0,
            n_buffers: count as i64,
            n_children: 0,
            buffers: if many.is_empty() { few.as_ptr() } else { many.as_ptr() },
            children: null_mut(),
            dictionary: null_mut(),
            release: Some(release),
            private_data: shared,
        }))
    }
}

/// The first `len` values of one of the array's buffers, unless it is null or not aligned.
///
/// # Safety
/// The buffer has that many.
#[inline]
unsafe fn values<T: ArrowNativeType>(array: &Arc<ArrowArray>, index: usize, len: usize) -> Option<ScalarBuffer<T>> {
    let start = NonNull::new(array.buffer(index).cast_mut()).filter(|start| start.cast::<T>().is_aligned())?;
    // SAFETY: `start` has `len` elements, and the buffer keeps the array from being released.
    Some(unsafe { Buffer::from_custom_allocation(start, len * size_of::<T>(), array.clone()) }.into())
}

/// # Safety
/// The array is a valid one of this type.
pub(super) unsafe fn take(array: &Arc<ArrowArray>, data_type: &DataType) -> Option<ArrayRef> {
    let (len, buffers) = (array.len(), array.num_buffers());
    if len == 0 || array.offset() != 0 || buffers < 2 {
        return None;
    }
    // SAFETY: a valid array's buffers are as long as its type and length imply, and its null count and text are right.
    unsafe {
        let bits = |index| Some(BooleanBuffer::new(values::<u8>(array, index, len.div_ceil(8))?.into(), 0, len));
        let nulls = match array.null_count_opt()? {
            0 => None,
            count => Some(NullBuffer::new_unchecked(bits(0)?, count)),
        };
        macro_rules! numbers {
            ($arrow:ty) => {
                Arc::new(PrimitiveArray::<$arrow>::new(values(array, 1, len)?, nulls).with_data_type(data_type.clone()))
            };
        }
        Some(downcast_primitive! {
            data_type => (numbers),
            DataType::Boolean => Arc::new(BooleanArray::new(bits(1)?, nulls)),
            DataType::Utf8 if buffers == 3 => {
                let offsets = values::<i32>(array, 1, len + 1)?;
                let text = values::<u8>(array, 2, offsets[len] as usize)?;
                Arc::new(StringArray::new_unchecked(OffsetBuffer::new_unchecked(offsets), text.into(), nulls))
            }
            DataType::Utf8View if buffers >= 3 => {
                let lengths = array.buffer(buffers - 1).cast::<i64>();
                let data = |index| Some(values::<u8>(array, index, lengths.add(index - 2).read_unaligned() as usize)?.into());
                let data: Vec<Buffer> = (2..buffers - 1).map(data).collect::<Option<_>>()?;
                Arc::new(StringViewArray::new_unchecked(values(array, 1, len)?, data.into(), nulls))
            }
            _ => return None,
        })
    }
}

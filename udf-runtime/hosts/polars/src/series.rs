//! A series as it crosses the plugin interface: a field and a list of chunks, in Arrow's C layout.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use udf_runtime::Error;
use udf_runtime::arrow::array::ffi::{FFI_ArrowArray, from_ffi_and_data_type};
use udf_runtime::arrow::array::{ArrayRef, make_array};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;

/// Whoever receives one moves the arrays out. `release` frees only the field and the places where they lay.
#[repr(C)]
pub struct Series {
    field: *const FFI_ArrowSchema,
    arrays: *const *mut FFI_ArrowArray,
    len: usize,
    release: Option<unsafe extern "C" fn(*mut Series)>,
    private_data: *mut c_void,
}

/// What a series of ours points to.
struct Storage {
    field: FFI_ArrowSchema,
    arrays: Vec<ManuallyDrop<FFI_ArrowArray>>,
    pointers: Vec<*mut FFI_ArrowArray>,
}

impl Series {
    pub(crate) fn new(field: FFI_ArrowSchema, chunks: &[ArrayRef]) -> Self {
        let arrays = chunks.iter().map(|chunk| ManuallyDrop::new(FFI_ArrowArray::new(&chunk.to_data()))).collect();
        let private_data = Box::into_raw(Box::new(Storage { field, arrays, pointers: Vec::new() }));
        // SAFETY: it was just allocated, and nothing else points to it.
        let storage = unsafe { &mut *private_data };
        storage.pointers = storage.arrays.iter_mut().map(|array| &raw mut **array).collect();
        Self {
            field: &raw const storage.field,
            arrays: storage.pointers.as_ptr(),
            len: chunks.len(),
            release: Some(release),
            private_data: private_data.cast(),
        }
    }

    pub(crate) fn field(&self) -> &FFI_ArrowSchema {
        // SAFETY: a series that is not empty has a field until it is released.
        unsafe { &*self.field }
    }

    pub(crate) fn take_arrays(&mut self) -> Vec<FFI_ArrowArray> {
        // SAFETY: there are `len` arrays, and each is left marked as released.
        (0..self.len).map(|position| unsafe { FFI_ArrowArray::from_raw(*self.arrays.add(position)) }).collect()
    }
}

impl Drop for Series {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: this is the series' own callback, and it has not run.
            unsafe { release(self) }
        }
    }
}

unsafe extern "C" fn release(series: *mut Series) {
    // SAFETY: the receiver passes a series that `Series::new` made, once.
    unsafe {
        (*series).release = None;
        drop(Box::from_raw((*series).private_data.cast::<Storage>()));
    }
}

/// A chunk of a series whose field is of `data_type`, with no copy.
pub(crate) fn import(mut array: FFI_ArrowArray, data_type: &DataType) -> Result<ArrayRef, Error> {
    // SAFETY: Polars made the array and the field from one series.
    unsafe {
        drop_null_buffers((&raw mut array).cast(), data_type);
        Ok(make_array(from_ffi_and_data_type(array, data_type.clone())?))
    }
}

/// The start of Arrow's `ArrowArray`, whose fields the arrow crate keeps private.
#[repr(C)]
struct ArrayHead {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const c_void,
    children: *const *mut ArrayHead,
}

/// Polars gives an array of the type Null one buffer, where Arrow allows none.
///
/// # Safety
/// `array` is a live array of `data_type`.
unsafe fn drop_null_buffers(array: *mut ArrayHead, data_type: &DataType) {
    let children = match data_type {
        DataType::Struct(fields) => fields,
        DataType::LargeList(item) | DataType::FixedSizeList(item, _) | DataType::Map(item, _) => {
            std::slice::from_ref(item)
        }
        _ => &[],
    };
    // SAFETY: the array has a child for each of its type's. Polars frees buffers through its private data.
    unsafe {
        if data_type.is_null() {
            (*array).n_buffers = 0;
        }
        for (position, child) in children.iter().enumerate() {
            drop_null_buffers(*(*array).children.add(position), child.data_type());
        }
    }
}

//! Arrays that Python holds until it has made its own of them.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, OnceLock};

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::ffi::FFI_ArrowArray;
use udf_runtime::arrow::array::{Array, ArrayRef, UInt8Array};
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::arrow::schema::{DataType, Field};
use udf_runtime::host::arrays::concat;
use udf_runtime::{Result, Type, Value, from_arrow};

use super::reply::Reply;
use super::source::{NUMPY_TYPES, pointer};

pub(super) struct Held {
    array: ArrayRef,
    /// Whether its memory may be an argument's too, so that NumPy must not write to it.
    is_shared: bool,
}

/// # Safety
/// The address is one that a reply gave, and has not been released.
pub(super) unsafe fn held<'a>(address: i64) -> &'a Held {
    // SAFETY: it is that of a box that is still there.
    unsafe { &*pointer(address) }
}

/// # Safety
/// As for [`held`], and nothing uses it again.
pub(super) unsafe fn release(address: i64, reply: &mut Reply) -> Result<()> {
    // SAFETY: it is that of a box that nothing else owns.
    drop(unsafe { Box::<Held>::from_raw(pointer(address)) });
    reply.value(&Value::Null, &Type::Null)
}

fn leaked<T>(value: T) -> usize {
    Box::into_raw(Box::new(value)).expose_provenance()
}

impl Held {
    pub(super) fn reply_all(
        arrays: impl IntoIterator<Item = ArrayRef>,
        is_shared: bool,
        reply: &mut Reply,
    ) -> Result<()> {
        reply.tagged("arrays", |reply| {
            arrays.into_iter().for_each(|array| reply.integer(leaked(Self { array, is_shared })));
            Ok(())
        })
    }

    pub(super) fn join<'a>(chunks: impl Iterator<Item = &'a Self>, reply: &mut Reply) -> Result<()> {
        Self::reply_all([concat(&Vec::from_iter(chunks.map(|chunk| chunk.array.clone())))?], false, reply)
    }

    pub(super) fn values(&self, reply: &mut Reply) -> Result<()> {
        reply.list(&Value::from_array(&self.array)?, &from_arrow(self.array.data_type())?)
    }

    /// `("numbers", dtype, zone, is_shared, rows, width, array, address)`, and the last two again for a mask of nulls.
    pub(super) fn numbers(&self, reply: &mut Reply) -> Result<()> {
        let vectors = self
            .array
            .as_fixed_size_list_opt()
            .filter(|lists| lists.values().null_count() == 0 && lists.null_count() == 0);
        let numbers = vectors.map_or(&self.array, |vectors| vectors.values());
        let (data_type, zone) = match numbers.data_type() {
            DataType::Timestamp(unit, zone) => (DataType::Timestamp(*unit, None), zone.as_deref()),
            other => (other.clone(), None),
        };
        let Some((dtype, _)) = NUMPY_TYPES.into_iter().find(|(_, own)| *own == data_type) else {
            return reply.value(&Value::Null, &Type::Null);
        };
        let bytes = |flags: Vec<u8>| Arc::new(UInt8Array::from(flags)) as ArrayRef;
        let flags = numbers.as_boolean_opt().map(|flags| bytes(flags.values().iter().map(u8::from).collect()));
        let nulls = numbers.nulls().filter(|nulls| nulls.null_count() > 0);
        let mask = nulls.map(|nulls| bytes(nulls.iter().map(|is_valid| u8::from(!is_valid)).collect()));
        reply.tagged("numbers", |reply| {
            reply.text(dtype);
            reply.text(zone.unwrap_or_default());
            reply.integer(usize::from(self.is_shared));
            reply.integer(self.array.len());
            reply.integer(vectors.map_or(-1, |vectors| vectors.value_length()));
            for array in [flags.unwrap_or_else(|| numbers.clone())].into_iter().chain(mask) {
                let start = array.to_data().buffers()[0].as_ptr().expose_provenance();
                reply.integer(leaked(Self { array, is_shared: self.is_shared }));
                reply.integer(start);
            }
            Ok(())
        })
    }

    /// # Safety
    /// `get_pointer` is the address of Python's `PyCapsule_GetPointer`.
    pub(super) unsafe fn export(&self, get_pointer: i64, reply: &mut Reply) -> Result<()> {
        // SAFETY: that function has this type.
        GET_POINTER.get_or_init(|| unsafe { std::mem::transmute::<*mut c_void, GetPointer>(pointer(get_pointer)) });
        let schema = FFI_ArrowSchema::try_from(Field::new("", self.array.data_type().clone(), true))?;
        let destructors: [unsafe extern "C" fn(*mut c_void); 2] = [drop_schema, drop_array];
        reply.tagged("export", |reply| {
            reply.integer(leaked(schema));
            reply.integer(leaked(FFI_ArrowArray::new(&self.array.to_data())));
            destructors.into_iter().for_each(|destructor| reply.integer(destructor as usize));
            Ok(())
        })
    }
}

type GetPointer = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

static GET_POINTER: OnceLock<GetPointer> = OnceLock::new();

unsafe extern "C" fn drop_schema(capsule: *mut c_void) {
    // SAFETY: Python calls this once, for a capsule of a schema from `export`.
    unsafe { drop_capsule::<FFI_ArrowSchema>(capsule, c"arrow_schema") }
}

unsafe extern "C" fn drop_array(capsule: *mut c_void) {
    // SAFETY: Python calls this once, for a capsule of an array from `export`.
    unsafe { drop_capsule::<FFI_ArrowArray>(capsule, c"arrow_array") }
}

unsafe fn drop_capsule<T>(capsule: *mut c_void, name: &CStr) {
    if let Some(get_pointer) = GET_POINTER.get() {
        // SAFETY: the capsule holds a box of `T` under this name.
        unsafe { udf_runtime::host::drop_box::<T>(get_pointer(capsule, name.as_ptr())) }
    }
}

//! The calls that Polars makes. One that fails leaves its output empty, and Polars then asks for the message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::slice;

use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::{Result, guard};

use crate::calls::{self, Phase};
use crate::series::Series;

/// Version 0.1, as `major << 16 | minor`.
pub const INTERFACE_VERSION: u32 = 1;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last failure, which lasts until its next.
pub fn last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}

/// Resolves a call and gives its output's field.
///
/// # Safety
/// `fields` and `request` point to that many items, and `output` to an empty schema.
pub unsafe fn plan(
    fields: *const FFI_ArrowSchema,
    count: usize,
    request: *const u8,
    request_len: usize,
    output: *mut FFI_ArrowSchema,
) {
    // SAFETY: the slices are live during the call, and nothing else uses `output`.
    let (fields, request, output) =
        unsafe { (slice::from_raw_parts(fields, count), slice::from_raw_parts(request, request_len), &mut *output) };
    fill_or_report(output, || {
        let fields: Vec<_> = fields.iter().collect();
        Ok(calls::plan(request, &fields, Phase::Planning)?.field(&fields)?)
    });
}

/// Runs a call on whole series, which it releases.
///
/// # Safety
/// `inputs` and `request` point to that many items, and `output` to an empty series.
pub unsafe fn run(inputs: *mut Series, count: usize, request: *const u8, request_len: usize, output: *mut Series) {
    // SAFETY: the slices are live, and nothing else uses `output`. Polars forgets the inputs, so each is moved out exactly once.
    let (mut inputs, request, output) = unsafe {
        let inputs: Vec<Series> = (0..count).map(|position| inputs.add(position).read()).collect();
        (inputs, slice::from_raw_parts(request, request_len), &mut *output)
    };
    // Taken before anything can fail, since releasing a series does not release its arrays.
    let arrays: Vec<_> = inputs.iter_mut().map(Series::take_arrays).collect();
    fill_or_report(output, || {
        let fields: Vec<_> = inputs.iter().map(Series::field).collect();
        let plan = calls::plan(request, &fields, Phase::Running)?;
        Ok(Series::new(plan.field(&fields)?, &plan.run(arrays)?))
    });
}

fn fill_or_report<T>(output: &mut T, work: impl FnOnce() -> Result<T>) {
    match guard(work) {
        Ok(value) => *output = value,
        Err(error) => LAST_ERROR.set(CString::new(error.to_string()).unwrap_or_default()),
    }
}

//! The method of a scalar function.

use std::ffi::c_void;

use super::factory::Context;
use crate::abi::c::*;
use crate::abi::status::answer;
use crate::contract::ScalarKernel;

pub(super) unsafe extern "C" fn call(
    context: *mut c_void,
    batch: *const UdfBatch,
    result: *mut ArrowArray,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header, so the context is the one that came with this method.
    unsafe {
        let Context { kernel, columns, output, .. } = &*context.cast::<Context<Box<dyn ScalarKernel>>>();
        answer(error, || Ok(columns.receive(batch, |batch| output.deliver(kernel.call(batch)?, batch.rows, result))?))
    }
}

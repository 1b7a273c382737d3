//! The methods of a scalar function.

use std::cell::Cell;
use std::ffi::c_void;

use super::factory::Context;
use crate::abi::c::*;
use crate::abi::status::as_status;
use crate::contract::{RowBuffer, ScalarKernel};
use crate::value::Value;

pub(super) unsafe extern "C" fn call(
    context: *mut c_void,
    batch: *const UdfBatch,
    result: *mut ArrowArray,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header, so the context is the one that came with this method.
    unsafe {
        let Context { kernel, columns, output, .. } = &*context.cast::<Context<Box<dyn ScalarKernel>>>();
        as_status(
            error,
            || Ok(columns.receive(batch, |batch| output.deliver(kernel.call(batch)?, batch.rows, result))?),
        )
    }
}

pub(super) unsafe extern "C" fn call_row(
    context: *mut c_void,
    arguments: *const UdfValue,
    count: usize,
    result: *mut UdfResult,
    error: *mut UdfError,
) -> UdfStatus {
    const MOST_KEPT_BYTES: usize = 1 << 20;
    // It is taken out while in use, since a function may call another.
    thread_local!(static BUFFER: Cell<Option<Box<RowBuffer>>> = const { Cell::new(None) });
    // SAFETY: the host follows the header, so the context is the one that came with this method.
    unsafe {
        let Context { kernel, rows, .. } = &*context.cast::<Context<Box<dyn ScalarKernel>>>();
        as_status(error, || {
            let mut buffer = BUFFER.take().unwrap_or_default();
            rows.receive(arguments, count, |row| {
                let mut value = Value::Null;
                kernel.call_row_into(row, &mut buffer, &mut value)?;
                rows.deliver(&value, result)
            })?;
            BUFFER.set(Some(buffer).filter(|buffer| buffer.builder.bytes.capacity() <= MOST_KEPT_BYTES));
            Ok(())
        })
    }
}

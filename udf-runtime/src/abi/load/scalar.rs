//! A library's scalar function.

use std::ffi::c_void;

use arrow_array::ArrayRef;

use super::factory::Context;
use crate::abi::c::*;
use crate::abi::pointers::required;
use crate::contract::{Batch, Row, RowBuffer, ScalarKernel, only_value};
use crate::error::{Error, Result};
use crate::value::Value;

pub(super) struct LoadedScalar {
    context: Context,
    call: unsafe extern "C" fn(*mut c_void, *const UdfBatch, *mut ArrowArray, *mut UdfError) -> UdfStatus,
}

impl LoadedScalar {
    pub(super) fn new(context: Context) -> Result<Self, Error> {
        Ok(Self { call: required(context.kernel().call, "UdfKernel.call")?, context })
    }
}

impl ScalarKernel for LoadedScalar {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let Self { context, call } = self;
        let mut result = ArrowArray::empty();
        // SAFETY: the method came with this context, and the library follows the header.
        unsafe {
            context.pass(batch, |batch, error| call(context.kernel().context, batch, &mut result, error))?;
            Ok(context.accept(result, &context.output)?)
        }
    }

    fn call_row<'a>(&'a self, row: Row<'a>, buffer: &'a mut RowBuffer) -> Result<Value<'a>> {
        let mut out = Value::Null;
        self.call_row_into(row, buffer, &mut out).map(|()| out)
    }

    fn call_row_into<'a>(&'a self, row: Row<'a>, buffer: &'a mut RowBuffer, out: &mut Value<'a>) -> Result<()> {
        let (rows, kernel) = (&self.context.rows, self.context.kernel());
        let Some(call_row) = kernel.call_row else {
            *out = only_value(&row.as_batch(|batch| self.call(batch))?)?;
            return Ok(());
        };
        let mut is_text = false;
        let keep = |value: &mut Value<'_>| match value {
            Value::Long(n) => *out = Value::Long(*n),
            Value::Double(x) => *out = Value::Double(*x),
            Value::CharArray(text) => {
                buffer.text.clear();
                buffer.text.push_str(text);
                is_text = true;
            }
            other => *out = std::mem::take(other).into_owned(),
        };
        rows.lend(row, |arguments, count| {
            // SAFETY: the method came with this context, and all that is lent outlives the call.
            rows.collect(keep, |result, error| unsafe { call_row(kernel.context, arguments, count, result, error) })
        })?;
        if is_text {
            *out = buffer.text.as_str().into();
        }
        Ok(())
    }
}

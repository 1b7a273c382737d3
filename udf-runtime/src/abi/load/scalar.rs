//! A library's scalar function.

use std::ffi::c_void;

use arrow_array::ArrayRef;

use super::factory::Context;
use crate::abi::c::*;
use crate::abi::pointers::required;
use crate::contract::{Batch, ScalarKernel};
use crate::error::{Error, Result};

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
}

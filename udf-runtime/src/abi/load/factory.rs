//! Passes a contract to a library, and wraps the kernel that comes back.

use std::ffi::c_void;

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use udf_schema::{Field, Schema, Type};

use super::aggregate::LoadedAggregate;
use super::scalar::LoadedScalar;
use super::table::LoadedTable;
use crate::abi::arrays::{lend_argument, take, take_checked};
use crate::abi::batch::Columns;
use crate::abi::c::*;
use crate::abi::pointers::{Arena, Growing, parsed, required};
use crate::abi::row::RowTypes;
use crate::abi::status::call_library;
use crate::contract::{Batch, Completed, Contract};
use crate::error::{Error, guard};
use crate::interrupt::is_requested;
use crate::registry::FunctionKind;
use crate::types::to_arrow;

/// An overload's `bind` or `plan`.
pub(super) struct Factory {
    run: unsafe extern "C" fn(*const c_void, *const UdfContract, *mut UdfKernel, *mut UdfError) -> UdfStatus,
    data: *const c_void,
}

// SAFETY: the header lets any threads call a factory at once.
unsafe impl Send for Factory {}
// SAFETY: as for `Send`.
unsafe impl Sync for Factory {}

impl Factory {
    /// # Safety
    /// Both are of one overload, in a library that follows the header and stays loaded.
    pub(super) unsafe fn new(run: UdfFactory, data: *const c_void) -> Option<Self> {
        Some(Self { run: run?, data })
    }

    fn run(&self, contract: &Contract) -> Result<Owned, Error> {
        let mut arena = Arena::default();
        let argument = |(position, ty)| match lend_argument(&mut arena, ty, contract.constant(position)) {
            // A bad value for a row parameter is that row's error, which `try_` may catch.
            Err(_) if position < contract.row_arguments().len() => lend_argument(&mut arena, ty, None),
            outcome => outcome,
        };
        let arguments = contract.arguments().iter().enumerate().map(argument).collect::<Result<Vec<_>, _>>()?;
        let lent = UdfContract {
            flags: UDF_TEXT_VIEWS,
            arguments: arguments.as_ptr(),
            argument_count: arguments.len(),
            is_interrupted: Some(is_interrupted),
            ..UdfContract::blank()
        };
        let mut kernel = UdfKernel::blank();
        // SAFETY: the promise made to `new`, and all that is lent outlives the call.
        call_library(|error| unsafe { (self.run)(self.data, &lent, &mut kernel, error) })?;
        let mut owned = Owned { kernel, output: None, partial: None };
        // SAFETY: they are C strings. They may be the contract's own, so they are read while that lives.
        unsafe {
            owned.output = parsed(owned.kernel.output, "UdfKernel.output")?;
            owned.partial = parsed(owned.kernel.partial, "UdfKernel.partial")?;
        }
        Ok(owned)
    }

    /// What `plan` knows. One that fails knows nothing; `bind` gives the reason later.
    pub(super) fn schemas(&self, contract: &Contract) -> (Option<Field>, Option<Schema>) {
        let Ok(mut planned) = self.run(contract) else { return (None, None) };
        (planned.output.as_ref().map(Schema::to_field), planned.partial.take())
    }

    pub(super) fn complete(&self, contract: &Contract, kind: FunctionKind) -> Result<Completed, Error> {
        let mut owned = self.run(contract)?;
        let (output, partial) = (required(owned.output.take(), "UdfKernel.output")?, owned.partial.take());
        let ty = output.to_field().ty;
        let has_text_views =
            owned.kernel.flags & UDF_TEXT_VIEWS != 0 && kind == FunctionKind::Scalar && ty == Type::CharArray;
        let data_type = if has_text_views { DataType::Utf8View } else { to_arrow(&ty)? };
        let context =
            Context { owned, columns: Columns::of(contract)?, rows: RowTypes::new(contract, &ty)?, output: data_type };
        Ok(match kind {
            FunctionKind::Scalar if has_text_views => {
                contract.scalar(output, LoadedScalar::new(context)?).with_text_views()
            }
            FunctionKind::Scalar => contract.scalar(output, LoadedScalar::new(context)?),
            FunctionKind::Table => contract.table(output, LoadedTable::new(context)?),
            FunctionKind::Aggregate => {
                let partial = required(partial, "UdfKernel.partial")?;
                let kernel = LoadedAggregate::new(context, to_arrow(&partial.to_field().ty)?)?;
                contract.aggregate(partial, output, kernel)
            }
        })
    }
}

extern "C" fn is_interrupted() -> bool {
    guard(|| Ok(is_requested())).unwrap_or(false)
}

/// What a factory filled in. Dropping it destroys the library's context.
struct Owned {
    kernel: UdfKernel,
    output: Option<Schema>,
    partial: Option<Schema>,
}

// SAFETY: the header lets any threads use a context at once, and any thread destroy it.
unsafe impl Send for Owned {}
// SAFETY: as for `Send`.
unsafe impl Sync for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Some(destroy) = self.kernel.destroy {
            // SAFETY: this is the last use, since states and streams keep their context alive.
            unsafe { destroy(self.kernel.context) };
        }
    }
}

/// A library's context, and the types that pass to and from it.
pub(super) struct Context {
    owned: Owned,
    columns: Columns,
    pub(super) rows: RowTypes,
    pub(super) output: DataType,
}

impl Context {
    pub(super) fn kernel(&self) -> &UdfKernel {
        &self.owned.kernel
    }

    pub(super) fn is_self_checking(&self) -> bool {
        self.kernel().flags & UDF_SELF_CHECKING != 0
    }

    /// Calls a method that takes a batch.
    #[inline]
    pub(super) fn pass(
        &self,
        batch: &Batch<'_>,
        method: impl FnOnce(&UdfBatch, *mut UdfError) -> UdfStatus,
    ) -> Result<(), Error> {
        self.columns.lend(batch, self.kernel().flags, |lent| call_library(|error| method(lent, error)))
    }

    /// # Safety
    /// A method of this context made the array, and promised this type.
    #[inline]
    pub(super) unsafe fn accept(&self, mut array: ArrowArray, data_type: &DataType) -> Result<ArrayRef, Error> {
        // SAFETY: the array is of this type, and its contents are checked unless the library checks them itself.
        unsafe {
            if self.is_self_checking() { take(&mut array, data_type) } else { take_checked(&mut array, data_type) }
        }
    }
}

//! One row and its result, as a host lends them and a library receives them.

use udf_schema::Type;

use super::c::*;
use super::pointers::{Arena, Growing, elements, read, required, violation};
use super::status::call_library;
use super::values::ValueType;
use crate::contract::{Contract, Row};
use crate::error::{Error, Result, guard};
use crate::value::Value;

/// Rows of up to this many arguments stay on the stack.
const FEW: usize = 3;

/// The types of a call's row arguments and of its result.
pub(super) struct RowTypes {
    types: Vec<Type>,
    arguments: Vec<ValueType>,
    output: ValueType,
}

impl RowTypes {
    pub(super) fn new(contract: &Contract, output: &Type) -> Result<Self, Error> {
        let types = contract.row_arguments().to_vec();
        let arguments = types.iter().map(ValueType::new).collect::<Result<_, _>>()?;
        Ok(Self { types, arguments, output: ValueType::new(output)? })
    }

    /// In a host: runs `call` on the row as C structs.
    #[inline(always)]
    pub(super) fn lend(
        &self,
        row: Row<'_>,
        call: impl FnOnce(*const UdfValue, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut few, mut many, mut arena) = ([(); FEW].map(|()| UdfValue::blank()), Vec::new(), Arena::default());
        let lent = room(&mut few, &mut many, row.values.len(), UdfValue::blank);
        for ((value, ty), slot) in row.values.iter().zip(&self.arguments).zip(&mut *lent) {
            ty.lend(value, slot, &mut arena)?;
        }
        // There is no batch for a row's number to mean anything in.
        call(lent.as_ptr(), lent.len()).map_err(|error| super::batch::within(error, 0))
    }

    /// In a host: runs `call`, and shows `keep` the result that it gives.
    #[inline(always)]
    pub(super) fn collect<F: FnMut(&mut Value<'_>)>(
        &self,
        keep: F,
        call: impl FnOnce(*mut UdfResult, *mut UdfError) -> UdfStatus,
    ) -> Result<(), Error> {
        struct Receiver<'t, F>(&'t ValueType, F, Option<Result<(), Error>>);

        unsafe extern "C" fn give<F: FnMut(&mut Value<'_>)>(result: *mut UdfResult, lent: *const UdfValue) {
            // SAFETY: the library passes back the struct that is made below, with a value that lives until this returns.
            unsafe {
                let Receiver(ty, keep, outcome) = &mut *(*result).data.cast::<Receiver<'_, F>>();
                *outcome = Some(guard(|| {
                    let mut value = Value::Null;
                    ty.read(&read(lent)?, &mut value)?;
                    keep(&mut value);
                    Ok(())
                }));
            }
        }

        let mut receiver = Receiver(&self.output, keep, None);
        let mut result = UdfResult { give: Some(give::<F>), data: (&raw mut receiver).cast(), ..UdfResult::blank() };
        call_library(|error| call(&raw mut result, error))?;
        receiver.2.unwrap_or_else(|| Err(violation("a row entry succeeded with no call of UdfResult.give")))
    }

    /// In a library: runs `work` on a host's row.
    ///
    /// # Safety
    /// There are `count` arguments, which follow the header.
    #[inline(always)]
    pub(super) unsafe fn receive(
        &self,
        arguments: *const UdfValue,
        count: usize,
        work: impl FnOnce(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        if count != self.types.len() {
            return Err(violation(format_args!("the row has {count} values for {} arguments", self.types.len())).into());
        }
        let (mut few, mut many) = ([const { Value::Null }; FEW], Vec::new());
        let values = room(&mut few, &mut many, count, Value::default);
        // SAFETY: the host lends the arguments until its call returns, and the values are gone by then.
        unsafe {
            for ((lent, ty), slot) in elements(arguments, count).zip(&self.arguments).zip(&mut *values) {
                ty.read(&lent?, slot)?;
            }
        }
        work(Row { values, types: &self.types })
    }

    /// In a library: hands the host a result.
    ///
    /// # Safety
    /// `result` is null or the host's.
    #[inline(always)]
    pub(super) unsafe fn deliver(&self, value: &Value<'_>, result: *mut UdfResult) -> Result<()> {
        let (mut lent, mut arena) = (UdfValue::blank(), Arena::default());
        self.output.lend(value, &mut lent, &mut arena)?;
        // SAFETY: the struct is the host's, and the value and the arena outlive the call.
        unsafe { required(read(result)?.give, "UdfResult.give")?(result, &lent) };
        Ok(())
    }
}

#[inline(always)]
fn room<'r, T>(few: &'r mut [T; FEW], many: &'r mut Vec<T>, count: usize, blank: fn() -> T) -> &'r mut [T] {
    if count <= FEW {
        return &mut few[..count];
    }
    many.resize_with(count, blank);
    many
}

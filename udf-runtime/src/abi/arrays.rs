//! Arrays and single values, over the Arrow C Data Interface. No buffer is copied.

use std::ptr::null;
use std::sync::Arc;

use arrow_array::ffi::from_ffi_and_data_type;
use arrow_array::{ArrayRef, make_array};
use arrow_schema::DataType;
use udf_schema::Type;

use super::c::{ArrowArray, UdfArgument};
use super::flat;
use super::pointers::{Arena, Growing, parsed, required, violation};
use crate::error::Error;
use crate::types::to_arrow;
use crate::value::Value;

#[inline]
pub(super) fn give(array: &ArrayRef) -> ArrowArray {
    flat::give(array).unwrap_or_else(|| ArrowArray::new(&array.to_data()))
}

/// Moves an array out of the other side's memory.
///
/// # Safety
/// The pointer is null, or the array is released or is a valid one of this type.
#[inline]
pub(super) unsafe fn take(array: *mut ArrowArray, data_type: &DataType) -> Result<ArrayRef, Error> {
    // SAFETY: unless it is null or released, which `moved` refuses, the array is valid for this type.
    unsafe {
        let array = Arc::new(moved(array)?);
        if let Some(flat) = flat::take(&array, data_type) {
            return Ok(flat);
        }
        let array = Arc::into_inner(array).expect("`flat` keeps no buffer when it gives up");
        Ok(make_array(from_ffi_and_data_type(array, data_type.clone()).map_err(violation)?))
    }
}

/// As [`take`], for a maker whose offsets, text or null count may be wrong.
///
/// # Safety
/// The array is released, or its buffers are as long as its type, length and last offset imply.
pub(super) unsafe fn take_checked(array: *mut ArrowArray, data_type: &DataType) -> Result<ArrayRef, Error> {
    let invalid = |why: &dyn std::fmt::Display| violation(format_args!("an array is not a valid {data_type}: {why}"));
    // SAFETY: the buffers are long enough, and nothing reads the values until they have been checked.
    let data = unsafe {
        let array = moved(array)?;
        check_parts(&array, data_type).map_err(|why| invalid(&why))?;
        from_ffi_and_data_type(array, data_type.clone()).map_err(|error| invalid(&error))?
    };
    data.validate_full().map_err(|error| invalid(&error))?;
    Ok(make_array(data))
}

/// Arrow's import trusts these counts. The type is plain, or text views.
fn check_parts(array: &ArrowArray, data_type: &DataType) -> Result<(), String> {
    let layout = arrow_data::layout(data_type);
    let buffers = layout.buffers.len() + usize::from(layout.can_contain_null_mask) + usize::from(layout.variadic);
    let children: Vec<&DataType> = match data_type {
        DataType::List(item) | DataType::FixedSizeList(item, _) | DataType::Map(item, _) => vec![item.data_type()],
        DataType::Struct(fields) => fields.iter().map(|field| field.data_type()).collect(),
        _ => Vec::new(),
    };
    if array.num_buffers() < buffers || (array.num_buffers() > buffers && !layout.variadic) {
        return Err(format!("it has {} buffers, not {buffers}", array.num_buffers()));
    }
    if array.num_children() != children.len() {
        return Err(format!("it has {} children, not {}", array.num_children(), children.len()));
    }
    if array.len().max(array.offset()) > isize::MAX as usize {
        return Err("its length or offset is negative".to_owned());
    }
    children.into_iter().enumerate().try_for_each(|(position, ty)| check_parts(array.child(position), ty))
}

#[inline]
unsafe fn moved(array: *mut ArrowArray) -> Result<ArrowArray, Error> {
    // SAFETY: as for `take`.
    unsafe {
        if array.as_ref().is_none_or(ArrowArray::is_released) {
            return Err(violation("an array is missing, or has no `release`"));
        }
        Ok(ArrowArray::from_raw(array))
    }
}

/// The struct for a type and perhaps a value, which lasts as long as the arena.
pub(super) fn lend_argument(arena: &mut Arena, ty: &Type, value: Option<&Value<'_>>) -> Result<UdfArgument, Error> {
    let array = value.map(|value| Value::to_array(std::slice::from_ref(value), ty)).transpose()?;
    let value = array.map_or(null(), |array| arena.list(vec![give(&array)]));
    Ok(UdfArgument { type_name: arena.grammar(Some(ty))?, value, ..UdfArgument::blank() })
}

/// Copies a type and its value, which are only lent.
///
/// # Safety
/// The argument follows the header.
pub(super) unsafe fn read_argument(argument: &UdfArgument) -> Result<(Type, Option<Value<'static>>), Error> {
    unsafe extern "C" fn leave_to_owner(_: *mut ArrowArray) {}

    const NAME: &str = "UdfArgument.type_name";
    // SAFETY: the header makes `type_name` null or a C string.
    let ty: Type = required(unsafe { parsed(argument.type_name, NAME) }?, NAME)?;
    if argument.value.is_null() {
        return Ok((ty, None));
    }
    let data_type = to_arrow(&ty)?;
    // SAFETY: the copy of the struct releases nothing, and it is gone when this returns.
    let array = unsafe {
        let mut copy = argument.value.read();
        copy.set_release(Some(leave_to_owner));
        take_checked(&raw mut copy, &data_type)?
    };
    let [value] = Value::from_array(&array)?.try_into().map_err(|_| violation("UdfArgument.value is not one value"))?;
    // Arrow does not tell a biginteger from a bigdecimal(38,0).
    let value = value.cast(&ty)?;
    Ok((ty, Some(value)))
}

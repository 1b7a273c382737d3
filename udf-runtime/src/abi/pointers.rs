//! Reads what the other side of the ABI points to, whichever of the two was built with the newer header.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::str::FromStr;

use udf_schema::ParseError;

use super::c::*;
use crate::error::Error;

/// A struct that may gain fields.
///
/// # Safety
/// It is `repr(C)`, starts with its size as a `usize`, has nothing to drop, and is valid when all zero.
pub(super) unsafe trait Growing: Sized {
    const NAME: &str;

    /// Its size, and otherwise zero.
    fn blank() -> Self {
        let mut blank = MaybeUninit::<Self>::zeroed();
        // SAFETY: the trait's promise.
        unsafe {
            blank.as_mut_ptr().cast::<usize>().write(size_of::<Self>());
            blank.assume_init()
        }
    }
}

macro_rules! growing {
    ($($name:ident)*) => {$(
        // SAFETY: after its size, each has only numbers, raw pointers and optional function pointers.
        unsafe impl Growing for $name {
            const NAME: &str = stringify!($name);
        }
    )*};
}

growing!(UdfError UdfArgument UdfContract UdfColumn UdfBatch UdfGroups UdfAggregate UdfTable UdfKernel);
growing!(UdfParameter UdfOverload UdfFunction UdfLibrary UdfValue UdfResult);

/// Says that the other side broke a rule of the header.
#[cold]
pub(super) fn violation(what: impl std::fmt::Display) -> Error {
    Error::execution(format!("the C ABI was not followed: {what}"))
}

/// A pointer that the header does not call optional.
#[inline]
pub(super) fn required<T>(pointer: Option<T>, name: &str) -> Result<T, Error> {
    pointer.ok_or_else(|| violation(format_args!("{name} is NULL")))
}

/// # Safety
/// The pointer is null, or points to as many bytes as its size says.
#[inline]
pub(super) unsafe fn stated_size<T: Growing>(pointer: *const T) -> Result<usize, Error> {
    // SAFETY: a struct that can grow starts with its size, and `as_ref` tests for null.
    let size = *required(unsafe { pointer.cast::<usize>().as_ref() }, T::NAME)?;
    if size <= size_of::<usize>() || !size.is_multiple_of(align_of::<T>()) {
        return Err(violation(format_args!("{0}.size is {size}; set it to sizeof({0})", T::NAME)));
    }
    Ok(size)
}

/// A copy, with zero in the fields that its maker did not know.
///
/// # Safety
/// As for [`stated_size`].
#[inline]
pub(super) unsafe fn read<T: Growing>(pointer: *const T) -> Result<T, Error> {
    // SAFETY: no more is read than both sides have, in whole fields.
    unsafe {
        let size = stated_size(pointer)?;
        if size >= size_of::<T>() {
            return Ok(pointer.read());
        }
        let mut copy = T::blank();
        (&raw mut copy).cast::<u8>().copy_from_nonoverlapping(pointer.cast(), size);
        Ok(copy)
    }
}

/// Fills in the fields that the maker of `target` knows.
///
/// # Safety
/// `size` is the target's [`stated_size`], and it may be written.
pub(super) unsafe fn write<T: Growing>(target: *mut T, size: usize, value: T) {
    // SAFETY: no more is written than both sides have.
    unsafe {
        target.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size.min(size_of::<T>()));
        target.cast::<usize>().write(size);
    }
}

/// The elements of an array, whose stride is the size of the first.
///
/// # Safety
/// There are `count` of them, which outlive the iterator.
#[inline]
pub(super) unsafe fn elements<T: Growing>(first: *const T, count: usize) -> impl Iterator<Item = Result<T, Error>> {
    // SAFETY: the position is below `count`, and all elements have the size that the first states.
    (0..count).map(move |position| unsafe { read(first.byte_add(position * stated_size(first)?)) })
}

/// # Safety
/// The pointer is null or a C string that lives for `'a`.
pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>, Error> {
    // SAFETY: it is not null, so it is a C string that lives for `'a`.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| violation(format_args!("{name} is not UTF-8")))
}

/// A type, a schema or a signature.
///
/// # Safety
/// As for [`text`].
pub(super) unsafe fn parsed<T: FromStr<Err = ParseError>>(
    pointer: *const c_char,
    name: &str,
) -> Result<Option<T>, Error> {
    // SAFETY: the pointer is null or a C string, which is only used during this call.
    let text = unsafe { text(pointer, name) }?;
    text.map(str::parse).transpose().map_err(|error| violation(format_args!("{name}: {error}")))
}

/// `flag` if it is set, and otherwise no bits.
pub(super) fn flag(flag: u64, is_set: bool) -> u64 {
    if is_set { flag } else { 0 }
}

/// Owns memory that C structs point into. Moving it moves none of that memory.
#[derive(Default)]
pub(super) struct Arena(Vec<Box<dyn std::any::Any>>);

impl Arena {
    pub(super) fn list<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = items.as_ptr();
        self.0.push(Box::new(items));
        first
    }

    /// Prose, in which a NUL is spelled out.
    pub(super) fn text(&mut self, text: &str) -> *const c_char {
        self.list(c_string(text).into_bytes_with_nul()).cast()
    }

    /// A type, a schema or a signature, or null for none.
    pub(super) fn grammar(&mut self, printed: Option<impl ToString>) -> Result<*const c_char, Error> {
        match printed.map(|printed| printed.to_string()) {
            Some(text) if text.contains('\0') => {
                Err(Error::planning(format!("a name with a NUL cannot pass to or from a library: {text}")))
            }
            text => Ok(text.map_or(std::ptr::null(), |text| self.text(&text))),
        }
    }
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

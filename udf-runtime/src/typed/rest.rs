//! A borrowed view of the variadic tail.

use std::fmt;
use std::ops::Deref;

use super::bag::{Bag, BagIter, Source};
use super::{Arg, Borrows, Unfit};
use crate::column::Column;
use crate::types::Shape;
use crate::value::Value;

/// The variadic tail of a call: zero or more arguments of type `T`, read like a [`Bag`].
///
/// A null among them makes the result null, unless `T` is an `Option`.
pub struct Rest<'a, T>(Bag<'a, T>);

impl<T> Clone for Rest<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rest<'_, T> {}

impl<T: Arg + fmt::Debug> fmt::Debug for Rest<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'a, T> Deref for Rest<'a, T> {
    type Target = Bag<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Bag<'a, T> {
        &self.0
    }
}

impl<'a, T: Copy> From<&'a [T]> for Rest<'a, T> {
    fn from(arguments: &'a [T]) -> Self {
        Self(arguments.into())
    }
}

impl<'a, T: Copy, const N: usize> From<&'a [T; N]> for Rest<'a, T> {
    fn from(arguments: &'a [T; N]) -> Self {
        Self(arguments.into())
    }
}

impl<'a, T: Arg> IntoIterator for Rest<'a, T> {
    type Item = T;
    type IntoIter = BagIter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> BagIter<'a, T> {
        self.0.iter()
    }
}

// SAFETY: the view and its elements borrow for `'a`.
unsafe impl<'a, T: Borrows<'a>> Borrows<'a> for Rest<'a, T> {}

impl<T: Arg> Arg for Rest<'_, T> {
    const SHAPE: Shape = Shape::Rest(&T::SHAPE);
    type Gate = T::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the caller keeps the column alive, and a tail has a child for each argument.
        unsafe {
            let columns = &*std::ptr::from_ref(column.children.as_slice());
            Self(Bag::new(Source::Across(columns, row), 0..columns.len()))
        }
    }

    unsafe fn from_value(_: &Value<'_>) -> Result<Self, Unfit> {
        Err(Unfit::Type)
    }

    #[inline]
    unsafe fn from_values(values: &[Value<'_>]) -> Result<Self, Unfit> {
        // SAFETY: the values outlive the view.
        unsafe { Bag::of_values(values) }.map(Self)
    }
}

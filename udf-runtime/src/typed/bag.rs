//! A borrowed view of a bag.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::arg::unbounded;
use super::{Arg, Borrows, Unfit};
use crate::column::Column;
use crate::types::Shape;
use crate::value::Value;

/// A bag, or any list, read in place.
///
/// A bag with a null element counts as null, unless `T` is an `Option` or `Any`. `Bag<Any>` takes every bag.
///
/// ```
/// use udf_runtime::prelude::*;
///
/// #[udf]
/// fn total(prices: Bag<Option<f64>>) -> f64 {
///     prices.iter().flatten().sum()
/// }
///
/// assert_eq!(total(Bag::from(&[Some(1.5), None, Some(2.0)])), 3.5);
/// ```
pub struct Bag<'a, T> {
    source: Source<'a, T>,
    start: usize,
    end: usize,
    element: Invariant<T>,
}

/// A subtype of `T` may have a `FromArg` of its own, which would read the column as another type.
pub(super) type Invariant<T> = PhantomData<fn(T) -> T>;

/// Whoever makes one has checked that each position from `start` to `end` can be read as a `T`.
pub(super) enum Source<'a, T> {
    /// Rows of one column.
    Rows(&'a Column),
    /// One row across columns.
    Across(&'a [Column], usize),
    Values(&'a [Value<'a>]),
    /// `T` is `Copy`.
    Slice(&'a [T]),
}

impl<'a, T> Bag<'a, T> {
    /// # Safety
    /// See [`Source`].
    #[inline(always)]
    pub(super) unsafe fn new(source: Source<'a, T>, positions: Range<usize>) -> Self {
        Self { source, start: positions.start, end: positions.end, element: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<'a, T: Arg> Bag<'a, T> {
    /// # Safety
    /// The values live for `'a`, and for all that `T` borrows.
    pub(super) unsafe fn of_values(values: &[Value<'_>]) -> Result<Self, Unfit> {
        // SAFETY: the values live for `'a`, and each is checked here to be readable as a `T`.
        unsafe {
            values.iter().try_for_each(|value| T::from_value(value).map(drop))?;
            let values = std::slice::from_raw_parts(values.as_ptr().cast(), values.len());
            Ok(Self::new(Source::Values(values), 0..values.len()))
        }
    }

    /// The element at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<T> {
        // SAFETY: the position lies between the start and the end.
        (index < self.len()).then(|| unsafe { self.at(self.start + index) })
    }

    /// The elements, in order.
    #[inline(always)]
    pub fn iter(&self) -> BagIter<'a, T> {
        BagIter(*self)
    }

    #[inline(always)]
    unsafe fn at(&self, position: usize) -> T {
        // SAFETY: the caller keeps the position in range, where the source is known to be readable.
        unsafe {
            match self.source {
                Source::Rows(column) => T::read(column, position),
                Source::Across(columns, row) => {
                    let column = columns.get_unchecked(position);
                    T::read(column, row & column.row_mask)
                }
                Source::Values(values) => T::from_value(&values[position]).unwrap_or_else(|_| unreachable!()),
                Source::Slice(elements) => std::ptr::read(&elements[position]),
            }
        }
    }
}

impl<T> Clone for Source<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Source<'_, T> {}

impl<T> Clone for Bag<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Bag<'_, T> {}

impl<T: Arg + fmt::Debug> fmt::Debug for Bag<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a, T: Copy> From<&'a [T]> for Bag<'a, T> {
    fn from(elements: &'a [T]) -> Self {
        // SAFETY: `T` is `Copy`.
        unsafe { Self::new(Source::Slice(elements), 0..elements.len()) }
    }
}

impl<'a, T: Copy, const N: usize> From<&'a [T; N]> for Bag<'a, T> {
    fn from(elements: &'a [T; N]) -> Self {
        elements.as_slice().into()
    }
}

impl<'a, T: Arg> IntoIterator for Bag<'a, T> {
    type Item = T;
    type IntoIter = BagIter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> BagIter<'a, T> {
        BagIter(self)
    }
}

// SAFETY: the view and its elements borrow for `'a`.
unsafe impl<'a, T: Borrows<'a>> Borrows<'a> for Bag<'a, T> {}

impl<T: Arg> Arg for Bag<'_, T> {
    const SHAPE: Shape = Shape::Bag(&T::SHAPE);
    type Gate = T::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the caller keeps the column alive. A bag with an element that `T` cannot hold counts as null.
        unsafe { Self::new(Source::Rows(&*std::ptr::from_ref(column.child(0))), column.items(row)) }
    }

    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: the value, and so its elements, outlives the bag.
        unsafe {
            match unbounded(value) {
                Value::Bag(elements) => Self::of_values(elements),
                other => Err(Unfit::of(other)),
            }
        }
    }
}

/// The elements of a [`Bag`].
pub struct BagIter<'a, T>(Bag<'a, T>);

impl<T> Clone for BagIter<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<T: Arg> Iterator for BagIter<'_, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        let element = self.0.get(0)?;
        self.0.start += 1;
        Some(element)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, T) -> B>(self, start: B, mut step: F) -> B {
        let positions = self.0.start..self.0.end;
        // The usual source gets a loop of its own, so that it vectorises even where the function is not inlined.
        match self.0.source {
            // SAFETY: the positions are in range.
            Source::Rows(column) => positions.fold(start, |so_far, row| step(so_far, unsafe { T::read(column, row) })),
            // SAFETY: the positions are in range.
            _ => positions.fold(start, |so_far, position| step(so_far, unsafe { self.0.at(position) })),
        }
    }
}

impl<T: Arg> DoubleEndedIterator for BagIter<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let element = self.0.get(self.0.len().checked_sub(1)?);
        self.0.end -= 1;
        element
    }
}

impl<T: Arg> ExactSizeIterator for BagIter<'_, T> {}

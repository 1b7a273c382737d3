//! A borrowed view of a map.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use super::arg::unbounded;
use super::bag::Invariant;
use super::{Arg, Borrows, Unfit};
use crate::column::Column;
use crate::types::Shape;
use crate::value::Value;

/// A map from text to `T`, read in place.
///
/// A map with a null value counts as null, unless `T` is an `Option` or `Any`. `Map<Any>` takes every map.
pub struct Map<'a, T>(Entries<'a, T>, Invariant<T>);

/// Whoever makes one has checked that each value can be read as a `T`.
enum Entries<'a, T> {
    Rows {
        map: &'a Column,
        start: usize,
        len: usize,
    },
    Values(&'a [(Cow<'a, str>, Value<'a>)]),
    /// `T` is `Copy`.
    Slice(&'a [(&'a str, T)]),
}

impl<'a, T: Arg> Map<'a, T> {
    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        match self.0 {
            Entries::Rows { len, .. } => len,
            Entries::Values(entries) => entries.len(),
            Entries::Slice(entries) => entries.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value of the last entry with this key, found by a linear search.
    #[inline]
    pub fn get(&self, key: &str) -> Option<T> {
        // SAFETY: the positions are below the length.
        (0..self.len())
            .rev()
            .find(|position| unsafe { self.key(*position) } == key)
            .map(|position| unsafe { self.value(position) })
    }

    /// The entries, in their stored order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'a str, T)> + use<'a, T> {
        let map = *self;
        // SAFETY: the positions are below the length.
        (0..self.len()).map(move |position| unsafe { (map.key(position), map.value(position)) })
    }

    #[inline]
    unsafe fn key(&self, position: usize) -> &'a str {
        match self.0 {
            // SAFETY: the caller keeps the position in range, and a map's first child is its keys.
            Entries::Rows { map, start, .. } => unsafe { map.child(0).text(start + position) },
            Entries::Values(entries) => &entries[position].0,
            Entries::Slice(entries) => entries[position].0,
        }
    }

    #[inline]
    unsafe fn value(&self, position: usize) -> T {
        // SAFETY: the caller keeps the position in range, where the values are known to be readable.
        unsafe {
            match self.0 {
                Entries::Rows { map, start, .. } => T::read(map.child(1), start + position),
                Entries::Values(entries) => T::from_value(&entries[position].1).unwrap_or_else(|_| unreachable!()),
                Entries::Slice(entries) => std::ptr::read(&entries[position].1),
            }
        }
    }
}

impl<T> Clone for Entries<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Entries<'_, T> {}

impl<T> Clone for Map<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Map<'_, T> {}

impl<T: Arg + fmt::Debug> fmt::Debug for Map<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<'a, T: Copy> From<&'a [(&'a str, T)]> for Map<'a, T> {
    fn from(entries: &'a [(&'a str, T)]) -> Self {
        Self(Entries::Slice(entries), PhantomData)
    }
}

impl<'a, T: Copy, const N: usize> From<&'a [(&'a str, T); N]> for Map<'a, T> {
    fn from(entries: &'a [(&'a str, T); N]) -> Self {
        Self(Entries::Slice(entries), PhantomData)
    }
}

// SAFETY: the view and its values borrow for `'a`.
unsafe impl<'a, T: Borrows<'a>> Borrows<'a> for Map<'a, T> {}

impl<T: Arg> Arg for Map<'_, T> {
    const SHAPE: Shape = Shape::Map(&T::SHAPE);
    type Gate = T::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the caller keeps the column alive. A map with a value that `T` cannot hold counts as null.
        let (map, items) = unsafe { (&*std::ptr::from_ref(column), column.items(row)) };
        Self(Entries::Rows { map, start: items.start, len: items.len() }, PhantomData)
    }

    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: the value outlives the view, and each entry is checked here to be readable as a `T`.
        unsafe {
            let Value::Map(entries) = unbounded(value) else { return Err(Unfit::of(value)) };
            entries.iter().try_for_each(|(_, value)| T::from_value(value).map(drop))?;
            Ok(Self(Entries::Values(entries), PhantomData))
        }
    }
}

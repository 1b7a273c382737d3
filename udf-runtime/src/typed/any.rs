//! Borrowed views of a value of any type, and of a tuple of any fields.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use super::arg::unbounded;
use super::bag::Source;
use super::{Arg, Bag, Borrows, Unfit};
use crate::column::Column;
use crate::types::{Kind, Shape};
use crate::value::Value;

/// An argument of any type, read only when asked. It compares and hashes as its [`Value`] does.
#[derive(Clone, Copy)]
pub struct Any<'a>(Place<'a>);

#[derive(Clone, Copy)]
enum Place<'a> {
    Row(&'a Column, usize),
    Value(&'a Value<'a>),
}

impl<'a> Any<'a> {
    /// The value. Only a container allocates.
    #[inline]
    pub fn value(self) -> Value<'a> {
        match self.0 {
            Place::Row(column, row) => column.value(row),
            Place::Value(value) => value.borrowed(),
        }
    }

    /// Whether this is null, which it can be inside a container.
    #[inline]
    pub fn is_null(self) -> bool {
        match self.0 {
            // SAFETY: the row is in the column.
            Place::Row(column, row) => unsafe { column.is_null(row) },
            Place::Value(value) => value.is_null(),
        }
    }
}

impl<'a> From<&'a Value<'a>> for Any<'a> {
    fn from(value: &'a Value<'a>) -> Self {
        Self(Place::Value(value))
    }
}

impl Ord for Any<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value().cmp(&other.value())
    }
}

impl PartialOrd for Any<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Any<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Any<'_> {}

impl Hash for Any<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value().hash(state);
    }
}

impl fmt::Display for Any<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

impl fmt::Debug for Any<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

// SAFETY: it borrows for `'a`.
unsafe impl<'a> Borrows<'a> for Any<'a> {}

impl Arg for Any<'_> {
    const SHAPE: Shape = Shape::ANY;
    type Gate = ();

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the caller keeps the column alive.
        Self(Place::Row(unsafe { &*std::ptr::from_ref(column) }, row))
    }

    #[inline(always)]
    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: the caller keeps the value alive.
        Ok(Self(Place::Value(unsafe { unbounded(value) })))
    }
}

/// A tuple of any fields, which are read like a [`Bag`]: the open type `()`.
#[derive(Clone, Copy, Debug)]
pub struct Tuple<'a>(Bag<'a, Any<'a>>);

impl<'a> Deref for Tuple<'a> {
    type Target = Bag<'a, Any<'a>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a> From<&'a [Value<'a>]> for Tuple<'a> {
    fn from(fields: &'a [Value<'a>]) -> Self {
        // SAFETY: every value can be read as `Any`.
        Self(unsafe { Bag::new(Source::Values(fields), 0..fields.len()) })
    }
}

// SAFETY: it borrows for `'a`.
unsafe impl<'a> Borrows<'a> for Tuple<'a> {}

impl Arg for Tuple<'_> {
    const SHAPE: Shape = Shape::Plain(Kind::Tuple);
    type Gate = ();

    #[inline]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the caller keeps the column alive, and every field can be read as `Any`.
        unsafe {
            let fields = &*std::ptr::from_ref(column.children.as_slice());
            Self(Bag::new(Source::Across(fields, row), 0..fields.len()))
        }
    }

    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: the caller keeps the value alive.
        match unsafe { unbounded(value) } {
            Value::Tuple(fields) => Ok(fields.as_slice().into()),
            other => Err(Unfit::of(other)),
        }
    }
}

//! A value that has a class of storage, and no type.

use std::fmt;

use udf_schema::Type;

use super::Value;

/// One argument of one row, in an engine whose values have no static type.
///
/// It gains no variants, since a host that passed over a new one would give a wrong answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell<Bytes> {
    /// A null.
    Null,
    /// It counts as a `long`.
    Integer(i64),
    /// The bits of a `double`, so that cells are equal only when they are the same.
    Real(u64),
    /// It counts as a `chararray`, though the engine need not have checked that it is UTF-8.
    Text(Bytes),
    /// It counts as a `bytearray`.
    Blob(Bytes),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Null,
    Integer,
    Real,
    Text,
    Blob,
}

impl Class {
    #[inline(always)]
    pub(crate) fn of(cell: &Cell<&[u8]>) -> Self {
        match cell {
            Cell::Null => Class::Null,
            Cell::Integer(_) => Class::Integer,
            Cell::Real(_) => Class::Real,
            Cell::Text(_) => Class::Text,
            Cell::Blob(_) => Class::Blob,
        }
    }

    pub(crate) fn ty(self) -> Type {
        match self {
            Class::Null => Type::Null,
            Class::Integer => Type::Long,
            Class::Real => Type::Double,
            Class::Text => Type::CharArray,
            Class::Blob => Type::ByteArray,
        }
    }
}

impl<'a> Cell<&'a [u8]> {
    /// A copy that outlives the row.
    pub fn keep(self) -> Cell<Box<[u8]>> {
        match self {
            Cell::Null => Cell::Null,
            Cell::Integer(whole) => Cell::Integer(whole),
            Cell::Real(bits) => Cell::Real(bits),
            Cell::Text(bytes) => Cell::Text(bytes.into()),
            Cell::Blob(bytes) => Cell::Blob(bytes.into()),
        }
    }

    /// The value in its own class. Text that is not UTF-8 has its faults replaced, so it must not reach a function.
    pub fn sample(self) -> Value<'a> {
        match self {
            Cell::Null => Value::Null,
            Cell::Integer(whole) => whole.into(),
            Cell::Real(bits) => f64::from_bits(bits).into(),
            Cell::Text(bytes) => String::from_utf8_lossy(bytes).into(),
            Cell::Blob(bytes) => bytes.into(),
        }
    }
}

impl Cell<Box<[u8]>> {
    /// The cell that was [kept](Cell::keep).
    #[inline(always)]
    pub fn borrowed(&self) -> Cell<&[u8]> {
        match self {
            Cell::Null => Cell::Null,
            Cell::Integer(whole) => Cell::Integer(*whole),
            Cell::Real(bits) => Cell::Real(*bits),
            Cell::Text(bytes) => Cell::Text(bytes),
            Cell::Blob(bytes) => Cell::Blob(bytes),
        }
    }
}

/// Short enough for a message.
impl fmt::Display for Cell<&[u8]> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST: usize = 120;
        match *self {
            Cell::Text(bytes) if bytes.len() > MOST => write!(f, "{}...", Cell::Text(&bytes[..MOST]).sample()),
            Cell::Blob(bytes) if bytes.len() > MOST => write!(f, "{}...", Cell::Blob(&bytes[..MOST]).sample()),
            _ => self.sample().fmt(f),
        }
    }
}

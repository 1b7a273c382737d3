//! A value as SQLite has it.

use std::fmt;

use rusqlite::ffi;
use udf_runtime::{Error, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cell<Bytes> {
    Null,
    Integer(i64),
    /// The bits, so that cells are equal only when they are the same.
    Real(u64),
    /// SQLite does not check that it is UTF-8.
    Text(Bytes),
    Blob(Bytes),
}

/// A cell that outlives its callback.
pub(crate) type Kept = Cell<Box<[u8]>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Null,
    Integer,
    Real,
    Text,
    Blob,
}

impl Class {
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
    /// # Safety
    /// The value is live and unchanged for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn of(value: *mut ffi::sqlite3_value) -> Result<Self, Error> {
        // SAFETY: as the caller promises. The length is read after the pointer, as SQLite asks.
        unsafe {
            let bytes = |start: *const u8| match ffi::sqlite3_value_bytes(value) {
                0 => Ok(&[][..]),
                _ if start.is_null() => Err(Error::execution("SQLite is out of memory")),
                length => Ok(std::slice::from_raw_parts(start, length as usize)),
            };
            // Two predictable branches are quicker than a jump through a table.
            let class = ffi::sqlite3_value_type(value);
            Ok(if class < ffi::SQLITE_TEXT {
                match class {
                    ffi::SQLITE_INTEGER => Cell::Integer(ffi::sqlite3_value_int64(value)),
                    _ => Cell::Real(ffi::sqlite3_value_double(value).to_bits()),
                }
            } else {
                match class {
                    ffi::SQLITE_TEXT => Cell::Text(bytes(ffi::sqlite3_value_text(value))?),
                    ffi::SQLITE_BLOB => Cell::Blob(bytes(ffi::sqlite3_value_blob(value).cast())?),
                    _ => Cell::Null,
                }
            })
        }
    }

    pub(crate) fn keep(self) -> Kept {
        match self {
            Cell::Null => Cell::Null,
            Cell::Integer(whole) => Cell::Integer(whole),
            Cell::Real(bits) => Cell::Real(bits),
            Cell::Text(bytes) => Cell::Text(bytes.into()),
            Cell::Blob(bytes) => Cell::Blob(bytes.into()),
        }
    }

    /// The value in its own class. Text that is not UTF-8 has its faults replaced, so this is not for functions.
    pub(crate) fn sample(self) -> Value<'a> {
        match self {
            Cell::Null => Value::Null,
            Cell::Integer(whole) => whole.into(),
            Cell::Real(bits) => f64::from_bits(bits).into(),
            Cell::Text(bytes) => String::from_utf8_lossy(bytes).into(),
            Cell::Blob(bytes) => bytes.into(),
        }
    }

    #[inline(always)]
    pub(crate) fn class(self) -> Class {
        match self {
            Cell::Null => Class::Null,
            Cell::Integer(_) => Class::Integer,
            Cell::Real(_) => Class::Real,
            Cell::Text(_) => Class::Text,
            Cell::Blob(_) => Class::Blob,
        }
    }
}

impl Kept {
    #[inline(always)]
    pub(crate) fn borrowed(&self) -> Cell<&[u8]> {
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

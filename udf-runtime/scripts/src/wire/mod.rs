//! The bytes of the worker protocol, which `docs/reference/engines.md` describes.

mod columns;
#[cfg(test)]
mod fuzz;
mod read;
mod write;

pub(crate) use read::{Item, Reply};
pub(crate) use write::Request;

pub(crate) const VERSION: usize = 1;

/// The most bytes in one message.
pub(crate) const MAX_MESSAGE: usize = 1 << 30;

/// The byte that starts each value.
mod tag {
    pub const NULL: u8 = b'N';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const INT: u8 = b'i';
    pub const LONG: u8 = b'q';
    pub const FLOAT: u8 = b'f';
    pub const DOUBLE: u8 = b'd';
    pub const BIG_INTEGER: u8 = b'n';
    pub const DECIMAL: u8 = b'm';
    pub const TEXT: u8 = b's';
    pub const BYTES: u8 = b'b';
    pub const DATE: u8 = b'D';
    pub const TIME: u8 = b'C';
    pub const DATETIME: u8 = b'W';
    pub const DURATION: u8 = b'U';
    pub const TUPLE: u8 = b'(';
    pub const BAG: u8 = b'{';
    pub const MAP: u8 = b'M';
    pub const LIST: u8 = b'[';
    pub const FOREIGN: u8 = b'x';

    /// Only from our own workers: sized names, joined by NUL, then the tuple or the list whose items they name.
    pub const LABELS: u8 = b'L';

    // Faster ways to write a list.
    pub const PACKED: u8 = b'P';
    pub const TEXTS: u8 = b'S';
    pub const HOLES: u8 = b'H';
    pub const TUPLES: u8 = b'Z';
    pub const BAGS: u8 = b'G';

    /// After `PACKED`, beside the four kinds of number.
    pub const BOOLEAN: u8 = b'?';
}

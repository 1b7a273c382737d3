//! DuckDB's vectors as Arrow arrays, and back, through either interface.

mod limits;
mod read;
mod strings;
mod write;

pub(crate) use limits::in_parts;
pub(crate) use read::Reader;
pub(crate) use write::write;

use crate::Result;

/// The most rows in one of DuckDB's chunks.
pub(crate) const CHUNK_ROWS: usize = 2048;

const DAY_MICROS: i64 = 86_400_000_000;

/// DuckDB stores a UUID as a number with this bit flipped, so that it sorts as its text does.
const UUID_SIGN: u128 = 1 << 127;

/// A vector's memory.
pub(crate) struct View {
    pub(crate) data: *const u8,
    /// Null when every entry is valid.
    pub(crate) validity: *const u64,
    pub(crate) encoding: Encoding,
}

/// Which entry each row has.
#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Flat,
    Constant,
    Dictionary(*const u32),
}

/// One row of a list or a map.
#[repr(C)]
#[derive(Clone, Copy)]
struct ListEntry {
    offset: u64,
    length: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Interval {
    months: i32,
    days: i32,
    micros: i64,
}

/// A handle that is good for one callback. Each method needs a live vector of the kind that it names.
pub(crate) trait Vector: Copy {
    /// A nested vector is never seen as a dictionary, so that its children line up with its entries.
    unsafe fn view(self, is_nested: bool) -> Result<View>;

    unsafe fn struct_field(self, position: usize) -> Result<Self>;

    unsafe fn list_items(self) -> Result<Self>;

    unsafe fn array_items(self) -> Result<Self>;

    unsafe fn data_mut(self) -> Result<*mut u8>;

    unsafe fn validity_mut(self) -> Result<*mut u64>;

    /// Adds room for `count` items to a list, and gives the position of the first.
    unsafe fn grow_list(self, count: usize) -> Result<usize>;

    /// Copies more than 12 bytes to memory that lives as long as this vector of strings. It may overwrite `row`.
    unsafe fn hold(self, bytes: &[u8], row: usize) -> Result<*const u8>;
}

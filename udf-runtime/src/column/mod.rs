//! Reading and writing Arrow memory. This is ordinary code, run once a batch; only the accessors are inlined.

mod builder;
mod copy;
pub(crate) mod layout;
mod read;
mod views;

pub use builder::Builder;
pub(crate) use copy::append;
pub use read::Column;

/// Row loops work on blocks of this many rows: one word of validity. A constant is a column of one block.
pub(crate) const BLOCK: usize = 64;

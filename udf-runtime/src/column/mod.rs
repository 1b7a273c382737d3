//! Reading and writing Arrow memory. This is ordinary code, run once a batch; only the accessors are inlined.

mod budget;
mod builder;
mod copy;
pub(crate) mod layout;
mod read;
mod recode;
mod select;
mod values;
mod views;

pub use budget::Budget;
pub(crate) use budget::{check_coming, length_budget, reserve};
pub use builder::Builder;
use copy::append;
pub(crate) use copy::append_mapped;
pub use read::Column;
pub use recode::recode;
pub use select::{concat, interleave, take};

/// Row loops work on blocks of this many rows: one word of validity. A constant is a column of one block.
pub(crate) const BLOCK: usize = 64;

/// How far ahead a loop asks for memory, where the processor would not run far enough ahead to hide the delay.
pub(crate) const ROWS_AHEAD: usize = 6 * BLOCK;

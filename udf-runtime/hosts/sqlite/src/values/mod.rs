//! Between SQLite's five storage classes and the runtime's types.

mod cell;
mod json;
mod read;
mod text;
mod types;
mod write;

pub(crate) use cell::{Cell, Class, Kept};
pub(crate) use read::{Reading, may_hold, with_values};
pub(crate) use types::{is_closed, type_of};
pub(crate) use write::{write, write_cell};

//! The processes that run a script.

mod cursor;
mod pipes;
mod pool;
mod process;

pub(crate) use cursor::Cursor;
pub(crate) use pool::{Pool, Source};
pub(crate) use process::find_program;

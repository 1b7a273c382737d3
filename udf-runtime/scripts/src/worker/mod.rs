//! The processes that run a script.

mod pipes;
mod pool;
mod process;

pub(crate) use pool::{Lease, Pool, Source};
pub(crate) use process::find_program;

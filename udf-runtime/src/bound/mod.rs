//! A call that is ready to run. Everything that hosts share lives here, between them and the kernels: nulls, casts,
//! constants, dictionaries, `try_`, panics, messages, DISTINCT and windows.

mod aggregate;
mod bad_rows;
mod bind;
mod convert;
mod dictionary;
mod distinct;
mod group_states;
mod once;
mod scalar;
mod site;
mod table;
mod window;

pub use aggregate::Aggregate;
pub(crate) use bad_rows::around_bad_rows;
pub use bad_rows::catches;
pub(crate) use convert::conform;
pub(crate) use convert::converted;
pub use group_states::{GroupStates, update_cells};
pub use scalar::{Scalar, call_cells};
pub use table::{Table, TableRows};
pub use window::{Window, add_cells};

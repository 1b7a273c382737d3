//! The host kit: what lies between an engine's callbacks and a bound call, written once for all engines.
//!
//! Authors of functions need none of it.

mod as_text;
mod calls;
pub mod declared;
mod deferred;
pub mod dynamic;
mod instance;
#[cfg(feature = "json")]
pub mod json;
mod library;
mod named;
mod placed;
mod planned;
mod rows;
pub mod spelled;
mod state;
mod types;

pub use as_text::AsText;
pub use calls::Calls;
pub use deferred::Deferred;
pub use instance::Instance;
pub use library::{allow_null_for_no_rows, drop_box, linked, with_type_names};
pub use named::{Placing, omitting, place, sorted};
pub use placed::{Placed, Portable};
pub use planned::{Planned, call_reading};
pub use rows::Rows;
pub use state::{GroupState, StateForm};
pub use types::{common_type, is_closed, read_as, type_of, zone_name};

pub use crate::bound::{add_cells, call_cells, catches, update_cells};
pub use crate::column::Budget;
pub use crate::error::FunctionName;
pub use crate::kernel::allocate_results_with;
pub use crate::registry::TypeName;
pub use crate::value::{Layout, read_bytes, uuid_text};

/// Lets a function that waits learn that its query was interrupted.
pub mod interrupt {
    pub use crate::interrupt::{is_requested, watch_process, watching};
}

/// What hosts need of Arrow's kernels, which a library may be built without.
pub mod arrays {
    pub use crate::column::{concat, interleave, recode, take};
}

//! What Rust types mean as arguments, results and states. Traits decide, so aliases and users' own types work.

mod any;
mod arg;
mod args;
mod bag;
mod gate;
mod map;
mod number;
mod output;
mod record;
mod returned;
mod state;
mod writer;

pub use any::{Any, Tuple};
pub use arg::{Arg, Borrows, FromArg, Mapped, Unfit, arg};
pub use args::{AllBorrow, Args, Slices, slice};
pub use bag::{Bag, BagIter, Rest};
pub use gate::{Decoy, Gate, Never};
pub use map::Map;
pub use number::Number;
pub use output::{BagOf, IntoOutput, Output, Slot, Storage};
pub use record::{Fields, Named, Record};
pub use returned::{OutputType, Returned, done, returned, rows, written};
pub use state::State;
pub use writer::{BagWriter, BytesWriter, StrWriter, Writer, writer};

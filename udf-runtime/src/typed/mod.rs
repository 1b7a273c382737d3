//! What Rust types mean as arguments, results and states. Traits decide, so aliases and users' own types work.

/// Lets a wrapper stand for what it holds.
macro_rules! derefs {
    ($($wrapper:ident),*) => {$(
        impl<T> std::ops::Deref for $wrapper<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.0
            }
        }

        impl<T> std::ops::DerefMut for $wrapper<T> {
            fn deref_mut(&mut self) -> &mut T {
                &mut self.0
            }
        }
    )*};
}

mod any;
mod arg;
mod args;
mod bag;
mod collections;
mod converted;
mod gate;
#[cfg(feature = "json")]
mod json;
mod map;
mod nearest;
mod number;
mod output;
mod record;
mod refined;
mod rest;
mod returned;
mod state;
mod text;
mod vector;
mod writer;

pub use any::{Any, Tuple};
pub(crate) use arg::has_null;
pub use arg::{Arg, Borrows, Unfit, arg};
pub use args::{AllBorrow, Args, Slices, slice};
pub use bag::{Bag, BagIter};
pub use collections::{MapKey, MapOf};
pub use converted::{FromArg, Mapped, TryFromArg};
pub use gate::{Decoy, Gate, Never};
#[cfg(feature = "json")]
pub use json::Json;
pub use map::Map;
pub use number::Number;
pub use output::{BagOf, IntoOutput, Output, Slot, Storage};
pub use record::{Fields, Named, Record};
#[cfg(feature = "json")]
use refined::Refines;
pub use refined::{Refined, Variants};
pub use rest::Rest;
pub use returned::{OutputType, Returned, done, returned, rows, written};
pub use state::State;
pub use text::{Parsed, Text};
pub(crate) use vector::packed;
pub use writer::{BagWriter, BytesWriter, StrWriter, Writer, writer};

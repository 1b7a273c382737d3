//! Kernels around other kernels. The forms that follow from an author's function are made of these.

mod defaults;
mod merging;
mod replayed;
mod sorted;
mod stored;
mod wrapped;

pub(crate) use defaults::Defaults;
pub(crate) use merging::Merging;
pub(crate) use replayed::Replayed;
pub(crate) use sorted::Sorted;
pub(crate) use stored::{Header, Storing};
pub(crate) use wrapped::{Adapter, Secret, wrapped};

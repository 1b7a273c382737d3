//! All that `#[udf]` generates against: its data, its checks and its kernels. Only the row loops are generic over the author's function.
//!
//! Generated code passes closures of the form `|context, job| job.run(body)`. Inside one, the lifetime of the batch
//! is fixed, so a body's result can borrow from its arguments and still be inferred.

mod aggregate;
mod aside;
#[cfg(feature = "async")]
mod awaited;
mod batched;
mod bind;
pub mod check;
mod constants;
pub(crate) mod definition;
mod fold;
mod inputs;
mod linked;
mod placed;
mod recycler;
mod reserved;
mod row_entry;
mod row_loop;
mod scalar;
mod scratch;
mod simd;
mod state_vector;
mod table;

pub use aggregate::{Codec, Methods, aggregate, default_state, native, saved};
#[cfg(feature = "async")]
pub use awaited::{Permits, describe_async, describe_async_batch};
pub use batched::{batched, describe_batch, results};
pub use bind::{Body, describe, describe_aggregate, describe_table, same_arguments};
pub use constants::{constant, construct, describe_new};
pub use reserved::allocate_results_with;
pub use scalar::scalar;
pub use scratch::{Scratch, WithScratch, scratch};
pub use table::table;

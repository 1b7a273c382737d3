//! PostgreSQL's values as ours, and back.

mod numeric;
mod read;
mod shape;
mod write;

pub(crate) use read::read;
pub(crate) use shape::Shape;
pub(crate) use write::{text, write};

/// PostgreSQL counts from 2000.
const EPOCH_DAYS: i32 = 10_957;
const DAY_MICROSECONDS: i64 = 86_400_000_000;
const EPOCH_MICROSECONDS: i64 = EPOCH_DAYS as i64 * DAY_MICROSECONDS;

//! The macros and the runtime, tested through the registry.

mod aggregates;
mod allocations;
mod cases;
mod constants;
mod containers;
mod decimals;
mod encodings;
mod failures;
mod handwritten;
mod nulls;
mod pig_builtins;
mod registry;
mod resolution;
mod support;
mod tables;
mod typed_outputs;
mod unruly;

use {pig as _, tour as _};

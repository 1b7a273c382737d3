//! The macros and the runtime, tested through the registry.

mod aggregates;
mod allocations;
mod bad_rows;
mod cases;
mod cells;
mod combining;
mod constants;
mod containers;
mod dates;
mod decimals;
mod encodings;
mod everyday_types;
mod failures;
mod field_names;
mod fixed_loop;
mod forms;
mod handwritten;
mod host_kit;
mod layers;
mod limits;
mod nulls;
mod pig_builtins;
mod registry;
mod resolution;
mod support;
mod tables;
mod text;
mod typed_outputs;
mod unruly;
mod writers;
mod zones;

use {pig as _, tour as _};

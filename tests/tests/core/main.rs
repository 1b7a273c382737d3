//! The macros and the runtime, tested through the registry.

mod cases;

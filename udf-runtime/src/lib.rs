//! Write a function once, in plain Rust, and run it in any query engine.

//! The C ABI from Rust on both sides. tests/c has C on either side, and real shared libraries.

mod functions;
mod header;
mod parity;

//! The C ABI.

#![cfg(feature = "wip-abi")]

//! The tester.

#![cfg(feature = "wip-tester")]

//! The functions that the conformance suite calls in every host.

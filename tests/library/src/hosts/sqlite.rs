//! Functions for the tests of this host.

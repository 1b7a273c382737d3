//! Functions for everyday data work.

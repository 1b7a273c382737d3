//! Example library.

//! Usage that is odd but legal, in private modules of a dependency that nothing calls.

#![forbid(unsafe_code)]
#![deny(warnings)]

mod hygiene;
mod odd;

//! What the compiler accepts from authors, and what it says when it does not.

#![cfg(test)]

mod accepted;
mod refused;

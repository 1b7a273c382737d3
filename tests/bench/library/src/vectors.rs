//! The example's own source, so that the race is of what an author writes.

#[path = "../../../../examples/practical/src/embeddings.rs"]
mod embeddings;

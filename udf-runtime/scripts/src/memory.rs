//! Memory that a large batch will need. An allocation that fails would end the host, so it is tried first.

pub(crate) const EXHAUSTED: &str = "a script's batch or its results, within the limit of 1 GiB, need more memory \
    than this process can get; use smaller values or smaller batches";

/// Whether this many more bytes can be had. Small amounts are taken on trust.
pub(crate) fn has_room(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = bytes < 1 << 24 || trial.try_reserve_exact(bytes).is_ok();
    // The compiler may remove an allocation that nothing uses.
    std::hint::black_box(trial);
    is_granted
}

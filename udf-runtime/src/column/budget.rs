//! The limit on the size of results, and the check that keeps a lack of memory from ending the host.

use std::cell::Cell;

use crate::error::Error;

/// The most bytes in one column of a batch's results, or in one value. Arrow's offsets are 32 bits.
pub(crate) const LIMIT: usize = i32::MAX as usize;

/// Less than this is taken to be there without asking.
const SMALL: usize = 16 << 20;

/// Counts the bytes of a result as it grows, so that one that never ends gives an error and not an abort.
#[derive(Debug, Default)]
pub struct Budget {
    spent: usize,
    checked: usize,
}

impl Budget {
    /// Adds to the count.
    ///
    /// # Errors
    /// It has passed 2 GiB, or there is no memory for what holds it to double.
    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.checked.max(SMALL) {
            self.checked = check_growing(self.spent)?;
        }
        Ok(())
    }
}

/// A budget for `Layout::write_within`, which gives the length so far.
pub(crate) fn length_budget() -> impl Fn(usize) -> Result<(), Error> {
    let checked = Cell::new(SMALL);
    move |length| if length > checked.get() { check_growing(length).map(|next| checked.set(next)) } else { Ok(()) }
}

/// Gives the size at which to check again.
#[cold]
fn check_growing(bytes: usize) -> Result<usize, Error> {
    check_limit(bytes)?;
    // By the next check there is an eighth more, and what holds it may have doubled.
    check_memory(bytes / 4 * 9)?;
    Ok((bytes + bytes / 8).min(LIMIT))
}

/// As `Vec::reserve`, for what grows with the rows of a group.
#[inline]
pub(crate) fn reserve<T>(all: &mut Vec<T>, more: usize) -> Result<(), Error> {
    all.try_reserve(more).map_err(|_| too_large())
}

/// For `count` values of `width` bytes that are about to be made.
#[inline]
pub(crate) fn check_coming(count: usize, width: usize) -> Result<(), Error> {
    let bytes = count.saturating_mul(width);
    check_limit(bytes)?;
    check_memory(bytes)
}

#[inline]
pub(super) fn check_limit(bytes: usize) -> Result<(), Error> {
    if bytes > LIMIT { Err(too_large()) } else { Ok(()) }
}

/// Most allocations abort when they fail, so this asks first. Pages that are never touched cost nothing.
#[inline]
pub(super) fn check_memory(bytes: usize) -> Result<(), Error> {
    #[cold]
    fn probe_allocator(bytes: usize) -> Result<(), Error> {
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(bytes).map_err(|_| too_large())?;
        drop(std::hint::black_box(trial));
        Ok(())
    }
    if bytes > SMALL { probe_allocator(bytes) } else { Ok(()) }
}

#[cold]
pub(super) fn too_large() -> Error {
    Error::execution(format!(
        "the results of one batch take more than {LIMIT} bytes, or more memory than is left; use smaller batches"
    ))
}

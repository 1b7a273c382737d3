//! Keeps one very large block for the next result of its size.
//!
//! Allocators give such a block back to the system, and faulting it in again takes as long as a simple function does.

use std::alloc::{self, GlobalAlloc, Layout};
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The sizes that it is for. No engine's batch is so large, but a whole column from Python may be.
pub(super) const RECYCLED_BYTES: RangeInclusive<usize> = 32 << 20..=256 << 20;

pub(super) struct Recycler;

struct Spare(*mut u8, Layout);

// SAFETY: it owns its memory, and any thread may free that.
unsafe impl Send for Spare {}

fn spare() -> MutexGuard<'static, Option<Spare>> {
    static SPARE: Mutex<Option<Spare>> = Mutex::new(None);
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

// SAFETY: each block is the global allocator's, and is handed out again only for the layout that it was made for.
unsafe impl GlobalAlloc for Recycler {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let kept = spare().take_if(|spare| spare.1 == layout);
        // SAFETY: the layout's size is not zero, as this method itself requires.
        kept.map_or_else(|| unsafe { alloc::alloc(layout) }, |spare| spare.0)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let older = spare().replace(Spare(block, layout));
        if let Some(Spare(block, layout)) = older {
            // SAFETY: it came from the global allocator with this layout, and nothing else has it.
            unsafe { alloc::dealloc(block, layout) }
        }
    }
}

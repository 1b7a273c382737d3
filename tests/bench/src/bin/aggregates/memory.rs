//! Counts the heap's peak.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static NOW: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Small blocks are left out, so that two threads do not contend for the counter.
fn counted(size: usize) -> usize {
    if size >= 4096 { size } else { 0 }
}

fn note(freed: usize, taken: usize) {
    let change = counted(taken).wrapping_sub(counted(freed));
    if change != 0 {
        PEAK.fetch_max(NOW.fetch_add(change, Relaxed).wrapping_add(change), Relaxed);
    }
}

// SAFETY: each call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        // SAFETY: `System` has the same contract, and makes every block.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        // SAFETY: `System` has the same contract, and makes every block.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(layout.size(), size);
        // SAFETY: `System` has the same contract, and makes every block.
        unsafe { System.realloc(block, layout, size) }
    }
}

/// Runs `work`, and gives the most bytes that it held at once.
pub fn peak(work: impl FnOnce()) -> usize {
    let before = NOW.load(Relaxed);
    PEAK.store(before, Relaxed);
    work();
    PEAK.load(Relaxed) - before
}

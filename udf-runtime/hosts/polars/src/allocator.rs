//! Polars' own allocator. It keeps freed pages, and faulting in new ones takes longer than a simple function does.

use std::alloc::{GlobalAlloc, Layout};

/// The start of what Polars offers to plugins in the capsule `polars.polars._allocator`. Both take a size and an alignment.
#[repr(C)]
pub struct Allocator {
    allocate: unsafe extern "C" fn(usize, usize) -> *mut u8,
    free: unsafe extern "C" fn(*mut u8, usize, usize),
}

// SAFETY: the two functions are those of Polars' global allocator.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: it asks only what `GlobalAlloc::alloc` does: a layout whose size is not zero.
        unsafe { (self.allocate)(layout.size(), layout.align()) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `GlobalAlloc::dealloc` is given only blocks from `alloc`, with the layout that they were made for.
        unsafe { (self.free)(block, layout.size(), layout.align()) }
    }
}

//! The memory and the array of fixed-width results.

use std::alloc::{GlobalAlloc, Layout, handle_alloc_error};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use arrow_array::{ArrayRef, BooleanArray, PrimitiveArray, StructArray, downcast_primitive};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::DataType;

use super::recycler::{RECYCLED_BYTES, Recycler};
use crate::column::BLOCK;

const CACHE_LINE: usize = 64;
/// The system's allocator gives blocks from this size back to the kernel, and must fault the next one in afresh.
const LARGE_BYTES: usize = 128 << 10;

type Allocator = &'static (dyn GlobalAlloc + Sync + std::panic::RefUnwindSafe);

static HOST_ALLOCATOR: OnceLock<Allocator> = OnceLock::new();

/// Takes large columns of numbers from an allocator that keeps its pages. Only the first call has an effect.
pub fn allocate_results_with(allocator: Allocator) {
    HOST_ALLOCATOR.get_or_init(|| allocator);
}

/// Memory for results that starts on a cache line.
pub(super) enum Reserved {
    /// It holds only padding until it is filled. Asking the allocator for the alignment takes several times as long.
    Own {
        memory: Vec<u64>,
        words: usize,
    },
    Hosts(HostBlock),
}

pub(super) struct HostBlock(NonNull<u8>, Layout, Allocator);

// SAFETY: it owns its memory, and any thread may free that.
unsafe impl Send for HostBlock {}
// SAFETY: it has no methods.
unsafe impl Sync for HostBlock {}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: the block came from this allocator with this layout.
        unsafe { self.2.dealloc(self.0.as_ptr(), self.1) }
    }
}

impl Reserved {
    pub(super) fn new(words: usize) -> Self {
        let recycler = || RECYCLED_BYTES.contains(&(words * 8)).then_some(&Recycler as Allocator);
        if words >= LARGE_BYTES / 8
            && let Some(allocator) = recycler().or(HOST_ALLOCATOR.get().copied())
        {
            let layout = Layout::array::<u64>(words).and_then(|layout| layout.align_to(CACHE_LINE));
            let layout = layout.expect("a batch's results fit the address space");
            // SAFETY: the size is not zero.
            let start = NonNull::new(unsafe { allocator.alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout));
            return Self::Hosts(HostBlock(start, layout, allocator));
        }
        let mut memory: Vec<u64> = Vec::with_capacity(words + CACHE_LINE / 8);
        memory.resize(memory.as_ptr().addr().wrapping_neg() % CACHE_LINE / 8, 0);
        Self::Own { memory, words }
    }

    pub(super) fn room(&mut self) -> &mut [MaybeUninit<u64>] {
        match self {
            Self::Own { memory, words } => &mut memory.spare_capacity_mut()[..*words],
            // SAFETY: the block is ours, and of that size.
            Self::Hosts(block) => unsafe {
                std::slice::from_raw_parts_mut(block.0.as_ptr().cast(), block.1.size() / 8)
            },
        }
    }

    /// # Safety
    /// All the room has been written.
    pub(super) unsafe fn filled(self) -> Buffer {
        match self {
            Self::Own { mut memory, words } => {
                let padding = memory.len();
                // SAFETY: the padding was written when it was reserved, and the words since.
                unsafe { memory.set_len(padding + words) };
                let mut buffer = Buffer::from_vec(memory);
                buffer.advance(padding * 8);
                buffer
            }
            // SAFETY: all of the block has been written, and the buffer keeps it.
            Self::Hosts(block) => unsafe { Buffer::from_custom_allocation(block.0, block.1.size(), Arc::new(block)) },
        }
    }
}

pub(super) fn fixed_array(data_type: &DataType, values: Buffer, validity: Vec<u64>, rows: usize) -> ArrayRef {
    let nulls =
        (!validity.is_empty()).then(|| NullBuffer::new(BooleanBuffer::new(Buffer::from_vec(validity), 0, rows)));
    let DataType::Struct(fields) = data_type else { return column(data_type, values, nulls, rows) };
    let (mut start, mut columns) = (0, Vec::new());
    for field in fields {
        columns.push(column(field.data_type(), values.slice(start), nulls.clone(), rows));
        start += field.data_type().primitive_width().unwrap_or(0) * rows.next_multiple_of(BLOCK);
    }
    Arc::new(StructArray::new(fields.clone(), columns, nulls))
}

fn column(data_type: &DataType, values: Buffer, nulls: Option<NullBuffer>, rows: usize) -> ArrayRef {
    macro_rules! numbers {
        ($arrow:ty) => {
            Arc::new(PrimitiveArray::<$arrow>::new(ScalarBuffer::new(values, 0, rows), nulls))
        };
    }
    downcast_primitive! {
        data_type => (numbers),
        _ => Arc::new(BooleanArray::new(BooleanBuffer::new(values, 0, rows), nulls)),
    }
}

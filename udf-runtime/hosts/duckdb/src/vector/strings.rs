//! DuckDB's strings are Arrow's views, but for the last eight bytes of a long one: an address, not a buffer and offset.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::ptr::{NonNull, with_exposed_provenance, with_exposed_provenance_mut};
use std::slice::from_raw_parts;
use std::sync::Arc;

use udf_runtime::arrow::array::builder::make_view;
use udf_runtime::arrow::array::types::{ByteArrayType, ByteViewType};
use udf_runtime::arrow::array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray};
use udf_runtime::arrow::buffer::{Buffer, NullBuffer};

use super::Vector;
use super::limits::{Extent, MOST_BYTES_TOGETHER};
use crate::Result;

/// The longest string that lies within its view.
const INLINE: usize = 12;

fn length(view: u128) -> usize {
    view as u32 as usize
}

fn with_tail(view: u128, tail: u64) -> u128 {
    u128::from(view as u64) | u128::from(tail) << 64
}

/// Long strings are copied, unless they may be lent and lie close together.
///
/// The strings that are not null must be live, and UTF-8 if `T` is text.
pub(super) unsafe fn read<T: ByteViewType>(
    mut views: Vec<u128>,
    nulls: Option<NullBuffer>,
    extent: Extent,
    may_lend: bool,
) -> Result<ArrayRef> {
    if let Some(nulls) = &nulls {
        (!nulls.inner()).set_indices().for_each(|row| views[row] = 0);
    }
    if may_lend && let Some(span) = span_of_long(&views).filter(|span| span.len() <= MOST_BYTES_TOGETHER) {
        for view in &mut views {
            let tail = (*view >> 64) as u64;
            let place = tail.wrapping_sub(span.start as u64) << 32;
            *view = with_tail(*view, select_unpredictable(length(*view) > INLINE, place, tail));
        }
        let start = NonNull::new(with_exposed_provenance_mut(span.start));
        // SAFETY: every page of the span holds a live string, and whoever lends drops the array before the callback ends.
        // The bytes between the strings are at most copied, and never looked at.
        let lent = start.map(|start| unsafe { Buffer::from_custom_allocation(start, span.len(), Arc::new(())) });
        // SAFETY: DuckDB pads short strings with zeros, and each long one lies in the buffer.
        return Ok(Arc::new(unsafe {
            GenericByteViewArray::<T>::new_unchecked(views.into(), Vec::from_iter(lent).into(), nulls)
        }));
    }
    // The long ones are listed first, since a branch on each length would often be mispredicted.
    let (mut long, mut count, mut total) = (vec![0u32; views.len()], 0, 0);
    for (row, len) in views.iter().map(|view| length(*view)).enumerate() {
        long[count] = row as u32;
        count += usize::from(len > INLINE);
        total += select_unpredictable(len > INLINE, len, 0);
    }
    // The limit is what a view can reach in one buffer.
    extent.check(total)?;
    let mut bytes = Vec::<u8>::with_capacity(total);
    let (start, mut used) = (bytes.as_mut_ptr(), 0);
    for row in &long[..count] {
        let view = &mut views[*row as usize];
        let len = length(*view);
        // SAFETY: the string is live, and there is room for all of them.
        unsafe { copy_long(with_exposed_provenance((*view >> 64) as usize), start.add(used), len) };
        *view = with_tail(*view, (used as u64) << 32);
        used += len;
    }
    // SAFETY: that many bytes were written.
    unsafe { bytes.set_len(used) };
    let buffers = Vec::from_iter((used > 0).then(|| Buffer::from_vec(bytes)));
    // SAFETY: DuckDB pads short strings with zeros, and each long one now lies in the buffer.
    Ok(Arc::new(unsafe { GenericByteViewArray::<T>::new_unchecked(views.into(), buffers.into(), nulls) }))
}

/// The addresses from the first byte of any long string to the last, if no whole page among them can lack a string.
fn span_of_long(views: &[u128]) -> Option<Range<usize>> {
    const PAGE: usize = 4096;
    let Some(first) = views.iter().find(|view| length(**view) > INLINE) else { return Some(0..0) };
    let mut previous = (first >> 64) as usize;
    let (mut span, mut steps) = (previous..previous, 0);
    for view in views {
        let is_long = length(*view) > INLINE;
        let address = select_unpredictable(is_long, (view >> 64) as usize, previous);
        let end = address + select_unpredictable(is_long, length(*view), 0);
        span = span.start.min(address)..span.end.max(end);
        // It stays under two pages if each step is less than one, either way.
        steps |= address.wrapping_sub(previous).wrapping_add(PAGE);
        previous = address;
    }
    (steps < 2 * PAGE).then_some(span)
}

/// Copies more than 12 bytes. Up to 32, four words that overlap are faster than a call, and need no branch on the length.
#[inline(always)]
unsafe fn copy_long(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: both have `len` bytes, and each word ends within them.
    unsafe {
        if len > 32 {
            return to.copy_from_nonoverlapping(from, len);
        }
        for at in [0, 8.min(len - 8), 16.min(len - 8), len - 8] {
            to.add(at).copy_from_nonoverlapping(from.add(at), 8);
        }
    }
}

/// The vector must be of strings, with room for the array from `start`.
pub(super) unsafe fn write<T: ByteArrayType<Offset = i32>>(
    vector: impl Vector,
    array: &GenericByteArray<T>,
    start: usize,
) -> Result<()> {
    let (offsets, bytes) = (array.value_offsets(), array.value_data());
    let (first, last) = (offsets[0] as usize, offsets[array.len()] as usize);
    let longest = offsets.iter().zip(&offsets[1..]).map(|(from, to)| to - from).max().unwrap_or(0);
    // SAFETY: the vector has room for the rows, and holds the bytes that long strings point to.
    unsafe {
        let held = if longest as usize > INLINE { vector.hold(&bytes[first..last], start)?.addr() } else { 0 };
        let strings = vector.data_mut()?.cast::<u128>().add(start);
        for (row, (from, to)) in offsets.iter().zip(&offsets[1..]).enumerate() {
            let (from, len) = (*from as usize, (to - from) as usize);
            let view = match bytes.get(from..).and_then(<[u8]>::first_chunk) {
                Some(head) => (u128::from_le_bytes(*head) & LOW_BYTES[len.min(INLINE)]) << 32 | len as u128,
                None => make_view(from_raw_parts(bytes.as_ptr().add(from), len), 0, 0),
            };
            // A branch on the length would often be mispredicted.
            let tail = select_unpredictable(len > INLINE, (held + from - first) as u64, (view >> 64) as u64);
            strings.add(row).write_unaligned(with_tail(view, tail));
        }
    }
    Ok(())
}

const LOW_BYTES: [u128; INLINE + 1] = {
    let (mut masks, mut count) = ([0; INLINE + 1], 0);
    while count <= INLINE {
        masks[count] = !(u128::MAX << (8 * count));
        count += 1;
    }
    masks
};

/// As for [`write`].
pub(super) unsafe fn write_views<T: ByteViewType>(
    vector: impl Vector,
    array: &GenericByteViewArray<T>,
    start: usize,
) -> Result<()> {
    let stored: usize = array.data_buffers().iter().map(Buffer::len).sum();
    let compact = (stored > 4 * array.total_buffer_bytes_used()).then(|| array.gc());
    let array = compact.as_ref().unwrap_or(array);
    // SAFETY: the vector has room for the rows, and holds the bytes that long strings point to.
    unsafe {
        let hold = |buffer: &Buffer| Ok(if buffer.len() > INLINE { vector.hold(buffer, start)?.addr() } else { 0 });
        let held = array.data_buffers().iter().map(hold).collect::<Result<Vec<usize>>>()?;
        let strings = vector.data_mut()?.cast::<u128>().add(start);
        for (row, view) in array.views().iter().enumerate() {
            let buffer = held.get((view >> 64) as u32 as usize).copied().unwrap_or(0);
            let address = (buffer + (view >> 96) as usize) as u64;
            let tail = select_unpredictable(length(*view) > INLINE, address, (view >> 64) as u64);
            strings.add(row).write_unaligned(with_tail(*view, tail));
        }
    }
    Ok(())
}

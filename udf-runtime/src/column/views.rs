//! Text results as views of the input, with no copy.

use std::hint::select_unpredictable;
use std::ptr::with_exposed_provenance;

use arrow_array::builder::make_view;
use arrow_buffer::Buffer;

/// The views of a `Utf8View` column under construction.
#[derive(Default)]
pub(super) struct Views {
    pub(super) views: Vec<u128>,
    /// The input's buffers, by address. Text from elsewhere is copied to one more buffer after them.
    pub(super) sources: Vec<Buffer>,
    /// The index, address and length of the source that the last text lay in.
    recent: (u32, usize, usize),
    /// The input's views, within which its short texts lie.
    short: Buffer,
}

impl Views {
    pub(super) fn new(mut sources: Vec<Buffer>, short: Buffer, rows: usize) -> Self {
        sources.retain(|source| !source.is_empty() && i32::try_from(source.len()).is_ok());
        sources.sort_by_key(Buffer::as_ptr);
        sources.iter().chain([&short]).for_each(|buffer| _ = buffer.as_ptr().expose_provenance());
        let recent = sources.first().map_or((0, 0, 0), |first| (0, first.as_ptr().addr(), first.len()));
        Self { views: Vec::with_capacity(rows), sources, recent, short }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, text: &[u8], copies: &mut Vec<u8>) {
        let (index, address, len) = self.recent;
        let offset = text.as_ptr().addr().wrapping_sub(address);
        let in_view = self.short.len().saturating_sub(text.as_ptr().addr().wrapping_sub(self.short.as_ptr().addr()));
        // It takes no branch on the length or the place, since either would often be mispredicted.
        let readable = len.saturating_sub(offset).max(select_unpredictable(text.len() <= 12, in_view, 0));
        let view = if readable >= text.len().max(16) && cfg!(target_endian = "little") {
            // SAFETY: sixteen bytes from the text's start lie within a buffer whose address was exposed.
            let head = unsafe { with_exposed_provenance::<u128>(text.as_ptr().addr()).read_unaligned() };
            let inline = (head & LOW_BYTES[text.len().min(12)]) << 32;
            let place = u64::from(index) | (offset as u64) << 32;
            let high = select_unpredictable(text.len() <= 12, (inline >> 64) as u64, place);
            u128::from(high) << 64 | u128::from(inline as u64 | text.len() as u64)
        } else {
            self.locate(text, copies)
        };
        self.views.push(view);
    }

    #[inline(never)]
    fn locate(&mut self, text: &[u8], copies: &mut Vec<u8>) -> u128 {
        if text.len() <= 12 {
            return make_view(text, 0, 0);
        }
        let within = text.as_ptr_range();
        let after = self.sources.partition_point(|source| source.as_ptr() <= within.start);
        match after.checked_sub(1).map(|index| (index as u32, &self.sources[index])) {
            Some((index, source)) if within.end <= source.as_slice().as_ptr_range().end => {
                self.recent = (index, source.as_ptr().addr(), source.len());
                make_view(text, index, (within.start.addr() - source.as_ptr().addr()) as u32)
            }
            _ => {
                let view = make_view(text, self.sources.len() as u32, copies.len() as u32);
                super::append(copies, text);
                view
            }
        }
    }
}

const LOW_BYTES: [u128; 13] = {
    let mut masks = [0; 13];
    let mut count = 1;
    while count < masks.len() {
        masks[count] = (1 << (8 * count)) - 1;
        count += 1;
    }
    masks
};

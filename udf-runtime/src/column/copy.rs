//! Appends short runs of bytes.

use std::mem::MaybeUninit;

use super::budget::{LIMIT, too_large};

/// `extend_from_slice`, with one branch on the length where `memcpy` has several. The lengths of real text vary, so
/// each such branch is often mispredicted, and that costs more than the copy.
///
/// It raises an error if the vector would grow past the limit, or memory runs out.
#[inline(always)]
pub(crate) fn append(all: &mut Vec<u8>, bytes: &[u8]) {
    append_mapped(all, bytes, |byte| byte);
}

/// As [`append`], with each byte changed on the way. `map` may see a byte more than once.
#[inline(always)]
pub(crate) fn append_mapped(all: &mut Vec<u8>, bytes: &[u8], map: impl Fn(u8) -> u8 + Copy) {
    let len = bytes.len();
    if all.capacity() - all.len() < len {
        grow(all, len);
    }
    // SAFETY: there is room for `len` more bytes, and each piece lies within the first `len` of both.
    unsafe {
        let (from, to) = (bytes.as_ptr(), all.as_mut_ptr().add(all.len()));
        match len {
            16..=64 => in_four_pieces::<16>(from, to, len, map),
            4..16 => in_four_pieces::<4>(from, to, len, map),
            1..4 => in_four_pieces::<1>(from, to, len, map),
            _ => one_by_one(bytes, &mut all.spare_capacity_mut()[..len], map),
        }
        all.set_len(all.len() + len);
    }
}

#[inline(never)]
fn one_by_one(from: &[u8], to: &mut [MaybeUninit<u8>], map: impl Fn(u8) -> u8) {
    to.iter_mut().zip(from).for_each(|(slot, byte)| _ = slot.write(map(*byte)));
}

#[cold]
#[inline(never)]
fn grow(all: &mut Vec<u8>, more: usize) {
    let needed = all.len() + more;
    let capacity = needed.max(2 * all.capacity()).clamp(8, LIMIT);
    if needed > LIMIT || all.try_reserve_exact(capacity - all.len()).is_err() {
        too_large().raise();
    }
}

/// # Safety
/// As for `copy_nonoverlapping`, and `len` is one to four times `PIECE`. Pieces overlap where it is less.
#[inline(always)]
unsafe fn in_four_pieces<const PIECE: usize>(from: *const u8, to: *mut u8, len: usize, map: impl Fn(u8) -> u8) {
    let last = len - PIECE;
    let starts = [0, PIECE.min(last), (2 * PIECE).min(last), last];
    let mut pieces = [[0; PIECE]; 4];
    // SAFETY: both have `len` bytes, and no piece starts after the last.
    unsafe {
        for place in 0..4 {
            pieces[place] = from.add(starts[place]).cast::<[u8; PIECE]>().read();
        }
        for byte in pieces.as_flattened_mut() {
            *byte = map(*byte);
        }
        for place in 0..4 {
            to.add(starts[place]).cast::<[u8; PIECE]>().write(pieces[place]);
        }
    }
}

#[test]
fn every_length_is_copied_whole() {
    let (source, mut ours, mut plain): (Vec<u8>, _, _) = ((0..=200).collect(), Vec::new(), Vec::new());
    for len in 0..100 {
        append(&mut ours, &source[len..2 * len]);
        plain.extend_from_slice(&source[len..2 * len]);
    }
    assert_eq!(ours, plain);
}

//! A test for ASCII that suits short text.

/// As `<[u8]>::is_ascii`, with no loop for short text, whose varying lengths a loop would mispredict.
#[inline(always)]
pub(crate) fn is_ascii(bytes: &[u8]) -> bool {
    match bytes.len() {
        8..=32 => high_bits(bytes, u64::from_ne_bytes) & 0x8080_8080_8080_8080 == 0,
        4..8 => high_bits(bytes, u32::from_ne_bytes) & 0x8080_8080 == 0,
        1..4 => high_bits(bytes, u8::from_ne_bytes) & 0x80 == 0,
        _ => bytes.is_ascii(),
    }
}

/// The bits of four words that cover `bytes`, of which there are one to four words' worth.
#[inline(always)]
fn high_bits<const WIDTH: usize, W: std::ops::BitOr<Output = W>>(bytes: &[u8], word: impl Fn([u8; WIDTH]) -> W) -> W {
    let last = bytes.len() - WIDTH;
    let at = |start: usize| word(*bytes[start.min(last)..].first_chunk().expect("no word starts after the last"));
    at(0) | at(WIDTH) | at(2 * WIDTH) | at(last)
}

/// The bytes as text, if they are UTF-8. It is several times quicker than `from_utf8` on short ASCII.
#[inline(always)]
pub fn utf8(bytes: &[u8]) -> Option<&str> {
    // SAFETY: ASCII is UTF-8.
    if is_ascii(bytes) { Some(unsafe { str::from_utf8_unchecked(bytes) }) } else { str::from_utf8(bytes).ok() }
}

#[test]
fn a_high_byte_is_found_at_every_place() {
    for len in 0..70 {
        let mut bytes = vec![b'a'; len];
        assert!(is_ascii(&bytes));
        for place in 0..len {
            bytes[place] = 0x80;
            assert!(!is_ascii(&bytes), "{place} of {len}");
            bytes[place] = 0x7f;
        }
    }
}

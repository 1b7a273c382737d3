//! Seeds and mutations for the fuzz tests. Each has `fuzz` in its path, which is how `tests/stress fuzz` finds it.

pub use fastrand::Rng;

/// Seeded by `UDF_FUZZ_SEED`, or else the same in every run.
pub fn rng() -> Rng {
    Rng::with_seed(std::env::var("UDF_FUZZ_SEED").map_or(0, |seed| seed.parse().expect("UDF_FUZZ_SEED is a number")))
}

/// Drops, repeats, moves or replaces a few parts. New ones come from `stock`.
pub fn damage<T: Clone>(parts: &mut Vec<T>, stock: &[T], rng: &mut Rng) {
    let start = rng.usize(..=parts.len());
    let some = start..parts.len().min(start + rng.usize(1..5));
    match rng.usize(..12) {
        0 => parts.truncate(start),
        1 | 2 => drop(parts.drain(some)),
        3 | 4 => {
            let (copy, place) = (parts[some].to_vec(), rng.usize(..=parts.len()));
            parts.splice(place..place, copy);
        }
        5 => rng.shuffle(&mut parts[some]),
        6 | 7 => parts.insert(start, stock[rng.usize(..stock.len())].clone()),
        8 => parts[some].fill(stock[rng.usize(..stock.len())].clone()),
        _ => parts[some].iter_mut().take(1).for_each(|part| *part = stock[rng.usize(..stock.len())].clone()),
    }
}

/// A copy of a binary message with up to three faults, which are often the bytes of extreme numbers.
pub fn damaged_bytes(message: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut copy = message.to_vec();
    for _ in 0..rng.usize(1..4) {
        let stock = [0, 1, 0x7f, 0x80, 0xff, rng.u8(..), message[rng.usize(..message.len())]];
        damage(&mut copy, &stock, rng);
    }
    copy
}

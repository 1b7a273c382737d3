//! The form that a `numeric` has on disk, which `pg_upgrade` keeps from changing: a header, and digits in base 10,000.

use udf_runtime::Decimal;

const BASE: u128 = 10_000;
const NEGATIVE: u16 = 0x4000;
const SHORT: u16 = 0x8000;
const SPECIAL: u16 = 0xC000;
const SHORT_NEGATIVE: u16 = 0x2000;
const MOST_DIGITS: u32 = 38;

/// `None` for NaN, an infinity, or more digits than a decimal of ours has.
pub(super) fn decode(bytes: &[u8]) -> Option<Decimal> {
    let mut words = bytes.as_chunks().0.iter().map(|word| u16::from_le_bytes(*word));
    let header = words.next()?;
    let (is_negative, shown, weight) = match header & SPECIAL {
        SPECIAL => return None,
        SHORT => (header & SHORT_NEGATIVE != 0, header >> 7 & 0x3F, ((header << 9) as i16) >> 9),
        sign => (sign == NEGATIVE, header & 0x3FFF, words.next()? as i16),
    };
    let (mut digits, mut scale) = (0_u128, -4 * (i32::from(weight) + 1));
    let last = words.next_back();
    for word in words {
        (digits, scale) = (digits.checked_mul(BASE)?.checked_add(word.into())?, scale + 4);
    }
    // The last word is filled up with zeros, which may be past our digits.
    if let Some(mut word) = last {
        let mut places = 4;
        while places > 0 && word % 10 == 0 {
            (word, places) = (word / 10, places - 1);
        }
        (digits, scale) = (digits.checked_mul(10_u128.pow(places))?.checked_add(word.into())?, scale + places as i32);
    }
    let at = |wanted: i32| match digits {
        0 => (wanted <= MOST_DIGITS as i32).then_some((0, wanted)),
        _ => {
            let digits = digits.checked_mul(10_u128.checked_pow((wanted - scale).try_into().ok()?)?)?;
            (digits < 10_u128.pow(MOST_DIGITS) && wanted <= MOST_DIGITS as i32).then_some((digits as i128, wanted))
        }
    };
    // A product keeps zeros at its end, which are no reason to refuse it.
    let (mantissa, scale) = at(shown.into()).or_else(|| at(if digits == 0 { 0 } else { scale.max(0) }))?;
    Some(Decimal::new(if is_negative { -mantissa } else { mantissa }, scale as i8))
}

/// In the short form, which holds every decimal of ours.
pub(super) fn encode(decimal: Decimal) -> Vec<u8> {
    let (mut rest, scale) = (decimal.mantissa().unsigned_abs(), i32::from(decimal.scale()));
    // The lowest word gets the zeros that bring the point to the edge of a word.
    let padding = (-scale).rem_euclid(4);
    let (mut words, mut taken) = (Vec::new(), BASE / 10_u128.pow(padding as u32));
    while rest > 0 {
        words.push((rest % taken * (BASE / taken)) as u16);
        (rest, taken) = (rest / taken, BASE);
    }
    let weight = if words.is_empty() { 0 } else { words.len() as i32 - 1 - (scale + padding) / 4 };
    let sign = if decimal.mantissa() < 0 { SHORT_NEGATIVE } else { 0 };
    let header = SHORT | sign | (scale.max(0) as u16) << 7 | weight as u16 & 0x7F;
    let significant = &words[words.iter().take_while(|word| **word == 0).count()..];
    [header].iter().chain(significant.iter().rev()).flat_map(|word| word.to_le_bytes()).collect()
}

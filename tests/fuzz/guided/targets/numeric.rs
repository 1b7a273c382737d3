//! PostgreSQL's `numeric` holds each decimal of ours, and one that is read has the value of its digits.

#![no_main]

#[path = "../../../../udf-runtime/hosts/postgres/src/values/numeric.rs"]
mod numeric;

use udf_guided::target;
use udf_runtime::Decimal;

target!(seeds, check);

const LIMIT: i128 = 10_i128.pow(38);

fn seeds() -> Vec<Vec<u8>> {
    let short = [(0, 0), (-15, 1), (LIMIT - 1, 38), (12, -5)].map(|(n, scale)| numeric::encode(Decimal::new(n, scale)));
    // -1.5 in the long form.
    let long = [0x4001_u16, 0, 1, 5000].iter().flat_map(|word| word.to_le_bytes()).collect();
    short.into_iter().chain([long]).collect()
}

/// The nearest double, by way of text. `None` if a word is not four digits, which no server writes.
fn magnitude(bytes: &[u8]) -> Option<f64> {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|word| u16::from_le_bytes(*word)));
    let (weight, words) = match words[0] >> 15 {
        1 => (i32::from(words[0] & 0x3F) - i32::from(words[0] & 0x40), &words[1..]),
        _ => (i32::from(words[1] as i16), &words[2..]),
    };
    let digits: Option<String> = words.iter().map(|word| (*word < 10_000).then(|| format!("{word:04}"))).collect();
    format!("0.{}e{}", digits?, 4 * (weight + 1)).parse().ok()
}

fn check(input: &[u8]) -> Option<()> {
    if let Some((mantissa, [scale, ..])) = input.split_first_chunk() {
        let decimal = Decimal::new(i128::from_le_bytes(*mantissa) % LIMIT, *scale as i8 % 39);
        let read = numeric::decode(&numeric::encode(decimal));
        // A negative scale can make it more than 38 digits.
        assert!(read == Some(decimal) || (read.is_none() && decimal.to_f64().abs() >= 1e38), "{decimal}: {read:?}");
    }
    let decimal = numeric::decode(input)?;
    assert!(decimal.mantissa().abs() < LIMIT && (0..=38).contains(&decimal.scale()));
    assert_eq!(decimal.to_string().parse::<f64>().unwrap().abs(), magnitude(input)?);
    let again = numeric::decode(&numeric::encode(decimal)).unwrap();
    assert_eq!((again.mantissa(), again.scale()), (decimal.mantissa(), decimal.scale()));
    Some(())
}

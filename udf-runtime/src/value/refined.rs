//! What makes text a variant or a UUID, and a bag a vector.

use super::{Value, abridged};
use crate::error::Error;

/// Where the hyphens stand in a UUID's text.
const HYPHENS: [usize; 4] = [8, 13, 18, 23];

/// The position of the label that `text` is, or else of the only one that it is in another letter case.
pub(crate) fn variant_of(labels: &[impl AsRef<str>], text: &str) -> Result<usize, Error> {
    let labels = || labels.iter().map(AsRef::as_ref);
    let alike = || {
        let mut alike = labels().enumerate().filter(|(_, label)| label.eq_ignore_ascii_case(text));
        alike.next().filter(|_| alike.next().is_none()).map(|(position, _)| position)
    };
    labels().position(|label| label == text).or_else(alike).ok_or_else(|| {
        let known = abridged(&Value::Tuple(labels().map(Value::from).collect()));
        Error::bad_row(format!("{} is not one of the variants {known}", abridged(&text.into())))
    })
}

/// Takes either letter case, with or without hyphens, braces or `urn:uuid:`.
pub(super) fn parse_uuid(text: &str) -> Result<Value<'static>, Error> {
    let bare = text.trim();
    let bare = bare
        .strip_prefix('{')
        .and_then(|bare| bare.strip_suffix('}'))
        .or(bare.strip_prefix("urn:uuid:"))
        .unwrap_or(bare);
    let has_hyphens = bare.len() == 36 && HYPHENS.iter().all(|at| bare.as_bytes()[*at] == b'-');
    let mut digits = bare.chars().enumerate().filter(|(at, _)| !(has_hyphens && HYPHENS.contains(at)));
    let number = digits.try_fold(0u128, |number, (_, digit)| Some(number << 4 | u128::from(digit.to_digit(16)?)));
    match number.filter(|_| has_hyphens || bare.len() == 32) {
        Some(number) => Ok(number.to_be_bytes().to_vec().into()),
        None => {
            Err(Error::bad_row(format!("{} is not a UUID, which has 32 hexadecimal digits", abridged(&text.into()))))
        }
    }
}

/// The usual text of a `uuid` value, for an engine that lacks the type.
///
/// # Errors
/// There are not 16 bytes.
pub fn uuid_text(bytes: &[u8]) -> Result<String, Error> {
    let bytes = bytes.try_into().map_err(|_| Error::bad_row(format!("a UUID has 16 bytes, not {}", bytes.len())))?;
    let mut text = String::with_capacity(36);
    for digit in (0..32).rev().map(|place| (u128::from_be_bytes(bytes) >> (4 * place)) as usize & 15) {
        text.extend(HYPHENS.contains(&text.len()).then_some('-'));
        text.push(b"0123456789abcdef"[digit].into());
    }
    Ok(text)
}

#[inline]
pub(crate) fn check_length(given: usize, wanted: Option<usize>) -> Result<(), Error> {
    match wanted {
        Some(wanted) if wanted != given => Err(Error::bad_row(format!("the vector's length is {given}, not {wanted}"))),
        _ => Ok(()),
    }
}

#[cold]
pub(crate) fn null_in_vector(position: usize) -> Error {
    Error::bad_row(format!("element {} of the vector is null", position + 1))
}

pub(super) fn vector(numbers: Vec<Value<'_>>, length: Option<usize>) -> Result<Value<'_>, Error> {
    check_length(numbers.len(), length)?;
    numbers.iter().position(Value::is_null).map_or(Ok(Value::Bag(numbers)), |position| Err(null_in_vector(position)))
}

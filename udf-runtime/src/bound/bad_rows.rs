//! The rule of `try_`: a row's error becomes null, and nothing else does.

use std::ops::Range;

use arrow_array::{ArrayRef, new_null_array};
use arrow_schema::DataType;

use crate::column::concat;
use crate::error::{Error, ErrorKind};
use crate::registry::Function;

/// Whether the row that had this error gives null instead. That goes for a value that a host cannot read or write, too.
#[inline]
pub fn catches(function: &Function, error: &Error) -> bool {
    function.is_try() && error.kind() == ErrorKind::Row
}

/// The results of a batch that gave up with `error`, with null for each row that fails when it is alone.
///
/// A part shrinks to the blamed row, or by half, when it fails, and doubles when it passes. So a few bad rows cost a few
/// calls each, and many cost one each.
#[cold]
pub(crate) fn around_bad_rows(
    function: &Function,
    error: Error,
    (rows, data_type): (usize, &DataType),
    mut attempt: impl FnMut(Range<usize>) -> Result<ArrayRef, Error>,
) -> Result<ArrayRef, Error> {
    let (mut parts, mut start, mut len, mut outcome) = (Vec::new(), 0, rows, Err(error));
    loop {
        match outcome {
            Ok(part) => {
                parts.push(part);
                (start, len) = (start + len, len * 2);
            }
            Err(error) if !catches(function, &error) => {
                return Err(match error.row().or((len == 1 && rows > 1).then_some(0)) {
                    Some(row) => error.at_row(start + row),
                    None => error,
                });
            }
            Err(_) if len <= 1 => {
                parts.push(new_null_array(data_type, len));
                start += len;
            }
            Err(error) => len = error.row().filter(|row| *row < len).unwrap_or(len / 2).max(1),
        }
        if start == rows {
            return concat(&parts);
        }
        len = len.min(rows - start);
        outcome = attempt(start..start + len);
    }
}

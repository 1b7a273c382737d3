//! How much of an argument is read at once.
//!
//! DuckDB's rows may share one long list or text, and Arrow's each have their own, so a small chunk can be a huge array.

use std::ops::Range;

use udf_runtime::Error;
use udf_runtime::host::Budget;

use crate::Result;

/// Rows are read together only while they take less than this.
pub(super) const MOST_BYTES_TOGETHER: usize = 1 << 27;

/// What the widest item of a list takes.
pub(super) const ITEM_BYTES: usize = 16;

/// How many rows are being read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    OneRow,
    SeveralRows,
}

impl Extent {
    /// Comes before that many bytes are read.
    pub(super) fn check(self, bytes: usize) -> Result<()> {
        if self == Self::SeveralRows && bytes > MOST_BYTES_TOGETHER {
            return Err(too_many_rows());
        }
        Budget::default().spend(bytes).map_err(|_| {
            Error::execution(format!(
                "an argument of {bytes} bytes is past the limit of 2 GiB, or of the memory that is left"
            ))
        })
    }
}

pub(super) fn too_many_rows() -> Error {
    Error::execution("these rows are too large to read together")
}

/// Does `work` for all the rows, in smaller parts if they are too large to read together.
pub(crate) fn in_parts(rows: Range<usize>, work: &mut impl FnMut(Range<usize>) -> Result<()>) -> Result<()> {
    match work(rows.clone()) {
        Err(error) if rows.len() > 1 && error == too_many_rows() => {
            let middle = rows.start.midpoint(rows.end);
            in_parts(rows.start..middle, work).and_then(|()| in_parts(middle..rows.end, work))
        }
        outcome => outcome,
    }
}

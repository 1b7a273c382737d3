//! Cuts columns, whose chunks need not line up, into batches.

use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::{Error, Function, Input};

/// Runs `work` on up to `most` rows at a time, within one chunk of each column. A column of one row stands for every row.
pub(crate) fn each_batch(
    function: &Function,
    columns: &[Vec<ArrayRef>],
    most: usize,
    mut work: impl FnMut(Vec<Input>, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut left = rows(columns).map_err(|error| error.of_function(function))?;
    let mut cursors: Vec<Cursor<'_>> = columns.iter().map(|chunks| Cursor::new(chunks, left)).collect();
    while left > 0 {
        let rows = cursors.iter().map(Cursor::in_chunk).fold(left.min(most), usize::min);
        work(cursors.iter_mut().map(|cursor| cursor.take(rows)).collect(), rows)?;
        left -= rows;
    }
    Ok(())
}

fn rows(columns: &[Vec<ArrayRef>]) -> Result<usize, Error> {
    let lengths = columns.iter().map(|chunks| chunks.iter().map(|chunk| chunk.len()).sum::<usize>());
    let mut lengths = lengths.filter(|length| *length != 1);
    let rows = lengths.next().unwrap_or(1);
    match lengths.find(|length| *length != rows) {
        None => Ok(rows),
        Some(other) => Err(Error::execution(format!("its arguments have different lengths: {rows} and {other}"))),
    }
}

/// The rows of a column that are yet to be read.
struct Cursor<'a> {
    chunks: &'a [ArrayRef],
    offset: usize,
    is_constant: bool,
}

impl<'a> Cursor<'a> {
    fn new(chunks: &'a [ArrayRef], rows: usize) -> Self {
        Self { chunks, offset: 0, is_constant: rows > 1 && matches!(chunks, [only] if only.len() == 1) }
    }

    fn in_chunk(&self) -> usize {
        if self.is_constant { usize::MAX } else { self.chunks[0].len() - self.offset }
    }

    fn take(&mut self, rows: usize) -> Input {
        let chunk = &self.chunks[0];
        if self.is_constant {
            return Input::Constant(chunk.clone());
        }
        let taken = if rows == chunk.len() { chunk.clone() } else { chunk.slice(self.offset, rows) };
        self.offset += rows;
        if self.offset == chunk.len() {
            (self.chunks, self.offset) = (&self.chunks[1..], 0);
        }
        Input::Column(taken)
    }
}

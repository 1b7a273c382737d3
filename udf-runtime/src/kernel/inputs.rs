//! Opens a batch's arrays for a row loop.

use std::cell::Cell;

use arrow_buffer::NullBuffer;

use crate::column::{BLOCK, Column};
use crate::contract::{Batch, Input};
use crate::error::Error;
use crate::types::{Kind, Shape, Shapes};
use crate::value::temporal::out_of_range;

/// A column for each parameter, and the rows at which all of them can be read.
pub(super) struct Opened {
    pub(super) columns: Vec<Column>,
    pub(super) live: Live,
}

/// A word of bits for each block of rows.
pub(super) struct Live {
    /// Empty when every row is live.
    words: Vec<u64>,
    pub(super) rows: usize,
}

impl Live {
    pub(super) fn blocks(&self) -> usize {
        self.rows.div_ceil(BLOCK)
    }

    pub(super) fn is_all(&self) -> bool {
        self.words.is_empty()
    }

    /// The live rows of a block, with none past the end of the batch.
    #[inline(always)]
    pub(super) fn word(&self, block: usize) -> u64 {
        match self.words.get(block) {
            Some(word) => *word,
            None => u64::MAX >> BLOCK.saturating_sub(self.rows - block * BLOCK),
        }
    }

    #[inline(always)]
    pub(super) fn has(&self, row: usize) -> bool {
        self.words.get(row / BLOCK).is_none_or(|word| word >> (row % BLOCK) & 1 == 1)
    }

    fn exclude(&mut self, nulls: &NullBuffer, is_constant: bool) {
        if nulls.null_count() == 0 {
            return;
        }
        if is_constant {
            self.words = vec![0; self.blocks()];
            return;
        }
        let chunks = nulls.inner().bit_chunks();
        if self.words.is_empty() {
            self.words = chunks.iter_padded().collect();
        } else {
            self.words.iter_mut().zip(chunks.iter_padded()).for_each(|(word, valid)| *word &= valid);
        }
    }
}

impl Opened {
    /// A job opens its columns itself, for the very types that its loop reads. Its caller owns the slot, so that
    /// results can borrow from them.
    #[inline(never)]
    pub(super) fn within<'a>(slot: &'a mut Option<Self>, batch: &Batch<'_>, shapes: Shapes) -> Result<&'a Self, Error> {
        Ok(slot.insert(Self::new(batch, shapes)?))
    }

    pub(super) fn new(batch: &Batch<'_>, shapes: Shapes) -> Result<Self, Error> {
        let mut live = Live { words: Vec::new(), rows: batch.rows };
        if let Some(mask) = &batch.live {
            live.exclude(mask, false);
        }
        let mut far_dates = Vec::new();
        let mut open = |input: &Input, shape: &Shape| {
            let (mut column, is_constant) = match input {
                Input::Column(array) => (Column::new(array, shape)?, false),
                Input::Constant(array) => (Column::new(array, shape)?.repeating(batch.rows)?, true),
            };
            if !is_constant && column.len() != batch.rows {
                return Err(Error::execution("a column is not as long as its batch"));
            }
            let is_excluded = |nulls: &NullBuffer| {
                !is_constant && batch.live.as_ref().is_some_and(|live| live.inner().ptr_eq(nulls.inner()))
            };
            if let Some(nulls) = column.nulls.as_ref().filter(|nulls| !shape.takes_null() && !is_excluded(nulls)) {
                live.exclude(nulls, is_constant);
            }
            if shape.takes_null() {
                column.list_valid_words();
            }
            // The loop does not check a date. It does check a datetime, but by unwinding, which is too slow for `try_`.
            if (batch.is_try || shape.kind() == Kind::Date)
                && let Some(fitting) = column.within_calendar(shape)
            {
                if batch.is_try { live.exclude(&fitting, is_constant) } else { far_dates.push((fitting, is_constant)) }
            }
            Ok(column)
        };
        let mut columns = Vec::with_capacity(batch.inputs.len());
        let mut inputs = batch.inputs.iter();
        for shape in shapes.iter() {
            columns.push(match shape {
                Shape::Rest(inner) => {
                    Column::tail(inputs.by_ref().map(|input| open(input, inner)).collect::<Result<_, _>>()?)
                }
                _ => open(inputs.next().ok_or_else(|| Error::execution("the batch has too few columns"))?, shape)?,
            });
        }
        let is_far = |row: usize| {
            far_dates.iter().any(|(fitting, is_constant)| fitting.is_null(if *is_constant { 0 } else { row }))
        };
        if !far_dates.is_empty()
            && let Some(row) = (0..batch.rows).find(|row| live.has(*row) && is_far(*row))
        {
            return Err(out_of_range("date").at_row(row));
        }
        Ok(Self { columns, live })
    }
}

/// Runs one row's work, and notes the row if it panics. That costs nothing otherwise: it is only a landing pad.
#[inline(always)]
pub(super) fn at_row<T>(row: usize, unwound_at: &Cell<Option<usize>>, work: impl FnOnce() -> T) -> T {
    struct Note<'a>(usize, &'a Cell<Option<usize>>);

    impl Drop for Note<'_> {
        #[inline(always)]
        fn drop(&mut self) {
            self.1.set(Some(self.0));
        }
    }

    let note = Note(row, unwound_at);
    let result = work();
    std::mem::forget(note);
    result
}

//! The row loops of scalar functions.

use std::cell::Cell;
use std::fmt::Display;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, needs_drop};

use super::inputs::{Live, at_row};
use super::simd::Loop;
use crate::column::{BLOCK, Builder, Column};
use crate::typed::{Args, Output};
use crate::{Error, ErrorKind};

/// What both loops need. Each must be given columns that were opened for `A`, and their live rows.
pub(super) struct Rows<'j, A, F> {
    pub(super) body: F,
    pub(super) live: &'j Live,
    pub(super) is_try: bool,
    pub(super) unwound_at: &'j Cell<Option<usize>>,
    pub(super) arguments: PhantomData<A>,
}

/// The loop for numbers and booleans. It writes to reserved memory, which must have room for whole blocks.
pub(super) struct Fixed<'j, A, F, const VOLATILE: bool> {
    pub(super) rows: Rows<'j, A, F>,
    /// Left empty while every row is valid.
    pub(super) validity: &'j mut Vec<u64>,
}

/// The first row that failed. Without an error, the row is run again for its message.
pub(super) type Failure = (usize, Option<Error>);

impl<A, R, E, F, const VOLATILE: bool> Loop<[Column], [MaybeUninit<u8>]> for Fixed<'_, A, F, VOLATILE>
where
    A: Args,
    R: Output,
    E: Display,
    F: Fn(A, &mut Builder) -> Result<R, E>,
{
    type Result = Result<(), Failure>;

    #[inline(always)]
    unsafe fn run(self, columns: &[Column], output: &mut [MaybeUninit<u8>]) -> Self::Result {
        let Rows { body, live, is_try, unwound_at, .. } = self.rows;
        let width = const { R::STORAGE.width() };
        let output = output.as_mut_ptr().cast::<u8>();
        let mut unused = Builder::unused();
        let mut kept = None;
        for block in 0..live.blocks() {
            let (start, wanted) = (block * BLOCK, live.word(block));
            let (mut nulls, mut failed, mut trues) = (0u64, 0u64, 0u64);
            macro_rules! step {
                ($offset:expr) => {{
                    let offset: usize = $offset;
                    // SAFETY: the row is live, and the output has room for its block.
                    let (valid, is_true) = at_row(
                        start + offset,
                        unwound_at,
                        #[inline(always)]
                        || unsafe {
                            let result = body(A::read(columns, start, offset), &mut unused);
                            failed |= u64::from(result.is_err()) << offset;
                            // An error that costs nothing to drop is only a flag here, so that the loop has no branch.
                            if let (true, Err(error)) = (VOLATILE || needs_drop::<E>(), &result)
                                && !is_try
                                && kept.is_none()
                            {
                                kept = Some(Error::value(error));
                            }
                            result.ok().store(output.add((start + offset) * width))
                        },
                    );
                    nulls |= u64::from(!valid) << offset;
                    trues |= u64::from(is_true) << offset;
                }};
            }
            if wanted == u64::MAX {
                for offset in 0..BLOCK {
                    step!(offset);
                }
            } else {
                // SAFETY: the output has room for the block.
                unsafe { output.add(start * width).write_bytes(0, BLOCK * width) };
                let mut left = wanted;
                while left != 0 {
                    step!(left.trailing_zeros() as usize);
                    left &= left - 1;
                }
            }
            if width == 0 {
                // SAFETY: booleans have a word for each block.
                unsafe { output.cast::<u64>().add(block).write(trues.to_le()) };
            }
            if nulls != 0 || !live.is_all() {
                if failed != 0 && !is_try {
                    return Err((start + failed.trailing_zeros() as usize, kept));
                }
                if self.validity.is_empty() {
                    self.validity.resize(live.blocks(), u64::MAX);
                }
                self.validity[block] = (wanted & !nulls).to_le();
            }
        }
        Ok(())
    }
}

/// The loop for every other result.
pub(super) struct Appended<'j, A, F>(pub(super) Rows<'j, A, F>);

impl<A, R, E, F> Loop<[Column], Builder> for Appended<'_, A, F>
where
    A: Args,
    R: Output,
    E: Display,
    F: Fn(A, &mut Builder) -> Result<R, E>,
{
    type Result = Result<(), Error>;

    #[inline(always)]
    unsafe fn run(self, columns: &[Column], builder: &mut Builder) -> Self::Result {
        let Rows { body, live, is_try, unwound_at, .. } = self.0;
        for block in 0..live.blocks() {
            let (start, wanted) = (block * BLOCK, live.word(block));
            for offset in 0..BLOCK.min(live.rows - start) {
                if wanted >> offset & 1 == 0 {
                    builder.push_null();
                    continue;
                }
                let row = start + offset;
                // SAFETY: the row is live.
                let appended = at_row(
                    row,
                    unwound_at,
                    #[inline(always)]
                    || match body(unsafe { A::read(columns, start, offset) }, builder) {
                        Ok(result) => result.append(builder).map_err(Some),
                        Err(_) if is_try => Err(None),
                        Err(error) => Err(Some(Error::value(error))),
                    },
                );
                if let Err(error) = appended {
                    recover(builder, row, error, is_try)?;
                }
            }
        }
        Ok(())
    }
}

/// Makes a failed row null in a `try_` call, with nothing of it left behind.
#[inline(never)]
fn recover(builder: &mut Builder, row: usize, error: Option<Error>, is_try: bool) -> Result<(), Error> {
    match error {
        Some(error) if !is_try || error.kind() != ErrorKind::Row => Err(error.at_row(row)),
        _ => {
            builder.truncate(row);
            builder.push_null();
            Ok(())
        }
    }
}

//! The row loops of scalar functions.

use std::cell::Cell;
use std::fmt::Display;
use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};

use super::inputs::{Live, at_row};
use super::simd::Loop;
use crate::column::{BLOCK, Builder, Column, ROWS_AHEAD};
use crate::error::{Error, ErrorKind};
use crate::typed::{Args, Output, Slot};

/// In a block. With more, visiting only the live rows is faster.
const FEW_NULLS: u32 = 16;

/// What both loops need. Each must be given columns that were opened for `A`, and their live rows.
pub(super) struct Rows<'j, A, F> {
    pub(super) body: F,
    pub(super) live: &'j Live,
    pub(super) is_try: bool,
    pub(super) unwound_at: &'j Cell<Option<usize>>,
    pub(super) arguments: PhantomData<A>,
}

/// The loop for numbers and booleans. It writes to reserved memory, which must have room for whole blocks.
///
/// Unless it is `CAREFUL`, an error is only a flag, so that the loop has no branch. It then stops at that block.
pub(super) struct Fixed<'j, 'v, A, F, const CAREFUL: bool> {
    pub(super) rows: &'v Rows<'j, A, F>,
    pub(super) first_block: usize,
    /// Left empty while every row is valid.
    pub(super) validity: &'v mut Vec<u64>,
}

/// Why a [`Fixed`] loop did not reach the end.
pub(super) enum Stop {
    AtBlock(usize),
    Failed(Error),
}

impl<A, R, E, F, const CAREFUL: bool> Loop<[Column], [MaybeUninit<u64>]> for Fixed<'_, '_, A, F, CAREFUL>
where
    A: Args,
    R: Output,
    E: Display,
    F: Fn(A, &mut Builder) -> Result<R, E>,
{
    type Result = Result<(), Stop>;

    #[inline(always)]
    unsafe fn run(self, columns: &[Column], output: &mut [MaybeUninit<u64>]) -> Self::Result {
        let Rows { ref body, live, is_try, unwound_at, .. } = *self.rows;
        let width = const { R::STORAGE.width() };
        let has_nulls = const { CAREFUL || R::SHAPE.holds_null() };
        let output = output.as_mut_ptr().cast::<u8>();
        // The body of a fixed-width result never writes to it, so it owns nothing.
        let mut unused = ManuallyDrop::new(Builder::unused());
        let (blocks, is_all) = (live.blocks(), live.is_all());
        let whole_blocks = if is_all { live.rows / BLOCK } else { 0 };
        for block in self.first_block..blocks {
            let (start, wanted) = (block * BLOCK, if block < whole_blocks { u64::MAX } else { live.word(block) });
            let (mut nulls, mut trues, mut has_failed) = (0u64, 0u64, false);
            let slot = |offset: usize| Slot { column: output, row: start + offset, rows: blocks * BLOCK };
            macro_rules! step {
                ($offset:expr, $source:expr, $arguments:expr) => {{
                    let offset: usize = $offset;
                    let stored = at_row(
                        start + $source,
                        unwound_at,
                        #[inline(always)]
                        // SAFETY: the arguments are of a live row, and the output has room for the block.
                        || unsafe {
                            match body($arguments, &mut unused) {
                                Err(error) if CAREFUL && !is_try => Err(Error::bad_row(error)),
                                result => {
                                    has_failed |= result.is_err();
                                    Ok(R::store(result.ok(), slot(offset)))
                                }
                            }
                        },
                    );
                    let (is_valid, is_true) = stored.map_err(|error| Stop::Failed(error.at_row(start + offset)))?;
                    nulls |= u64::from(has_nulls && !is_valid) << offset;
                    trues |= u64::from(is_true) << offset;
                }};
            }
            if wanted == u64::MAX {
                for offset in 0..BLOCK {
                    step!(offset, offset, A::read(columns, start, offset));
                }
            } else {
                // SAFETY: the columns were opened for `A`.
                unsafe { A::prefetch(columns, start + ROWS_AHEAD) };
                if const { !CAREFUL && A::ARE_PLAIN } && start + BLOCK <= live.rows && wanted.count_zeros() <= FEW_NULLS
                {
                    // A live row stands in for each null, so the loop has no branch and the body sees only real rows.
                    let stand_in = wanted.trailing_zeros() as usize;
                    for offset in 0..BLOCK {
                        let is_live = wanted >> offset & 1 == 1;
                        let source = select_unpredictable(is_live, offset, stand_in);
                        // Vector code must choose among values. A body that can fail is seldom that, and chooses a place.
                        step!(
                            offset,
                            source,
                            if const { size_of::<Option<E>>() == 0 } {
                                A::select(is_live, A::read(columns, start, offset), A::read(columns, start, stand_in))
                            } else {
                                A::read(columns, start, source)
                            }
                        );
                    }
                } else {
                    // SAFETY: the output has room for the block.
                    (0..BLOCK).for_each(|offset| _ = unsafe { R::store(None, slot(offset)) });
                    let mut left = wanted;
                    while left != 0 {
                        let offset = left.trailing_zeros() as usize;
                        step!(offset, offset, A::read(columns, start, offset));
                        left &= left - 1;
                    }
                }
            }
            if has_failed && !CAREFUL {
                return Err(Stop::AtBlock(block));
            }
            if width == 0 {
                // SAFETY: booleans have a word for each block.
                unsafe { output.cast::<u64>().add(block).write((trues & wanted).to_le()) };
            }
            if nulls != 0 || !is_all {
                if self.validity.is_empty() {
                    self.validity.resize(blocks, u64::MAX);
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
                        Err(error) => Err(Some(Error::bad_row(error))),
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

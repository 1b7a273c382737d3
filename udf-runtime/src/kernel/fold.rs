//! The row loops of aggregates.

use std::cell::Cell;
use std::marker::PhantomData;

use super::inputs::{Live, Opened, at_row};
use super::placed::{at, is_placeable};
use super::row_entry::wrong_values;
use super::simd::{Loop, baseline, dispatch};
use crate::column::{BLOCK, Column, ROWS_AHEAD};
use crate::contract::Batch;
use crate::error::Error;
use crate::typed::{AllBorrow, Args, Unfit, has_null, packed};
use crate::value::{self, Value};

pub(super) type FoldEntry<C, S> = for<'a> fn(&'a C, FoldJob<'a, '_, S>) -> Result<(), Error>;

/// Rows to add to states, or to take back from them. It is a reference, since copying a row's job would stall.
pub struct FoldJob<'a, 'job, S>(pub(super) &'job mut Fold<'a, S>);

pub(super) enum Fold<'a, S> {
    Row(&'a [Value<'a>], &'a mut S),
    /// It stays as it is if the parameters cannot take them.
    Cells(&'a [value::Cell<&'a [u8]>], &'a mut S),
    Single(Input<'a>, &'a mut S),
    /// With the group of each row.
    Grouped(Input<'a>, &'a [usize], &'a mut [S]),
    /// With the address of each row's state, which the host has vouched for.
    Placed(Input<'a>, &'a [usize]),
    /// With what is shown the state after each row, live or not.
    Running(Input<'a>, &'a mut S, &'a mut dyn FnMut(&S) -> Result<(), Error>),
    Taken,
}

pub(super) struct Input<'a> {
    pub(super) slot: &'a mut Option<Opened>,
    pub(super) batch: &'a Batch<'a>,
}

impl<'a, S> FoldJob<'a, '_, S> {
    /// Runs the row loop.
    #[inline]
    pub fn run<A: Args + AllBorrow<'a>>(self, body: impl Fn(&mut S, A) -> Result<(), Error>) -> Result<(), Error> {
        let Fold::Cells(cells, state) = self.0 else { return self.run_otherwise(body) };
        // SAFETY: the cells' bytes live for `'a`.
        let Some(arguments) = (unsafe { A::from_cells(cells) }) else { return Ok(()) };
        let outcome = body(state, arguments);
        *self.0 = Fold::Taken;
        outcome
    }

    /// Apart, so that a row of cells does not pay for this function's frame.
    #[inline(never)]
    fn run_otherwise<A: Args + AllBorrow<'a>>(
        self,
        body: impl Fn(&mut S, A) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // SAFETY: the values and the columns live for `'a`, and the columns were opened for the body's parameters.
        unsafe {
            match std::mem::replace(self.0, Fold::Taken) {
                Fold::Row(values, _) if const { A::SHAPES.has_inside() } && has_null(values, A::SHAPES) => Ok(()),
                Fold::Row(values, state) => {
                    // They outlive the body, and a state borrows nothing.
                    let packed = if const { A::SHAPES.has_slice() } { Some(packed(values, A::SHAPES)) } else { None };
                    match A::from_values(packed.as_deref().unwrap_or(values)) {
                        Ok(arguments) => body(state, arguments),
                        Err(Unfit::Null) => Ok(()),
                        Err(Unfit::Type) => Err(wrong_values()),
                    }
                }
                Fold::Single(input, state) => {
                    let (rows, columns) = input.rows(
                        #[inline(always)]
                        |state: &mut S, _, arguments| body(state, arguments),
                    )?;
                    dispatch(rows, columns, state)
                }
                Fold::Grouped(input, groups, states) => {
                    assert_eq!(groups.len(), input.batch.rows, "each row needs a group");
                    let (rows, columns) = input.rows(
                        #[inline(always)]
                        move |states: &mut [S], row, arguments| {
                            body(&mut states[*groups.get_unchecked(row)], arguments)
                        },
                    )?;
                    // Scattered updates gain nothing from vectors.
                    baseline(rows, columns, states)
                }
                Fold::Placed(input, addresses) if const { is_placeable::<S>() } => {
                    assert_eq!(addresses.len(), input.batch.rows, "each row needs a state");
                    let (rows, columns) = input.rows(
                        #[inline(always)]
                        move |(): &mut (), row, arguments| body(&mut *at(*addresses.get_unchecked(row)), arguments),
                    )?;
                    baseline(rows, columns, &mut ())
                }
                Fold::Running(Input { slot, batch }, state, emit) => {
                    let Opened { columns, live } = Opened::within(slot, batch, A::SHAPES)?;
                    (0..live.rows).try_for_each(|row| {
                        let step = || {
                            if live.has(row) {
                                body(state, A::read(columns, row - row % BLOCK, row % BLOCK))?;
                            }
                            emit(state)
                        };
                        at_row(row, &batch.unwound_at, step).map_err(|error| error.at_row(row))
                    })
                }
                _ => unreachable!("such a state is never placed, and cells never come here"),
            }
        }
    }
}

impl<'a, S> Fold<'a, S> {
    /// Says whether the rows were taken.
    #[inline(always)]
    pub(super) fn run<C>(mut self, entry: FoldEntry<C, S>, context: &'a C) -> Result<bool, Error> {
        entry(context, FoldJob(&mut self)).map(|()| matches!(self, Fold::Taken))
    }
}

impl<'a> Input<'a> {
    #[inline]
    fn rows<A: Args, F>(self, step: F) -> Result<(Rows<'a, A, F>, &'a [Column]), Error> {
        let Opened { columns, live } = Opened::within(self.slot, self.batch, A::SHAPES)?;
        Ok((Rows { step, live, unwound_at: &self.batch.unwound_at, arguments: PhantomData }, columns))
    }
}

/// Must be given columns that were opened for `A`, and their live rows.
struct Rows<'j, A, F> {
    step: F,
    live: &'j Live,
    unwound_at: &'j Cell<Option<usize>>,
    arguments: PhantomData<A>,
}

impl<A: Args, Out: ?Sized, F: Fn(&mut Out, usize, A) -> Result<(), Error>> Loop<[Column], Out> for Rows<'_, A, F> {
    type Result = Result<(), Error>;

    #[inline(always)]
    unsafe fn run(self, columns: &[Column], states: &mut Out) -> Self::Result {
        for block in 0..self.live.blocks() {
            let (start, mut left) = (block * BLOCK, self.live.word(block));
            // SAFETY: the columns were opened for `A`.
            unsafe { A::prefetch(columns, start + ROWS_AHEAD) };
            macro_rules! step {
                ($offset:expr) => {{
                    let (offset, row) = ($offset, start + $offset);
                    at_row(
                        row,
                        self.unwound_at,
                        #[inline(always)]
                        // SAFETY: the row is live.
                        || (self.step)(states, row, unsafe { A::read(columns, start, offset) }),
                    )
                    .map_err(|error| error.at_row(row))?;
                }};
            }
            if left == u64::MAX {
                for offset in 0..BLOCK {
                    step!(offset);
                }
                continue;
            }
            while left != 0 {
                step!(left.trailing_zeros() as usize);
                left &= left - 1;
            }
        }
        Ok(())
    }
}

//! Lists of arguments.

use std::hint::select_unpredictable;

use super::{Arg, Borrows, Gate, Unfit};
use crate::column::Column;
use crate::types::Shapes;
use crate::value::{Cell, Value};

/// The arguments of a call, or the fields of a record, as nested pairs: `(A, (B, ()))`.
pub trait Args: Sized {
    /// One shape each.
    const SHAPES: Shapes;
    /// Whether reading each is only a load.
    const ARE_PLAIN: bool;
    /// Known if each one's is.
    type Gate: Gate;

    /// Asks for the numbers of the block at `start`, which need not exist, to be brought into the cache.
    ///
    /// # Safety
    /// There is a column for each shape.
    unsafe fn prefetch(columns: &[Column], start: usize);

    /// Reads a call's row `start + offset`, where `start` begins a block.
    ///
    /// # Safety
    /// As for [`Arg::read_argument`], with a column for each shape.
    unsafe fn read(columns: &[Column], start: usize, offset: usize) -> Self;

    /// The first or the second, with no branch.
    fn select(is_first: bool, first: Self, second: Self) -> Self;

    /// Reads a record's fields.
    ///
    /// # Safety
    /// As for [`Arg::read`], with a column for each shape.
    unsafe fn read_fields(columns: &[Column], row: usize) -> Self;

    /// # Safety
    /// As for [`Arg::from_value`].
    unsafe fn from_values(values: &[Value<'_>]) -> Result<Self, Unfit>;

    /// # Safety
    /// As for [`Arg::from_cell`].
    unsafe fn from_cells(cells: &[Cell<&[u8]>]) -> Option<Self>;
}

/// [`Borrows`] for each of [`Args`].
///
/// # Safety
/// As for [`Borrows`].
pub unsafe trait AllBorrow<'a> {}

// SAFETY: it borrows nothing.
unsafe impl AllBorrow<'_> for () {}
// SAFETY: each part borrows for `'a`.
unsafe impl<'a, H: Borrows<'a>, T: AllBorrow<'a>> AllBorrow<'a> for (H, T) {}

impl Args for () {
    const SHAPES: Shapes = Shapes::NONE;
    const ARE_PLAIN: bool = true;
    type Gate = ();

    #[inline(always)]
    unsafe fn prefetch(_: &[Column], _: usize) {}

    #[inline(always)]
    unsafe fn read(_: &[Column], _: usize, _: usize) {}

    #[inline(always)]
    fn select(_: bool, (): (), (): ()) {}

    #[inline(always)]
    unsafe fn read_fields(_: &[Column], _: usize) {}

    #[inline(always)]
    unsafe fn from_values(_: &[Value<'_>]) -> Result<(), Unfit> {
        Ok(())
    }

    #[inline(always)]
    unsafe fn from_cells(_: &[Cell<&[u8]>]) -> Option<()> {
        Some(())
    }
}

impl<H: Arg, T: Args> Args for (H, T) {
    const SHAPES: Shapes = Shapes(Some((&H::SHAPE, &T::SHAPES)));
    const ARE_PLAIN: bool = H::PLAIN_WIDTH > 0 && T::ARE_PLAIN;
    type Gate = <H::Gate as Gate>::And<T::Gate>;

    #[inline(always)]
    unsafe fn prefetch(columns: &[Column], start: usize) {
        // SAFETY: the first column is `H`'s, and the others are `T`'s.
        unsafe {
            let column = columns.get_unchecked(0);
            column.prefetch(start & column.row_mask, H::PLAIN_WIDTH);
            T::prefetch(columns.get_unchecked(1..), start);
        }
    }

    #[inline(always)]
    unsafe fn read(columns: &[Column], start: usize, offset: usize) -> Self {
        // SAFETY: the first column is `H`'s, and the others are `T`'s. A constant's mask keeps the row within its one block.
        unsafe {
            let column = columns.get_unchecked(0);
            let head = H::read_argument(column, start & column.row_mask, offset);
            (head, T::read(columns.get_unchecked(1..), start, offset))
        }
    }

    #[inline(always)]
    fn select(is_first: bool, first: Self, second: Self) -> Self {
        (select_unpredictable(is_first, first.0, second.0), T::select(is_first, first.1, second.1))
    }

    #[inline(always)]
    unsafe fn read_fields(columns: &[Column], row: usize) -> Self {
        // SAFETY: the first column is `H`'s, and the others are `T`'s.
        unsafe { (H::read(columns.get_unchecked(0), row), T::read_fields(columns.get_unchecked(1..), row)) }
    }

    #[inline(always)]
    unsafe fn from_values(values: &[Value<'_>]) -> Result<Self, Unfit> {
        // SAFETY: the values outlive what each part borrows.
        unsafe { Ok((H::from_values(values)?, T::from_values(values.get(1..).unwrap_or_default())?)) }
    }

    #[inline(always)]
    unsafe fn from_cells(cells: &[Cell<&[u8]>]) -> Option<Self> {
        let (first, later) = cells.split_first()?;
        // SAFETY: the cells' bytes outlive what each part borrows.
        unsafe { Some((H::from_cell(*first)?, T::from_cells(later)?)) }
    }
}

/// The arguments of a batch function, as nested pairs of a vector for each parameter.
pub trait Slices {
    /// The arguments of one row.
    type Row: Args;

    /// With no rows yet.
    fn with_capacity(rows: usize) -> Self;

    /// Adds a row.
    fn push(&mut self, row: Self::Row);
}

impl Slices for () {
    type Row = ();

    fn with_capacity(_: usize) {}

    fn push(&mut self, (): ()) {}
}

impl<H: Arg, T: Slices> Slices for (Vec<H>, T) {
    type Row = (H, T::Row);

    fn with_capacity(rows: usize) -> Self {
        (Vec::with_capacity(rows), T::with_capacity(rows))
    }

    fn push(&mut self, (head, tail): Self::Row) {
        self.0.push(head);
        self.1.push(tail);
    }
}

/// Hands a batch function one parameter's values; the bound is reported on their type.
pub fn slice<T: Arg>(values: <T::Gate as Gate>::Pass<Vec<T>>) -> Box<[T]> {
    T::Gate::leave::<Vec<T>>(values).into()
}

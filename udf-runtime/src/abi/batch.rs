//! Batches, as a host lends them and a library receives them.

use std::cell::Cell;
use std::ptr::null;

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_schema::DataType;
use udf_schema::Type;

use super::arrays::{give, take};
use super::c::*;
use super::pointers::{Growing, elements, flag, read, violation};
use crate::column::{BLOCK, layout};
use crate::contract::{Batch, Contract, Input};
use crate::error::{Error, Result, guard};
use crate::types::to_arrow;

/// The types of a call's row arguments.
pub(super) struct Columns {
    types: Vec<Type>,
    plain: Vec<DataType>,
}

impl Columns {
    pub(super) fn of(contract: &Contract) -> Result<Self, Error> {
        let types = contract.row_arguments().to_vec();
        Ok(Self { plain: types.iter().map(to_arrow).collect::<Result<_, _>>()?, types })
    }

    /// Runs `call` on the batch as a kernel with these flags wants it.
    #[inline]
    pub(super) fn lend(
        &self,
        batch: &Batch<'_>,
        kernel_flags: u64,
        call: impl FnOnce(&UdfBatch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut owned = Vec::with_capacity(batch.inputs.len());
        for (position, (input, plain)) in batch.inputs.iter().zip(&self.plain).enumerate() {
            owned.push(if kernel_flags & UDF_ANY_ENCODING == 0 {
                (give(&batch.column(position)?), None, 0)
            } else {
                let other = Some(input.array().data_type()).filter(|given| *given != plain);
                let flags = flag(UDF_CONSTANT, matches!(input, Input::Constant(_)));
                (give(input.array()), other.map(ArrowSchema::try_from).transpose()?, flags)
            });
        }
        let column = |(array, schema, flags): &mut (ArrowArray, Option<ArrowSchema>, u64)| {
            let schema = schema.as_ref().map_or(null(), std::ptr::from_ref);
            UdfColumn { array, schema, flags: *flags, ..UdfColumn::blank() }
        };
        let columns: Vec<UdfColumn> = owned.iter_mut().map(column).collect();
        let live = batch.live().filter(|live| live.null_count() > 0).map(|live| live.inner().sliced());
        let lent = UdfBatch {
            flags: flag(UDF_TRY, batch.is_try),
            rows: batch.rows,
            live: live.as_ref().map_or(null(), Buffer::as_ptr),
            columns: columns.as_ptr(),
            column_count: columns.len(),
            ..UdfBatch::blank()
        };
        call(&lent).map_err(|error| within(error, batch.rows))
    }

    /// Runs `work` on a host's batch.
    ///
    /// # Safety
    /// The batch follows the header.
    #[inline]
    pub(super) unsafe fn receive<T>(
        &self,
        batch: *const UdfBatch,
        work: impl FnOnce(&Batch<'_>) -> Result<T>,
    ) -> Result<T, Error> {
        // SAFETY: the header has the struct start with its size.
        let UdfBatch { flags, rows, live, columns, column_count, .. } = unsafe { read(batch) }?;
        if column_count != self.types.len() {
            let wanted = self.types.len();
            return Err(violation(format_args!("the batch has {column_count} columns for {wanted} row arguments")));
        }
        let mut inputs = Vec::with_capacity(column_count);
        // SAFETY: the header promises `column_count` columns, and a bit for each row. The bits are copied because a
        // kernel may keep them.
        let live = unsafe {
            for (column, plain) in elements(columns, column_count).zip(&self.plain) {
                inputs.push(input(&column?, plain, rows)?);
            }
            (!live.is_null()).then(|| Buffer::from(std::slice::from_raw_parts(live, rows.div_ceil(8))))
        };
        let batch = Batch {
            inputs: &inputs,
            types: &self.types,
            rows,
            live: live.map(|bits| NullBuffer::new(BooleanBuffer::new(bits, 0, rows))),
            is_try: flags & UDF_TRY != 0,
            unwound_at: Cell::new(None),
        };
        guard(|| work(&batch)).map_err(|error| match batch.unwound_at.get() {
            Some(row) if error.row().is_none() => error.at_row(row),
            _ => error,
        })
    }
}

/// # Safety
/// The column follows the header.
#[inline]
unsafe fn input(column: &UdfColumn, plain: &DataType, rows: usize) -> Result<Input, Error> {
    // SAFETY: the header has the array be of its schema's type, or of the plain one if it has no schema.
    let array = unsafe {
        let other = column.schema.as_ref().map(DataType::try_from).transpose()?;
        take(column.array, other.as_ref().unwrap_or(plain))?
    };
    match (column.flags & UDF_CONSTANT != 0, array.len()) {
        (false, len) if len == rows => Ok(Input::Column(array)),
        (true, len) if len >= rows.clamp(1, BLOCK) => Ok(Input::Constant(array)),
        (true, 1..) => Ok(Input::Constant(layout::repeated(&array, BLOCK)?)),
        (_, len) => Err(violation(format_args!("a column has {len} values for {rows} rows"))),
    }
}

/// Keeps a library from blaming a row that the batch does not have.
#[cold]
pub(super) fn within(error: Error, rows: usize) -> Error {
    if error.row().is_some_and(|row| row >= rows) { Error::new(error.kind(), error) } else { error }
}

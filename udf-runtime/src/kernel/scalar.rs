//! The kernel of a scalar function, with its batch and row entries.

use std::fmt::Display;
use std::marker::PhantomData;

use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use udf_schema::{Field, Type};

use super::bind::output_field;
use super::definition::Definition;
use super::inputs::Opened;
use super::reserved::{Reserved, fixed_array};
use super::row_entry::{RowForm, RowJob};
use super::row_loop::{Appended, Fixed, Rows, Stop};
use super::simd::{baseline, dispatch};
use crate::column::{BLOCK, Builder, Column, concat};
use crate::contract::{Batch, Completed, Contract, Row, RowBuffer, ScalarKernel};
use crate::error::{Error, Result};
use crate::typed::{AllBorrow, Args, Output, Storage};
use crate::types::to_arrow;
use crate::value::{Cell, Value};

pub(super) type ScalarEntry<C> = for<'a> fn(&'a C, Job<'a, '_>) -> Result<(), Error>;

/// Completes a scalar's contract.
pub fn scalar<C: Send + Sync + 'static>(
    contract: &Contract,
    definition: &'static Definition,
    computed: Option<Field>,
    context: C,
    entry: ScalarEntry<C>,
) -> Result<Completed> {
    let output = output_field(contract, definition, computed)?;
    let plan = Plan { data_type: to_arrow(&output.ty)?, ty: output.ty.clone() };
    let completed = contract.scalar(output, Generated { context, entry, plan }).generated();
    Ok(if matches!(definition.body.storage, Storage::Borrowed) { completed.with_text_views() } else { completed })
}

struct Plan {
    ty: Type,
    data_type: DataType,
}

struct Generated<C> {
    context: C,
    entry: ScalarEntry<C>,
    plan: Plan,
}

impl<C: Send + Sync + 'static> ScalarKernel for Generated<C> {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let run = |batch: &Batch<'_>| {
            let mut results = None;
            let job = BatchJob { slot: &mut None, batch, plan: &self.plan };
            (self.entry)(&self.context, Job(Work::Batch(job, &mut results)))?;
            Ok(results.expect("a batch's job leaves its results"))
        };
        let results = run(batch)?;
        Ok(if results.len() == batch.rows { results } else { row_by_row(batch, &run)? })
    }

    #[inline]
    fn call_row<'a>(&'a self, row: Row<'a>, buffer: &'a mut RowBuffer) -> Result<Value<'a>> {
        let mut out = Value::Null;
        self.call_row_into(row, buffer, &mut out).map(|()| out)
    }

    #[inline]
    fn call_row_into<'a>(&'a self, row: Row<'a>, buffer: &'a mut RowBuffer, out: &mut Value<'a>) -> Result<()> {
        let job = RowJob { row: RowForm::Values(row.values, out), buffer, ty: &self.plan.ty };
        Ok((self.entry)(&self.context, Job(Work::Row(job)))?)
    }

    #[inline]
    fn call_cells<'a>(
        &'a self,
        cells: &[Cell<&'a [u8]>],
        buffer: &'a mut RowBuffer,
        out: &mut Option<Cell<&'a [u8]>>,
    ) -> Result<(), Error> {
        let job = RowJob { row: RowForm::Cells(cells, out), buffer, ty: &self.plan.ty };
        (self.entry)(&self.context, Job(Work::Row(job)))
    }
}

/// For a body that put a new writer in the place of its own, and so dropped the rows before it.
#[cold]
fn row_by_row(batch: &Batch<'_>, run: &dyn Fn(&Batch<'_>) -> Result<ArrayRef, Error>) -> Result<ArrayRef, Error> {
    let result = |row: usize| {
        let inputs: Vec<_> = batch.inputs.iter().map(|input| input.slice(row, 1)).collect();
        let live = batch.live().map(|live| live.slice(row, 1));
        let only = Batch { inputs: &inputs, rows: 1, live, unwound_at: Default::default(), ..*batch };
        run(&only).map_err(|error| error.at_row(row))
    };
    let results = (0..batch.rows).map(result).collect::<Result<Vec<_>, _>>()?;
    concat(&results)
}

/// A batch or a row to run a function's body on. One type serves both, so that the body is generated once for them.
pub struct Job<'a, 'job, const VOLATILE: bool = false>(Work<'a, 'job>);

enum Work<'a, 'job> {
    Batch(BatchJob<'a>, &'job mut Option<ArrayRef>),
    Row(RowJob<'a, 'job>),
}

impl<'a, 'job, const VOLATILE: bool> Job<'a, 'job, VOLATILE> {
    /// For a body that must be called only once for each row.
    #[inline]
    pub fn volatile(self) -> Job<'a, 'job, true> {
        Job(self.0)
    }

    /// Runs the body on the batch or the row.
    #[inline]
    pub fn run<A, R, E>(self, body: impl Fn(A, &mut Builder) -> Result<R, E>) -> Result<(), Error>
    where
        A: Args + AllBorrow<'a>,
        R: Output + 'a,
        E: Display,
    {
        match self.0 {
            Work::Batch(job, results) => job.run::<VOLATILE, A, R, E>(body, results),
            Work::Row(job) => job.run(body),
        }
    }
}

struct BatchJob<'a> {
    slot: &'a mut Option<Opened>,
    batch: &'a Batch<'a>,
    plan: &'a Plan,
}

impl<'a> BatchJob<'a> {
    /// Runs the row loop. Inlined, its frame would be set up for each single row too.
    #[inline(never)]
    fn run<const VOLATILE: bool, A, R, E>(
        self,
        body: impl Fn(A, &mut Builder) -> Result<R, E>,
        results: &mut Option<ArrayRef>,
    ) -> Result<(), Error>
    where
        A: Args + AllBorrow<'a>,
        R: Output,
        E: Display,
    {
        let Self { slot, batch, plan } = self;
        let opened = Opened::within(slot, batch, A::SHAPES)?;
        let rows = Rows {
            body,
            live: &opened.live,
            is_try: batch.is_try,
            unwound_at: &batch.unwound_at,
            arguments: PhantomData,
        };
        if const { matches!(R::STORAGE, Storage::Fixed(_)) } {
            let words_a_block = const { if R::STORAGE.width() == 0 { 1 } else { BLOCK * R::STORAGE.width() / 8 } };
            let (mut values, mut validity) = (Reserved::new(opened.live.blocks() * words_a_block), Vec::new());
            // SAFETY: the columns were opened for the body's parameters and live for `'a`. The loop writes every byte.
            let values = unsafe {
                let (rows, columns, validity, room) = (&rows, opened.columns.as_slice(), &mut validity, values.room());
                // An error that costs nothing to make is found by running its block again.
                let outcome = if const { VOLATILE || std::mem::needs_drop::<E>() } {
                    dispatch(Fixed::<A, _, true> { rows, first_block: 0, validity }, columns, room)
                } else {
                    let outcome = dispatch(Fixed::<A, _, false> { rows, first_block: 0, validity }, columns, room);
                    if const { size_of::<Option<E>>() > 0 }
                        && let Err(Stop::AtBlock(first_block)) = outcome
                    {
                        baseline(Fixed::<A, _, true> { rows, first_block, validity }, columns, room)
                    } else {
                        outcome
                    }
                };
                match outcome {
                    Ok(()) => values.filled(),
                    Err(Stop::Failed(error)) => return Err(error),
                    Err(Stop::AtBlock(_)) => unreachable!("a careful loop has no such stop"),
                }
            };
            *results = Some(fixed_array(&plan.data_type, values, validity, batch.rows));
        } else {
            let mut builder = builder(opened, plan, R::STORAGE)?;
            // SAFETY: the columns were opened for the body's parameters and live for `'a`.
            unsafe { dispatch(Appended(rows), opened.columns.as_slice(), &mut builder) }?;
            *results = Some(builder.finish()?);
        }
        Ok(())
    }
}

fn builder(opened: &Opened, plan: &Plan, storage: Storage) -> Result<Builder, Error> {
    let rows = opened.live.rows;
    if matches!(storage, Storage::Borrowed) {
        let mut sources = Vec::new();
        opened.columns.iter().for_each(|column| column.text_buffers(&mut sources));
        return Ok(Builder::of_views(
            sources,
            opened.columns.iter().find_map(Column::text_views).unwrap_or_default(),
            rows,
        ));
    }
    let mut builder = Builder::new(&plan.ty, rows)?;
    if matches!(plan.ty, Type::CharArray | Type::ByteArray) {
        builder.bytes.reserve(opened.columns.iter().map(|column| column.text_bytes(rows)).sum());
    }
    Ok(builder)
}

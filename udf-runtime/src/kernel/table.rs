//! The kernel of a table function.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use udf_schema::{Field, Type};

use super::bind::output_field;
use super::definition::Definition;
use super::inputs::Opened;
use crate::column::{BLOCK, Builder};
use crate::contract::{Batch, Completed, Contract, RowStream, TableChunk, TableKernel};
use crate::error::{Error, Result};
use crate::typed::{AllBorrow, Args, Output, Returned};

type Entry<C> = for<'a> fn(&'a C, TableJob<'a, '_>) -> Result<Box<dyn Cursor + 'a>, Error>;

/// Completes a table function's contract.
pub fn table<C: Send + Sync + 'static>(
    contract: &Contract,
    definition: &'static Definition,
    computed: Option<Field>,
    context: C,
    entry: Entry<C>,
) -> Result<Completed> {
    let output = output_field(contract, definition, computed)?;
    let kernel = Generated { context, entry, ty: output.ty.clone() };
    Ok(contract.table(output, kernel))
}

struct Generated<C> {
    context: C,
    entry: Entry<C>,
    ty: Type,
}

impl<C: Send + Sync + 'static> TableKernel for Generated<C> {
    fn open(self: Arc<Self>, batch: &Batch<'_>) -> Result<Box<dyn RowStream>> {
        let slot = Arc::new(OnceLock::new());
        // SAFETY: the stream keeps both `Arc`s until it has dropped the cursor, and the entry works for any lifetime,
        // so it cannot keep the borrows elsewhere.
        let cursor =
            unsafe { (self.entry)(&(*Arc::as_ptr(&self)).context, TableJob { slot: &*Arc::as_ptr(&slot), batch }) }?;
        Ok(Box::new(Stream { cursor, ty: self.ty.clone(), _borrowed: (slot, self) }))
    }
}

struct Stream {
    /// First, so that it is dropped before what it borrows.
    cursor: Box<dyn Cursor>,
    ty: Type,
    _borrowed: (Arc<OnceLock<Opened>>, Arc<dyn TableKernel>),
}

impl RowStream for Stream {
    fn next(&mut self, most: usize) -> Result<Option<TableChunk>> {
        let mut builder = Builder::new(&self.ty, most.min(BLOCK))?;
        let mut source_rows = Vec::new();
        let filled = crate::error::guard(|| Ok(self.cursor.fill(&mut builder, &mut source_rows, most)?));
        filled.map_err(|error| error.at_row(self.cursor.source_row()))?;
        Ok(if source_rows.is_empty() { None } else { Some(TableChunk { source_rows, values: builder.finish()? }) })
    }
}

/// A table function part of the way through a batch.
pub trait Cursor: Send {
    /// Appends rows until there are `most` or the batch is done.
    fn fill(&mut self, builder: &mut Builder, source_rows: &mut Vec<usize>, most: usize) -> Result<(), Error>;
    /// The row of the batch that it has reached.
    fn source_row(&self) -> usize;
}

/// One batch to run a table function's body on.
pub struct TableJob<'a, 'b> {
    /// Empty.
    slot: &'a OnceLock<Opened>,
    batch: &'b Batch<'b>,
}

impl<'a> TableJob<'a, '_> {
    /// Starts on the batch.
    pub fn run<A, I>(
        self,
        body: impl Fn(A) -> Result<Option<I>, Error> + Send + 'a,
    ) -> Result<Box<dyn Cursor + 'a>, Error>
    where
        A: Args + AllBorrow<'a> + 'a,
        I: Iterator<Item: Returned> + Send + 'a,
    {
        let opened = Opened::new(self.batch, A::SHAPES)?;
        let opened = self.slot.get_or_init(|| opened);
        Ok(Box::new(Running { opened, body, rows: None, started: 0, arguments: PhantomData }))
    }
}

struct Running<'a, A, I, F> {
    opened: &'a Opened,
    body: F,
    rows: Option<I>,
    started: usize,
    arguments: PhantomData<fn(A)>,
}

impl<A, I, F> Cursor for Running<'_, A, I, F>
where
    A: Args,
    I: Iterator<Item: Returned> + Send,
    F: Fn(A) -> Result<Option<I>, Error> + Send,
{
    fn fill(&mut self, builder: &mut Builder, source_rows: &mut Vec<usize>, most: usize) -> Result<(), Error> {
        while source_rows.len() < most {
            if let Some(item) = self.rows.as_mut().and_then(Iterator::next) {
                item.split().map_err(Error::bad_row)?.append(builder)?;
                source_rows.push(self.started - 1);
                continue;
            }
            self.rows = None;
            let row = self.started;
            if row == self.opened.live.rows {
                break;
            }
            self.started += 1;
            if self.opened.live.has(row) {
                // SAFETY: the columns were opened for the body's parameters and outlive the cursor, and the row is live.
                self.rows = (self.body)(unsafe { A::read(&self.opened.columns, row - row % BLOCK, row % BLOCK) })?;
            }
        }
        Ok(())
    }

    fn source_row(&self) -> usize {
        self.started.saturating_sub(1)
    }
}

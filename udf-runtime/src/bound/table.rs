//! A table function, ready to run, and its form that returns bags.

use std::fmt;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, new_empty_array};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field as ArrowField, Fields};
use udf_schema::{Field, Type};

use super::convert::conform;
use super::site::Site;
use crate::column::{Budget, concat, layout};
use crate::contract::{Batch, Input, RowStream, ScalarKernel, TableChunk, TableKernel};
use crate::error::{Contained, Error, Result, guard};
use crate::resolve::Call;
use crate::types::to_arrow;

/// The rows in a chunk, where no host says otherwise.
const CHUNK_ROWS: usize = 8192;

/// A bound call of a table function. It is cheap to clone, and many threads may use it at once.
#[derive(Clone)]
pub struct Table(Arc<Shared>);

struct Shared {
    site: Site,
    kernel: Contained<Arc<dyn TableKernel>>,
    output: Field,
    data_type: DataType,
}

impl Table {
    pub(super) fn new(site: Site, output: Field, kernel: Arc<dyn TableKernel>) -> Result<Self, Error> {
        let kernel = Contained::new(kernel);
        let data_type = to_arrow(&output.ty).map_err(|error| site.call.refuse(error))?;
        Ok(Self(Arc::new(Shared { site, kernel, output, data_type })))
    }

    /// The call that was bound.
    pub fn resolved(&self) -> &Call {
        &self.0.site.call
    }

    /// The name and type of a row: a tuple if there are several columns.
    pub fn output(&self) -> &Field {
        &self.0.output
    }

    /// Exactly the type of [`TableChunk::values`].
    pub fn data_type(&self) -> &DataType {
        &self.0.data_type
    }

    /// The columns that a query sees: a tuple's fields, or else the one output.
    pub fn columns(&self) -> Fields {
        match self.data_type() {
            DataType::Struct(fields) => fields.clone(),
            only => {
                [Arc::new(ArrowField::new(self.output().name.clone().unwrap_or_default(), only.clone(), true))].into()
            }
        }
    }

    /// Starts on the rows that a batch yields. The inputs are as for [`Scalar::call`](crate::Scalar::call).
    ///
    /// # Errors
    /// The function failed or panicked.
    pub fn open(&self, inputs: &[Input], rows: usize) -> Result<TableRows, Error> {
        let Shared { site, kernel, .. } = &*self.0;
        let inputs = site.row_inputs(inputs, rows)?;
        let stream = site
            .with_batch(inputs, rows, None, |batch| Arc::clone(kernel).open(batch))
            .map_err(|error| site.blame_row(error, inputs))?;
        Ok(TableRows { stream: Some(Contained::new(stream)), table: self.clone(), inputs: inputs.to_vec(), rows })
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Table").field(self.resolved()).finish()
    }
}

impl TableChunk {
    /// An array for each of [`Table::columns`]. A null tuple is null in each.
    ///
    /// # Errors
    /// An array is not valid.
    pub fn columns(&self) -> Result<Vec<ArrayRef>, Error> {
        match self.values.as_struct_opt() {
            Some(tuples) => tuples.columns().iter().map(|column| layout::with_nulls(column, tuples.nulls())).collect(),
            None => Ok(vec![self.values.clone()]),
        }
    }
}

/// The rows that one batch yields, made as they are asked for. As an iterator, it gives chunks of up to 8,192.
pub struct TableRows {
    /// None after the end or an error.
    stream: Option<Contained<Box<dyn RowStream>>>,
    table: Table,
    inputs: Vec<Input>,
    rows: usize,
}

impl TableRows {
    /// At least one and at most `most` more rows, or `None` at the end.
    ///
    /// # Errors
    /// The function failed or panicked. The message names it and the source row's arguments.
    pub fn next_chunk(&mut self, most: usize) -> Result<Option<TableChunk>, Error> {
        let Some(stream) = &mut self.stream else { return Ok(None) };
        let Shared { site, output, data_type, .. } = &*self.table.0;
        let chunk = guard(|| next_checked(&mut ***stream, most.max(1), self.rows, (&output.ty, data_type)));
        if !matches!(chunk, Ok(Some(_))) {
            self.stream = None;
        }
        chunk.map_err(|error| site.blame_row(error, &self.inputs))
    }
}

impl Iterator for TableRows {
    type Item = Result<TableChunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_chunk(CHUNK_ROWS).transpose()
    }
}

/// Hosts index and fill their own memory by what a chunk says, so it is checked.
fn next_checked(
    stream: &mut dyn RowStream,
    most: usize,
    rows: usize,
    (ty, data_type): (&Type, &DataType),
) -> Result<Option<TableChunk>> {
    let Some(TableChunk { source_rows, values }) = stream.next(most)? else { return Ok(None) };
    if !(1..=most).contains(&source_rows.len()) || !source_rows.is_sorted() || source_rows.last() >= Some(&rows) {
        return Err(Error::execution(format!(
            "a chunk must have 1 to {most} rows, in the order of source rows below {rows}"
        ))
        .into());
    }
    Ok(Some(TableChunk { values: conform(values, ty, data_type, source_rows.len())?, source_rows }))
}

/// Collects each row's rows, so that a host can `unnest` them beside a column.
pub(super) struct BagForm {
    pub(super) kernel: Arc<dyn TableKernel>,
    pub(super) rows: Type,
}

impl ScalarKernel for BagForm {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let data_type = to_arrow(&self.rows)?;
        let mut stream = Contained::new(self.kernel.clone().open(batch)?);
        let (mut lengths, mut chunks, mut budget) =
            (vec![0; batch.rows()], vec![new_empty_array(&data_type)], Budget::default());
        while let Some(chunk) = next_checked(&mut **stream, CHUNK_ROWS, batch.rows(), (&self.rows, &data_type))? {
            let bytes = chunk.values.to_data().get_slice_memory_size().map_err(Error::from)?;
            budget.spend(bytes.max(chunk.source_rows.len()))?;
            chunk.source_rows.iter().for_each(|row| lengths[*row] += 1);
            chunks.push(chunk.values);
        }
        let values = concat(&chunks)?;
        let item = Arc::new(ArrowField::new_list_field(data_type, true));
        Ok(Arc::new(ListArray::try_new(item, OffsetBuffer::from_lengths(lengths), values, None).map_err(Error::from)?))
    }
}

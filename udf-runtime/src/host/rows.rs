//! A table function's rows, for an engine that passes one row and takes one at a time.

use std::vec;

use udf_schema::Type;

use crate::bound::{Table, TableRows};
use crate::contract::Input;
use crate::error::Error;
use crate::value::Value;

/// Few enough that a limit stops a slow function soon, and that large rows fit in memory.
const CHUNK_ROWS: usize = 256;

/// What one row yields. Each is a tuple of the [columns](Table::columns).
pub struct Rows {
    table: Table,
    coming: TableRows,
    /// The rest of the latest chunk.
    ready: vec::IntoIter<Value<'static>>,
}

impl Rows {
    /// Starts on a row's arguments, which have these types.
    ///
    /// # Errors
    /// As for [`Table::open`].
    pub fn open<'a>(table: &Table, row: impl Iterator<Item = (Value<'a>, &'a Type)>) -> Result<Self, Error> {
        let inputs = row.map(|(value, ty)| Value::to_array(&[value], ty).map(Input::Column));
        let inputs: Vec<_> =
            inputs.collect::<Result<_, _>>().map_err(|error| error.of_function(table.resolved().function()))?;
        Ok(Self { coming: table.open(&inputs, 1)?, table: table.clone(), ready: Vec::new().into_iter() })
    }

    /// The next row, or `None` at the end.
    ///
    /// # Errors
    /// As for [`TableRows::next_chunk`].
    pub fn next_row(&mut self) -> Result<Option<Value<'static>>, Error> {
        if self.ready.len() == 0
            && let Some(chunk) = self.coming.next_chunk(CHUNK_ROWS)?
        {
            let values =
                chunk.columns().and_then(|columns| columns.iter().map(|column| Value::from_array(column)).collect());
            let columns: Vec<Vec<Value<'static>>> =
                values.map_err(|error| error.of_function(self.table.resolved().function()))?;
            let mut columns: Vec<_> = columns.into_iter().map(Vec::into_iter).collect();
            let row = |_| Value::Tuple(columns.iter_mut().flat_map(Iterator::next).collect());
            self.ready = (0..chunk.values.len()).map(row).collect::<Vec<_>>().into_iter();
        }
        Ok(self.ready.next())
    }
}

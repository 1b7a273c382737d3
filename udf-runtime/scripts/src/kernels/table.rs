//! Any number of rows a row, made as they are asked for.

use std::sync::Arc;

use udf_runtime::{Batch, Error, Result, RowStream, TableChunk, TableKernel};

use super::{BoundFunction, Sent};
use crate::worker::Cursor;

pub(crate) struct Table(pub(crate) BoundFunction);

impl TableKernel for Table {
    fn open(self: Arc<Self>, batch: &Batch<'_>) -> Result<Box<dyn RowStream>> {
        let mut request = self.0.request("open", 2);
        let sent = self.0.write_batch(&mut request, batch)?;
        let cursor = Cursor::open(&self.0.function.pool, request).map_err(|error| sent.blame(error))?;
        Ok(Box::new(Stream { table: self, sent, cursor: Some(cursor) }))
    }
}

struct Stream {
    table: Arc<Table>,
    sent: Sent,
    /// None once the generators have ended.
    cursor: Option<Cursor>,
}

impl Stream {
    fn chunk(&mut self, most: usize) -> Result<Option<TableChunk>, Error> {
        let (Some(cursor), Table(bound)) = (&mut self.cursor, &*self.table) else { return Ok(None) };
        // A generator that never ends may never keep us waiting either.
        bound.function.pool.check_interrupt()?;
        let mut request = bound.request("next", 1);
        request.index(most);
        let reply = cursor.send(request)?;
        let [sources, rows, is_last] = reply.items().map_err(|why| bound.malformed(why))?;
        let sources = sources.into_indexes(self.sent.count()).map_err(|why| bound.malformed(why))?;
        if is_last.is_true() {
            self.cursor = None;
        }
        let values = bound.array(bound.counted(rows, sources.len())?, false).map_err(|error| match error.row() {
            Some(row) => error.at_row(sources[row]),
            None => error,
        })?;
        let source_rows = sources.iter().map(|source| self.sent.row(*source)).collect();
        Ok((!sources.is_empty()).then_some(TableChunk::new(source_rows, values)))
    }
}

impl RowStream for Stream {
    fn next(&mut self, most: usize) -> Result<Option<TableChunk>> {
        Ok(self.chunk(most).map_err(|error| self.sent.blame(error))?)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Some(cursor) = &mut self.cursor {
            // The query wants no more rows, so it has no use for an error either.
            _ = cursor.send(self.table.0.request("close", 0));
        }
    }
}

//! A library's table function.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::factory::Context;
use crate::abi::batch::within;
use crate::abi::c::*;
use crate::abi::pointers::{read, required};
use crate::abi::status::call_library;
use crate::contract::{Batch, RowStream, TableChunk, TableKernel};
use crate::error::{Error, Result};

pub(super) struct LoadedTable {
    context: Context,
    methods: UdfTable,
}

impl LoadedTable {
    pub(super) fn new(context: Context) -> Result<Self, Error> {
        // SAFETY: the library follows the header.
        let methods = unsafe { read(context.kernel().table) }?;
        required(methods.close, "UdfTable.close")?;
        Ok(Self { context, methods })
    }
}

impl TableKernel for LoadedTable {
    fn open(self: Arc<Self>, batch: &Batch<'_>) -> Result<Box<dyn RowStream>> {
        let (open, context) = (required(self.methods.open, "UdfTable.open")?, self.context.kernel().context);
        let mut stream = null_mut();
        // SAFETY: the method came with this context.
        self.context.pass(batch, |batch, error| unsafe { open(context, batch, &mut stream, error) })?;
        Ok(Box::new(Stream { table: self, stream, rows: batch.rows }))
    }
}

struct Stream {
    table: Arc<LoadedTable>,
    stream: *mut c_void,
    rows: usize,
}

// SAFETY: the header lets a stream move between threads.
unsafe impl Send for Stream {}

impl RowStream for Stream {
    fn next(&mut self, most: usize) -> Result<Option<TableChunk>> {
        let LoadedTable { context, methods } = &*self.table;
        let next = required(methods.next, "UdfTable.next")?;
        let (mut result, mut source_rows) = (ArrowArray::empty(), null());
        // SAFETY: these methods made the stream, which keeps a source row for each value until its next call.
        unsafe {
            call_library(|error| next(self.stream, most, &mut result, &mut source_rows, error))
                .map_err(|error| within(error, self.rows))?;
            if result.is_released() {
                return Ok(None);
            }
            let values = context.accept(result, &context.output)?;
            let first = required((!source_rows.is_null()).then_some(source_rows), "source_rows")?;
            Ok(Some(TableChunk { source_rows: std::slice::from_raw_parts(first, values.len()).to_vec(), values }))
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Some(close) = self.table.methods.close {
            // SAFETY: this is the stream's last use, and its context is still alive.
            unsafe { close(self.stream) };
        }
    }
}

//! The methods of a table function.

use std::ffi::c_void;
use std::sync::Arc;

use super::factory::{Context, boxed};
use crate::abi::c::*;
use crate::abi::pointers::required;
use crate::abi::status::as_status;
use crate::contract::{RowStream, TableKernel};
use crate::host::drop_box;

type TableContext = Context<Arc<dyn TableKernel>>;

pub(super) static METHODS: UdfTable =
    UdfTable { size: size_of::<UdfTable>(), open: Some(open), next: Some(next), close: Some(drop_box::<Stream>) };

struct Stream {
    rows: Box<dyn RowStream>,
    source_rows: Vec<usize>,
    /// The host closes a stream before it destroys the context.
    bound: *const TableContext,
}

unsafe extern "C" fn open(
    context: *mut c_void,
    batch: *const UdfBatch,
    stream: *mut *mut c_void,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header, so the context is the one that came with these methods.
    unsafe {
        as_status(error, || {
            let (bound, stream) = (&*context.cast::<TableContext>(), required(stream.as_mut(), "stream")?);
            let rows = bound.columns.receive(batch, |batch| Arc::clone(&bound.kernel).open(batch))?;
            *stream = boxed(Stream { rows, source_rows: Vec::new(), bound });
            Ok(())
        })
    }
}

unsafe extern "C" fn next(
    stream: *mut c_void,
    most: usize,
    result: *mut ArrowArray,
    source_rows: *mut *const usize,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header, so the stream is one that `open` made and no other thread is using.
    unsafe {
        as_status(error, || {
            let (stream, source_rows) = (&mut *stream.cast::<Stream>(), required(source_rows.as_mut(), "source_rows")?);
            let Some(chunk) = stream.rows.next(most.max(1))? else { return Ok(()) };
            stream.source_rows = chunk.source_rows;
            *source_rows = stream.source_rows.as_ptr();
            (*stream.bound).output.deliver(chunk.values, stream.source_rows.len(), result)
        })
    }
}

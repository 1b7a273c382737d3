//! What every callback from SQLite does: reading arguments, keeping panics in, and reporting errors.

use std::ffi::{c_char, c_int};
use std::fmt::Display;

use rusqlite::ffi;
use udf_runtime::host::dynamic::Cell;
use udf_runtime::{Error, guard};

use crate::values::cell_of;

pub(crate) type Context = *mut ffi::sqlite3_context;
pub(crate) type Arguments = *mut *mut ffi::sqlite3_value;
pub(crate) type RowCallback = unsafe extern "C" fn(Context, c_int, Arguments);

/// In place of an argument count: any number. The few that are common get callbacks of their own, with no loops.
pub(crate) const ANY_COUNT: usize = usize::MAX;

/// The instance of a callback, generic in its count, for a function that is registered with this one.
macro_rules! for_count {
    ($callback:ident, $count:expr) => {
        match $count {
            Some(1) => $callback::<1> as $crate::callback::RowCallback,
            Some(2) => $callback::<2>,
            Some(3) => $callback::<3>,
            _ => $callback::<{ $crate::callback::ANY_COUNT }>,
        }
    };
}
pub(crate) use for_count;

/// # Safety
/// The arguments are those of a callback in progress, and `COUNT` is `count` or [`ANY_COUNT`].
#[inline(always)]
pub(crate) unsafe fn with_cells<const COUNT: usize, T>(
    count: c_int,
    arguments: Arguments,
    work: impl FnOnce(&[Cell<&[u8]>]) -> Result<T, Error>,
) -> Result<T, Error> {
    const ON_STACK: usize = 6;
    let count = if COUNT == ANY_COUNT { count as usize } else { COUNT };
    let (mut few, mut many) = ([Cell::Null; ON_STACK], Vec::new());
    if count > ON_STACK {
        many.resize(count, Cell::Null);
    }
    let cells = if count > ON_STACK { &mut many } else { &mut few[..count] };
    for (position, cell) in cells.iter_mut().enumerate() {
        // SAFETY: there are `count` arguments, and they last until the callback returns.
        *cell = unsafe { cell_of(*arguments.add(position)) }?;
    }
    work(cells)
}

/// Fails the statement if `work` fails or panics, and says whether it succeeded.
///
/// # Safety
/// The context is that of a callback in progress.
#[inline(always)]
pub(crate) unsafe fn attempt(context: Context, work: impl FnOnce() -> Result<(), Error>) -> bool {
    let Err(error) = contained(work) else { return true };
    // SAFETY: the context is live until the callback returns.
    unsafe { fail(context, error) };
    false
}

#[inline(always)]
pub(crate) fn contained<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    guard(
        #[inline(always)]
        || Ok(work()),
    )?
}

#[cold]
unsafe fn fail(context: Context, error: Error) {
    let message = error.to_string();
    // SAFETY: the context is live, and SQLite copies the text.
    unsafe { ffi::sqlite3_result_error(context, message.as_ptr().cast(), message.len().min(LONGEST_MESSAGE) as c_int) }
}

const LONGEST_MESSAGE: usize = 1 << 20;

/// A message in memory that SQLite will free, or null if it has none to give.
///
/// # Safety
/// The extension has been loaded.
pub(crate) unsafe fn allocated(message: impl Display) -> *mut c_char {
    let message = message.to_string();
    let length = message.floor_char_boundary(LONGEST_MESSAGE);
    // SAFETY: the copy and its NUL fit the allocation.
    unsafe {
        let copy = ffi::sqlite3_malloc(length as c_int + 1).cast::<u8>();
        if !copy.is_null() {
            copy.copy_from_nonoverlapping(message.as_ptr(), length);
            copy.add(length).write(0);
        }
        copy.cast()
    }
}

/// Whether the statement now running has been interrupted. `sqlite3_is_interrupted` came only in 3.41.
///
/// # Safety
/// A callback of this connection is in progress.
pub(crate) unsafe fn is_interrupted(connection: *mut ffi::sqlite3) -> bool {
    let mut no_statement = std::ptr::null_mut();
    // SAFETY: this thread holds the connection, and a blank compiles to no statement that would need freeing.
    let status =
        unsafe { ffi::sqlite3_prepare_v2(connection, c" ".as_ptr(), -1, &mut no_statement, std::ptr::null_mut()) };
    status == ffi::SQLITE_INTERRUPT
}

//! Table functions, as virtual tables whose hidden columns are the arguments.

mod columns;
mod scan;

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::NonNull;

use rusqlite::ffi;
use udf_runtime::host::dynamic::Cell;
use udf_runtime::host::{drop_box, interrupt};
use udf_runtime::{Call, Error, Function, Table};

use crate::callback::{ANY_COUNT, Arguments, Context, allocated, attempt, contained, is_interrupted, with_cells};
use crate::load::Registration;
use crate::values::{Resolver, write, write_cell};
use columns::{Columns, MOST_ARGUMENTS};
use scan::Scan;

/// With no `xCreate`, the table exists under the module's name and no other.
static MODULE: ffi::sqlite3_module = ffi::sqlite3_module {
    iVersion: 1,
    xConnect: Some(connect),
    xBestIndex: Some(best_index),
    xDisconnect: Some(disconnect),
    xOpen: Some(open),
    xClose: Some(close),
    xFilter: Some(filter),
    xNext: Some(next),
    xEof: Some(eof),
    xColumn: Some(column),
    xRowid: Some(rowid),
    // SAFETY: the other fields are optional functions, for which zero is `None`.
    ..unsafe { std::mem::zeroed() }
};

#[repr(C)]
struct VirtualTable {
    base: ffi::sqlite3_vtab,
    resolver: Resolver<Table>,
    columns: Columns,
    connection: *mut ffi::sqlite3,
    /// The cursor that was opened last, until any cursor starts or closes.
    just_opened: Option<NonNull<Cursor>>,
}

#[derive(Default)]
#[repr(C)]
struct Cursor {
    base: ffi::sqlite3_vtab_cursor,
    scan: Scan,
    /// In place of the table's, for a volatile function. A cursor lasts for one run of a statement.
    resolver: Option<Resolver<Table>>,
}

/// # Safety
/// The connection is open.
pub(crate) unsafe fn register(registration: Registration) -> c_int {
    let (connection, name) = (registration.loaded.connection(), registration.name.clone());
    let data = Box::into_raw(Box::new(registration)).cast();
    // SAFETY: `connect` takes the data as what it is. SQLite destroys it, even if this fails.
    unsafe { ffi::sqlite3_create_module_v2(connection, name.as_ptr(), &MODULE, data, Some(drop_box::<Registration>)) }
}

/// The result code for `work`, with any error left in `message`.
unsafe fn status(message: *mut *mut c_char, work: impl FnOnce() -> Result<(), Error>) -> c_int {
    let Err(error) = contained(work) else { return ffi::SQLITE_OK };
    // SAFETY: the place is SQLite's for a message, and holds null or one that it has not collected.
    unsafe { ffi::sqlite3_free(message.replace(allocated(error)).cast()) };
    ffi::SQLITE_ERROR
}

unsafe extern "C" fn connect(
    connection: *mut ffi::sqlite3,
    data: *mut c_void,
    _: c_int,
    _: *const *const c_char,
    table: *mut *mut ffi::sqlite3_vtab,
    message: *mut *mut c_char,
) -> c_int {
    // SAFETY: the data is what `register` gave, and the table begins with the part that SQLite knows.
    unsafe {
        status(message, || {
            let function = &(*data.cast::<Registration>()).function;
            let columns = Columns::new(function);
            let declaration = CString::new(columns.declaration()).map_err(Error::execution)?;
            if ffi::sqlite3_declare_vtab(connection, declaration.as_ptr()) != ffi::SQLITE_OK {
                let why = std::ffi::CStr::from_ptr(ffi::sqlite3_errmsg(connection)).to_string_lossy();
                return Err(Error::execution(format!("SQLite refuses the columns of {function}: {why}")));
            }
            if function.is_innocuous() {
                ffi::sqlite3_vtab_config(connection, ffi::SQLITE_VTAB_INNOCUOUS);
            }
            let resolver = Resolver::new(function, Call::table);
            let made = VirtualTable { base: Default::default(), resolver, columns, connection, just_opened: None };
            *table = Box::into_raw(Box::new(made)).cast();
            Ok(())
        })
    }
}

unsafe extern "C" fn disconnect(table: *mut ffi::sqlite3_vtab) -> c_int {
    // SAFETY: `connect` made it, and SQLite is done with it.
    unsafe { drop_box::<VirtualTable>(table.cast()) };
    ffi::SQLITE_OK
}

unsafe extern "C" fn best_index(table: *mut ffi::sqlite3_vtab, plan: *mut ffi::sqlite3_index_info) -> c_int {
    // SAFETY: `connect` made the table, and the plan has a usage for each of its constraints.
    unsafe {
        let (table, plan) = (&*table.cast::<VirtualTable>(), &mut *plan);
        let (mut given, mut usable) = (0, [None; MOST_ARGUMENTS]);
        for index in 0..plan.nConstraint as usize {
            let constraint = &*plan.aConstraint.add(index);
            let argument = usize::try_from(constraint.iColumn - table.columns.visible() as c_int);
            if let (Ok(argument), ffi::SQLITE_INDEX_CONSTRAINT_EQ) = (argument, constraint.op.into()) {
                given = given.max(argument + 1);
                usable[argument] = usable[argument].or((constraint.usable != 0).then_some(index));
            }
        }
        // An argument comes from a table that this order of the join has not reached.
        if usable[..given].contains(&None) {
            return ffi::SQLITE_CONSTRAINT;
        }
        for (argument, index) in usable.into_iter().flatten().enumerate() {
            let usage = &mut *plan.aConstraintUsage.add(index);
            (usage.argvIndex, usage.omit) = (argument as c_int + 1, 1);
        }
        (plan.estimatedCost, plan.estimatedRows) = (cost(table.resolver.function(), given), 25);
    }
    ffi::SQLITE_OK
}

/// SQLite also tries the arms of an OR alone, with no arguments, and such a plan must never win.
fn cost(function: &Function, arguments: usize) -> f64 {
    let is_taken = function.overloads().iter().any(|overload| overload.signature().takes(arguments));
    if is_taken && arguments > 0 { 25.0 } else { 1e12 }
}

unsafe extern "C" fn open(table: *mut ffi::sqlite3_vtab, cursor: *mut *mut ffi::sqlite3_vtab_cursor) -> c_int {
    let opened = Box::into_raw(Box::<Cursor>::default());
    // SAFETY: `connect` made the table. The place is SQLite's for the cursor, which begins with the part that it knows.
    unsafe { (*cursor, (*table.cast::<VirtualTable>()).just_opened) = (opened.cast(), NonNull::new(opened)) };
    ffi::SQLITE_OK
}

unsafe extern "C" fn close(cursor: *mut ffi::sqlite3_vtab_cursor) -> c_int {
    let closed = cursor.cast::<Cursor>();
    // SAFETY: `open` made it, and SQLite is done with it. `just_opened` is live, since every close forgets it.
    unsafe {
        // For each row of a correlated subquery, older versions open a cursor and at once close the one that it replaces.
        let table = (*cursor).pVtab.cast::<VirtualTable>().as_mut();
        if let Some(successor) = table.and_then(|table| table.just_opened.take()) {
            (*successor.as_ptr()).resolver = (*closed).resolver.take();
        }
        drop_box::<Cursor>(closed.cast());
    }
    ffi::SQLITE_OK
}

/// # Safety
/// `open` made the cursor, and this is the connection's only callback in progress.
unsafe fn parts<'a>(cursor: *mut ffi::sqlite3_vtab_cursor) -> (&'a mut VirtualTable, &'a mut Cursor) {
    // SAFETY: SQLite has pointed the cursor at its table, which is another allocation and outlives it.
    unsafe { (&mut *(*cursor).pVtab.cast(), &mut *cursor.cast()) }
}

/// As [`status`], for work that runs the function, which may wait for a script.
unsafe fn interruptibly(
    base: &mut ffi::sqlite3_vtab,
    connection: *mut ffi::sqlite3,
    work: impl FnOnce() -> Result<(), Error>,
) -> c_int {
    // SAFETY: the message's place is the table's own, and a callback of its connection is in progress.
    unsafe {
        match status(&mut base.zErrMsg, || interrupt::watching(&|| is_interrupted(connection), work)) {
            ffi::SQLITE_ERROR if is_interrupted(connection) => ffi::SQLITE_INTERRUPT,
            code => code,
        }
    }
}

unsafe extern "C" fn filter(
    cursor: *mut ffi::sqlite3_vtab_cursor,
    _: c_int,
    _: *const c_char,
    count: c_int,
    arguments: Arguments,
) -> c_int {
    // SAFETY: SQLite calls this with a cursor of ours and the arguments that `best_index` asked for.
    unsafe {
        let (VirtualTable { base, resolver, columns, connection, just_opened }, cursor) = parts(cursor);
        *just_opened = None;
        let resolver = if resolver.function().is_volatile() {
            cursor.resolver.get_or_insert_with(|| Resolver::new(resolver.function(), Call::table))
        } else {
            resolver
        };
        interruptibly(base, *connection, || {
            with_cells::<ANY_COUNT, _>(count, arguments, |cells| cursor.scan.start(resolver, columns, cells))
        })
    }
}

unsafe extern "C" fn next(cursor: *mut ffi::sqlite3_vtab_cursor) -> c_int {
    // SAFETY: SQLite calls this with a cursor of ours.
    unsafe {
        let (table, Cursor { scan, .. }) = parts(cursor);
        if scan.advance() { ffi::SQLITE_OK } else { interruptibly(&mut table.base, table.connection, || scan.refill()) }
    }
}

unsafe extern "C" fn eof(cursor: *mut ffi::sqlite3_vtab_cursor) -> c_int {
    // SAFETY: SQLite calls this with a cursor of ours.
    unsafe { parts(cursor) }.1.scan.is_done().into()
}

unsafe extern "C" fn column(cursor: *mut ffi::sqlite3_vtab_cursor, context: Context, column: c_int) -> c_int {
    // SAFETY: SQLite calls this with a cursor of ours, a live context and a column that was declared.
    unsafe {
        let (table, Cursor { scan, .. }) = parts(cursor);
        let succeeded = attempt(context, || {
            let cell = match (column as usize).checked_sub(table.columns.visible()) {
                Some(argument) => scan.arguments.get(argument).map_or(Cell::Null, Cell::borrowed),
                None => match scan.value(column as usize) {
                    Some((value, ty)) => return write(context, &mut value.borrowed(), ty),
                    None => Cell::Null,
                },
            };
            write_cell(context, cell);
            Ok(())
        });
        if succeeded { ffi::SQLITE_OK } else { ffi::SQLITE_ERROR }
    }
}

unsafe extern "C" fn rowid(cursor: *mut ffi::sqlite3_vtab_cursor, rowid: *mut i64) -> c_int {
    // SAFETY: SQLite calls this with a cursor of ours and a place for the number.
    unsafe { *rowid = parts(cursor).1.scan.row_number + 1 };
    ffi::SQLITE_OK
}

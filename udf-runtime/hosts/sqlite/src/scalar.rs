//! Scalar functions.

use std::cell::RefCell;
use std::ffi::c_int;
use std::mem::ManuallyDrop;

use rusqlite::ffi;
use udf_runtime::host::dynamic::{Cell, is_skipped, unreadable};
use udf_runtime::host::{call_cells, catches, drop_box, interrupt};
use udf_runtime::{Call, Error, Function, RowBuffer, Scalar, Value};

use crate::callback::{Arguments, Context, attempt, for_count, is_interrupted, with_cells};
use crate::load::Registration;
use crate::runs::Runs;
use crate::values::{Binding, Resolver, with_values, write, write_cell};

struct State {
    resolver: Resolver<Scalar>,
    buffer: RowBuffer,
    /// In place of `resolver`, for a volatile function.
    runs: Runs<RefCell<Resolver<Scalar>>>,
    registration: Registration,
}

/// # Safety
/// The connection is open.
pub(crate) unsafe fn register(registration: Registration) -> c_int {
    let Registration { function, count, .. } = &registration;
    let resolver = Resolver::new(function, Call::scalar);
    let state = State { resolver, buffer: RowBuffer::default(), runs: Runs::new(), registration: registration.clone() };
    // SAFETY: the callbacks take the state as what it is. SQLite destroys it, even if this fails.
    unsafe {
        ffi::sqlite3_create_function_v2(
            registration.loaded.connection(),
            registration.name.as_ptr(),
            registration.count_or_any(),
            registration.flags(),
            Box::into_raw(Box::new(state)).cast(),
            Some(if function.is_volatile() { for_count!(call_volatile, count) } else { for_count!(call, count) }),
            None,
            None,
            Some(drop_box::<State>),
        )
    }
}

unsafe extern "C" fn call<const COUNT: usize>(context: Context, count: c_int, arguments: Arguments) {
    // SAFETY: the state is this connection's, which runs one callback at a time, and this one runs no SQL.
    unsafe {
        let State { resolver, buffer, .. } = &mut *ffi::sqlite3_user_data(context).cast();
        call_with::<COUNT>(context, count, arguments, resolver, buffer);
    }
}

unsafe extern "C" fn call_volatile<const COUNT: usize>(context: Context, count: c_int, arguments: Arguments) {
    // SAFETY: the state is this connection's, which runs one callback at a time, and this one runs no SQL.
    unsafe {
        let State { runs, buffer, registration, .. } = &mut *ffi::sqlite3_user_data(context).cast();
        let resolver = runs.current(context, || RefCell::new(Resolver::new(&registration.function, Call::scalar)));
        call_with::<COUNT>(context, count, arguments, &mut resolver.borrow_mut(), buffer);
    }
}

#[inline(always)]
unsafe fn call_with<const COUNT: usize>(
    context: Context,
    count: c_int,
    arguments: Arguments,
    resolver: &mut Resolver<Scalar>,
    buffer: &mut RowBuffer,
) {
    // SAFETY: the context and the arguments are those of a callback that was registered with `COUNT`.
    unsafe {
        attempt(
            context,
            #[inline(always)]
            || {
                with_cells::<COUNT, _>(
                    count,
                    arguments,
                    #[inline(always)]
                    |cells| match resolver.settled(cells) {
                        Some(binding) if !binding.bound.may_keep_inputs() => run(context, binding, cells, buffer),
                        Some(binding) => run_interruptibly(context, binding, cells, buffer),
                        None => resolve_and_run(context, resolver, cells, buffer),
                    },
                )
            },
        );
    }
}

#[inline(always)]
unsafe fn run(
    context: Context,
    binding: &Binding<Scalar>,
    cells: &[Cell<&[u8]>],
    buffer: &mut RowBuffer,
) -> Result<(), Error> {
    // SAFETY: the context is live.
    unsafe {
        match call_cells(&binding.bound, cells, buffer) {
            Ok(Some(result)) => write_cell(context, result),
            Ok(None) => run_on_values(context, binding, cells, buffer)?,
            Err(error) => null_or_error(context, binding.bound.resolved().function(), cells, error, buffer)?,
        }
    }
    Ok(())
}

#[inline(never)]
unsafe fn run_on_values(
    context: Context,
    binding: &Binding<Scalar>,
    cells: &[Cell<&[u8]>],
    buffer: &mut RowBuffer,
) -> Result<(), Error> {
    let scalar = &binding.bound;
    let outcome = with_values(
        &binding.readings,
        cells,
        #[inline(always)]
        |values| {
            let mut result = ManuallyDrop::new(Value::Null);
            scalar.call_row_into(values, buffer, &mut result)?;
            // SAFETY: the context is live.
            unsafe { write(context, &mut result, &scalar.output().ty) }
        },
    );
    let error = match outcome {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => error,
        Err((position, error)) => unreadable(scalar.resolved().function(), cells, position, &error),
    };
    // SAFETY: the context is live.
    unsafe { null_or_error(context, scalar.resolved().function(), cells, error, buffer) }
}

/// For a kernel written by hand, such as a script's, which may wait.
#[inline(never)]
unsafe fn run_interruptibly(
    context: Context,
    binding: &Binding<Scalar>,
    cells: &[Cell<&[u8]>],
    buffer: &mut RowBuffer,
) -> Result<(), Error> {
    // SAFETY: the context is live, so a callback of its connection is in progress.
    unsafe {
        let is_interrupted = || is_interrupted(ffi::sqlite3_context_db_handle(context));
        match interrupt::watching(&is_interrupted, || run(context, binding, cells, buffer)) {
            Err(_) if is_interrupted() => ffi::sqlite3_result_error_code(context, ffi::SQLITE_INTERRUPT),
            outcome => outcome?,
        }
        Ok(())
    }
}

#[inline(never)]
unsafe fn resolve_and_run(
    context: Context,
    resolver: &mut Resolver<Scalar>,
    cells: &[Cell<&[u8]>],
    buffer: &mut RowBuffer,
) -> Result<(), Error> {
    // SAFETY: the context is live.
    unsafe {
        if is_skipped(resolver.function(), cells) {
            ffi::sqlite3_result_null(context);
            return Ok(());
        }
        match resolver.resolve(cells) {
            Ok(binding) if !binding.bound.may_keep_inputs() => run(context, &binding, cells, buffer),
            Ok(binding) => run_interruptibly(context, &binding, cells, buffer),
            Err(error) => null_or_error(context, resolver.function(), cells, error, buffer),
        }
    }
}

#[cold]
unsafe fn null_or_error(
    context: Context,
    function: &Function,
    cells: &[Cell<&[u8]>],
    error: Error,
    buffer: &mut RowBuffer,
) -> Result<(), Error> {
    if !(is_skipped(function, cells) || catches(function, &error)) {
        // It may have grown to a limit, and would stay so for as long as the connection.
        *buffer = RowBuffer::default();
        return Err(error);
    }
    // SAFETY: the context is live.
    unsafe { ffi::sqlite3_result_null(context) };
    Ok(())
}

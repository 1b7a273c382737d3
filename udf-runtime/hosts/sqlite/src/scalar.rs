//! Scalar functions.

use std::ffi::c_int;
use std::mem::ManuallyDrop;

use rusqlite::ffi;
use udf_runtime::{Call, Error, ErrorKind, RowBuffer, Scalar, Value};

use crate::callback::{Arguments, Context, attempt, destroy, for_count, with_cells};
use crate::load::Registration;
use crate::resolve::{Binding, Resolver, is_skipped, unreadable};
use crate::values::{Cell, with_values, write};

struct State {
    resolver: Resolver<Scalar>,
    buffer: RowBuffer,
    _registration: Registration,
}

/// # Safety
/// The connection is open.
pub(crate) unsafe fn register(registration: Registration) -> c_int {
    let resolver = Resolver::new(&registration.function, Call::scalar);
    let state = State { resolver, buffer: RowBuffer::default(), _registration: registration.clone() };
    // SAFETY: the callbacks take the state as what it is. SQLite destroys it, even if this fails.
    unsafe {
        ffi::sqlite3_create_function_v2(
            registration.loaded.connection(),
            registration.name.as_ptr(),
            registration.count_or_any(),
            registration.flags(),
            Box::into_raw(Box::new(state)).cast(),
            Some(for_count!(call, registration.count)),
            None,
            None,
            Some(destroy::<State>),
        )
    }
}

unsafe extern "C" fn call<const COUNT: usize>(context: Context, count: c_int, arguments: Arguments) {
    // SAFETY: the state is this connection's, which runs one callback at a time, and this one runs no SQL.
    unsafe {
        let state = &mut *ffi::sqlite3_user_data(context).cast::<State>();
        attempt(
            context,
            #[inline(always)]
            || {
                with_cells::<COUNT, _>(
                    count,
                    arguments,
                    #[inline(always)]
                    |cells| match state.resolver.settled(cells) {
                        Some(binding) => run(context, binding, cells, &mut state.buffer),
                        None => resolve_and_run(context, state, cells),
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
    outcome.unwrap_or_else(|(position, error)| {
        let function = scalar.resolved().function();
        // SAFETY: the context is live.
        unsafe { null_or_error(context, function, cells, unreadable(function, cells, position, &error)) }
    })
}

#[inline(never)]
unsafe fn resolve_and_run(context: Context, state: &mut State, cells: &[Cell<&[u8]>]) -> Result<(), Error> {
    // SAFETY: the context is live.
    unsafe {
        if is_skipped(state.resolver.function(), cells) {
            ffi::sqlite3_result_null(context);
            return Ok(());
        }
        match state.resolver.resolve(cells) {
            Ok(binding) => run(context, &binding, cells, &mut state.buffer),
            Err(error) => null_or_error(context, state.resolver.function(), cells, error),
        }
    }
}

#[cold]
unsafe fn null_or_error(
    context: Context,
    function: &udf_runtime::Function,
    cells: &[Cell<&[u8]>],
    error: Error,
) -> Result<(), Error> {
    if !(is_skipped(function, cells) || function.is_try() && error.kind() == ErrorKind::Row) {
        return Err(error);
    }
    // SAFETY: the context is live.
    unsafe { ffi::sqlite3_result_null(context) };
    Ok(())
}

//! Scalar functions.

use std::ffi::c_void;

use udf_runtime::host::declared::confirm;
use udf_runtime::host::dynamic::Cell;
use udf_runtime::host::{Instance, call_cells, catches};
use udf_runtime::{Call, Error, RowBuffer, Scalar, Type};

use crate::binding::Binding;
use crate::builtin::Builtin;
use crate::entry::{Failure, Opened, serve};
use crate::protocol::{self, Datum, NullableDatum, Outcome};
use crate::server;
use crate::site::{FromCall, Site};
use crate::values::{Shape, text, write};

pub(crate) struct Caller {
    site: Site<Evaluator>,
    buffer: RowBuffer,
}

struct Evaluator {
    scalar: Scalar,
    result: Shape,
    /// A cell of the result is all but its datum.
    takes_cells: bool,
}

impl FromCall for Evaluator {
    fn new(call: &Call, _: &Instance, result: Option<&Shape>) -> Result<Self, Error> {
        let (scalar, result) = (call.scalar()?, result.expect("a scalar has a result").clone());
        let ty = &scalar.output().ty;
        confirm(call.function(), result.holds(ty))?;
        let is_cell = matches!(
            ty,
            Type::Boolean | Type::SmallInt | Type::Int | Type::Long | Type::Double | Type::CharArray | Type::ByteArray
        );
        let takes_cells = is_cell && matches!(result, Shape::Builtin(own) if Builtin::holding(ty) == Some(own));
        Ok(Self { scalar, result, takes_cells })
    }
}

impl Caller {
    /// # Safety
    /// As for [`Site::open`].
    pub(crate) unsafe fn open(call: &protocol::Call) -> Result<Self, Error> {
        // SAFETY: the shim made it.
        Ok(Self { site: unsafe { Site::open(call, true) }?, buffer: RowBuffer::default() })
    }

    /// A `try_` form also covers a row that cannot be read, or whose result cannot be written.
    fn caught(&self, failure: Failure) -> Result<Outcome, Failure> {
        if catches(&self.site.function, failure.error()) { Ok(Outcome::NULL) } else { Err(failure) }
    }

    unsafe fn by_values(&mut self, arguments: *const NullableDatum) -> Result<Outcome, Failure> {
        // SAFETY: the arguments are this call's, and outlive the values.
        let binding = unsafe { self.site.binding(arguments) }?;
        let (Evaluator { scalar, result, .. }, function) = (&binding.bound, &self.site.function);
        // SAFETY: these are the arguments that the binding was chosen for.
        let values = unsafe { binding.values(arguments, function) }?;
        let value = scalar.call_row(&values, &mut self.buffer)?;
        let datum = write(&value, &scalar.output().ty, result).map_err(|error| error.of_function(function))?;
        Ok(datum.map_or(Outcome::NULL, Outcome::of))
    }
}

#[inline(always)]
unsafe fn by_cells(
    binding: &Binding<Evaluator>,
    arguments: *const NullableDatum,
    buffer: &mut RowBuffer,
) -> Option<Result<Outcome, Error>> {
    let scalar = &binding.bound.scalar;
    // SAFETY: the arguments are those of the call that was bound, and outlive this one.
    let cell = unsafe {
        binding.with_cells(
            arguments,
            #[inline(always)]
            |cells| call_cells(scalar, cells, buffer).transpose(),
        )
    }?;
    let named = |error: Error| error.of_function(scalar.resolved().function());
    Some(cell.and_then(|cell| match cell {
        Cell::Null => Ok(Outcome::NULL),
        Cell::Integer(whole) => Ok(Outcome::of(whole as Datum)),
        Cell::Real(bits) => Ok(Outcome::of(bits as Datum)),
        Cell::Text(bytes) => text(bytes).map(Outcome::of).map_err(named),
        Cell::Blob(bytes) => server::varlena(bytes).map(Outcome::of).map_err(named),
    }))
}

pub(crate) unsafe extern "C" fn evaluate(site: *mut c_void, arguments: *const NullableDatum) -> Outcome {
    // SAFETY: the shim passes a scalar's site, and the arguments of its call.
    let caller = unsafe { Opened::<Caller>::site(site) };
    let quick = caller.site.only.as_ref().filter(|only| only.bound.takes_cells);
    // The runtime guards the author's code, and nothing else on the quick way can panic.
    match quick.and_then(
        #[inline(always)]
        // SAFETY: the shim passes this site's arguments, and `only` serves all its rows.
        |only| unsafe { by_cells(only, arguments, &mut caller.buffer) },
    ) {
        Some(Ok(outcome)) => outcome,
        Some(Err(error)) => serve(|| caller.caught(error.into())),
        // SAFETY: the shim passes this site's arguments.
        None => serve(|| unsafe { caller.by_values(arguments) }.or_else(|failure| caller.caught(failure))),
    }
}

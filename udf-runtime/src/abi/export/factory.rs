//! Completes a host's contract.

use std::ffi::c_void;

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use udf_schema::Type;

use super::{aggregate, scalar, table};
use crate::abi::arrays::{give, read_argument};
use crate::abi::batch::Columns;
use crate::abi::c::*;
use crate::abi::pointers::{Arena, Growing, elements, flag, read, required, stated_size, violation, write};
use crate::abi::row::RowTypes;
use crate::abi::status::as_status;
use crate::adapters::{Adapter, wrapped};
use crate::bound::conform;
use crate::contract::{Completed, Kernel};
use crate::error::{Error, ErrorKind, Result};
use crate::host::drop_box;
use crate::interrupt::watching;
use crate::registry::Function;
use crate::resolve::{Argument, Call, best_fit, listed};
use crate::types::{closed, same, to_arrow};

/// What an overload's `data` points to.
pub(super) struct Chosen {
    pub(super) function: Function,
    pub(super) position: usize,
}

/// What a kernel's `context` points to.
pub(super) struct Context<K> {
    pub(super) kernel: K,
    pub(super) columns: Columns,
    pub(super) rows: RowTypes,
    pub(super) output: Promised,
    /// The schemas' text.
    _arena: Arena,
}

/// The type of the arrays that a kernel hands to the host.
pub(super) struct Promised {
    ty: Type,
    pub(super) data_type: DataType,
}

impl Promised {
    fn plain(ty: &Type) -> Result<Self, Error> {
        Ok(Self { ty: closed(ty), data_type: to_arrow(ty)? })
    }

    /// # Safety
    /// `result` is null or may be written.
    #[inline]
    pub(super) unsafe fn deliver(&self, array: ArrayRef, rows: usize, result: *mut ArrowArray) -> Result<()> {
        let result = required(std::ptr::NonNull::new(result), "result")?;
        let array = give(&conform(array, &self.ty, &self.data_type, rows)?);
        // SAFETY: `result` is not null, so it may be written. What was there is not an array, so it is not dropped.
        unsafe { result.write(array) };
        Ok(())
    }
}

/// An overload's `bind`, or else its `plan`.
pub(super) unsafe extern "C" fn complete<const BIND: bool>(
    data: *const c_void,
    contract: *const UdfContract,
    kernel: *mut UdfKernel,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe {
        as_status(error, || {
            let (size, contract) = (stated_size(kernel)?, read(contract)?);
            let call = call(data, &contract)?;
            write(kernel, size, if BIND { bound(&call, &contract)? } else { planned(&call)? });
            Ok(())
        })
    }
}

/// # Safety
/// `data` is an overload's, and the contract follows the header.
unsafe fn call(data: *const c_void, contract: &UdfContract) -> Result<Call, Error> {
    let mut arguments = Vec::new();
    // SAFETY: an overload's `data` is a `Chosen`, and the contract has `argument_count` arguments.
    let Chosen { function, position } = unsafe {
        for argument in elements(contract.arguments, contract.argument_count) {
            arguments.push(match read_argument(&argument?)? {
                (ty, Some(value)) => Argument::constant(ty, value),
                (ty, None) => Argument::column(ty),
            });
        }
        required(data.cast::<Chosen>().as_ref(), "data")?
    };
    let signature = function.overloads()[*position].signature();
    let types: Vec<Type> = arguments.iter().map(|argument| argument.ty().clone()).collect();
    let unfit = || {
        let given = listed(types.iter().map(Type::to_string));
        Error::planning(format!("the overload ({signature}) cannot take ({given}) as they are; the host must cast"))
    };
    best_fit(std::slice::from_ref(signature), &types).map_err(|_| unfit())?;
    let call = function.resolve_to(*position, &arguments)?;
    if types.iter().zip(call.contract().arguments()).all(|(given, wanted)| same(given, wanted)) {
        Ok(call)
    } else {
        Err(unfit())
    }
}

fn planned(call: &Call) -> Result<UdfKernel, Error> {
    let mut arena = Arena::default();
    let (output, partial) = (arena.grammar(call.stated_output())?, arena.grammar(call.stated_partial())?);
    Ok(UdfKernel { output, partial, ..owning(arena) })
}

fn bound(call: &Call, host: &UdfContract) -> Result<UdfKernel, Error> {
    if let Some(position) = call.missing_constant() {
        return Err(violation(format_args!("argument {} is a constant, but has no value", position + 1)));
    }
    let refused = |error: Error| if error.kind() == ErrorKind::Row { Error::planning(error) } else { error };
    let completed = call.run_factory().map_err(refused)?;
    let Completed { output: field, kernel, has_text_views, .. } = match host.is_interrupted {
        // The row loops of `#[udf]` never wait.
        Some(is_interrupted) if !completed.is_generated => wrapped(completed, Watched(is_interrupted)),
        _ => completed,
    };
    let has_text_views = has_text_views && host.flags & UDF_TEXT_VIEWS != 0 && matches!(kernel, Kernel::Scalar(_));
    let (columns, mut output, mut arena) =
        (Columns::of(call.contract())?, Promised::plain(&field.ty)?, Arena::default());
    if has_text_views {
        output.data_type = DataType::Utf8View;
    }
    let rows = RowTypes::new(call.contract(), &field.ty)?;
    let schema = arena.grammar(Some(field))?;
    let methods = match kernel {
        Kernel::Scalar(kernel) => UdfKernel {
            call: Some(scalar::call),
            call_row: Some(scalar::call_row),
            ..owning(Context { kernel, columns, rows, output, _arena: arena })
        },
        Kernel::Table(kernel) => {
            UdfKernel { table: &table::METHODS, ..owning(Context { kernel, columns, rows, output, _arena: arena }) }
        }
        Kernel::Aggregate(kernel, partial) => UdfKernel {
            aggregate: if kernel.retracts() { &aggregate::RETRACTING } else { &aggregate::METHODS },
            partial: arena.grammar(Some(&partial))?,
            ..owning::<aggregate::AggregateContext>(Context {
                kernel: (kernel, Promised::plain(&partial.to_field().ty)?),
                columns,
                rows,
                output,
                _arena: arena,
            })
        },
    };
    let flags = UDF_ANY_ENCODING | UDF_SELF_CHECKING | flag(UDF_TEXT_VIEWS, has_text_views);
    Ok(UdfKernel { flags, output: schema, ..methods })
}

/// Shows a kernel its host's interrupts, which this library's own copy of the runtime knows nothing of.
struct Watched(unsafe extern "C" fn() -> bool);

impl Adapter for Watched {
    fn around<T>(&self, step: impl FnOnce() -> T) -> T {
        // SAFETY: the header lets a kernel ask during its methods, on the thread that called them.
        watching(&|| unsafe { self.0() }, step)
    }
}

fn owning<T>(context: T) -> UdfKernel {
    UdfKernel { context: boxed(context), destroy: Some(drop_box::<T>), ..UdfKernel::blank() }
}

/// A value for the host to hold until it calls [`drop_box`].
pub(super) fn boxed<T>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

//! The library's side of the protocol: nothing that fails or panics below gets past these functions.

use std::ffi::c_void;

use udf_runtime::host::{drop_box, interrupt, linked};
use udf_runtime::{Error, ErrorKind, FunctionKind, guard};

use crate::protocol::{Call, Datum, Library, Oid, Outcome, Status};
use crate::server::{self, SERVICES};
use crate::{aggregate, scalar, table};

/// The result of an aggregate's steps.
const INTERNAL: Oid = 2281;

static LIBRARY: Library = Library {
    open,
    close,
    evaluate: scalar::evaluate,
    first_row: table::first_row,
    next_row: table::next_row,
    step: aggregate::step,
    enter: aggregate::enter,
    leave: aggregate::leave,
    combine: aggregate::combine,
    save: aggregate::save,
    finish: aggregate::finish,
};

/// Takes the shim's services, and gives the library's entry points.
///
/// # Safety
/// They are those of `shim/protocol.h`, and stay loaded.
pub unsafe fn start(services: *const c_void) -> *const c_void {
    // SAFETY: PostgreSQL never unloads a shim.
    SERVICES.get_or_init(|| unsafe { &*services.cast() });
    interrupt::watch_process(server::is_interrupted);
    (&raw const LIBRARY).cast()
}

/// An error, with the status that gives it its SQLSTATE.
pub(crate) struct Failure(Status, Error);

impl Failure {
    pub(crate) fn no_overload(error: Error) -> Self {
        Self(Status::NoOverload, error)
    }

    pub(crate) fn error(&self) -> &Error {
        &self.1
    }

    #[cold]
    pub(crate) fn outcome(self) -> Outcome {
        Outcome { value: server::copy(self.1.to_string().as_bytes(), &[0]).unwrap_or(0), status: self.0 }
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Row => Status::BadRow,
            ErrorKind::Planning => Status::Refused,
            ErrorKind::Panic => Status::Panicked,
            _ => Status::Failed,
        };
        Self(status, error)
    }
}

/// Runs a call from the shim.
#[inline(never)]
pub(crate) fn serve(work: impl FnOnce() -> Result<Outcome, Failure>) -> Outcome {
    match guard(|| Ok(work())) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(failure)) => failure.outcome(),
        Err(panic) => Failure::from(panic).outcome(),
    }
}

/// What the shim keeps for a site. It knows the kind, except when it closes one.
#[repr(C)]
pub(crate) struct Opened<T> {
    close: unsafe extern "C" fn(*mut c_void),
    site: T,
}

impl<T> Opened<T> {
    fn leak(site: T) -> Datum {
        Box::into_raw(Box::new(Self { close: drop_box::<Self>, site })).expose_provenance()
    }

    /// # Safety
    /// `open` gave it for a function of this kind, and no other call is using it.
    #[inline(always)]
    pub(crate) unsafe fn site<'a>(opened: *mut c_void) -> &'a mut T {
        // SAFETY: it is a box of this type.
        unsafe { &mut (*opened.cast::<Self>()).site }
    }
}

unsafe extern "C" fn open(call: *const Call) -> Outcome {
    // SAFETY: the shim has just described the call.
    serve(|| unsafe {
        let call = &*call;
        Ok(Outcome::of(match linked()?.function(server::text(call.function)?)?.kind() {
            FunctionKind::Scalar => Opened::leak(scalar::Caller::open(call)?),
            FunctionKind::Aggregate => Opened::leak(aggregate::Stepper::open(call, call.result != INTERNAL)?),
            FunctionKind::Table => Opened::leak(table::Scan::open(call)?),
        }))
    })
}

unsafe extern "C" fn close(opened: *mut c_void) {
    // SAFETY: whatever its kind, it starts with its destructor, and the shim closes it once.
    unsafe { ((*opened.cast::<Opened<()>>()).close)(opened) }
}

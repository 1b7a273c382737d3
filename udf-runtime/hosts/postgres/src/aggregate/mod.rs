//! The steps of an aggregate. Each has a site of its own, so a state carries its binding from one to the next.

mod state;

use std::ffi::c_void;
use std::rc::Rc;

use udf_runtime::host::declared::confirm;
use udf_runtime::host::{Calls, Instance, allow_null_for_no_rows};
use udf_runtime::{Error, Function, Type, Value};

use self::state::{Folder, Kept, Start, instance_in};
use crate::binding::Binding;
use crate::entry::{Failure, Opened, serve};
use crate::protocol::{self, CallInfo, NullableDatum, Outcome};
use crate::server;
use crate::site::{FromCall, Site};
use crate::values::write;

pub(crate) struct Stepper {
    site: Site<Folder>,
    /// For states from other processes, by the bytes of their instance.
    merged: Calls<Vec<u8>, Rc<Binding<Folder>>>,
    /// It is kept until the query ends, and is most often the only one.
    first: Option<Rc<Binding<Folder>>>,
}

impl Stepper {
    /// # Safety
    /// As for [`Site::open`].
    pub(crate) unsafe fn open(call: &protocol::Call, has_result: bool) -> Result<Self, Error> {
        // SAFETY: the shim made it.
        Ok(Self { site: unsafe { Site::open(call, has_result) }?, merged: Calls::default(), first: None })
    }

    unsafe fn start(&mut self, binding: &Rc<Binding<Folder>>, start: Start<'_>, call: CallInfo) -> Result<Kept, Error> {
        let lasts = Rc::ptr_eq(self.first.get_or_insert_with(|| binding.clone()), binding);
        // SAFETY: a site is closed only when its query ends.
        unsafe { Kept::new(binding, lasts, start, call) }
    }

    unsafe fn add_values(
        &mut self,
        state: Option<Kept>,
        start: Start<'_>,
        arguments: *const NullableDatum,
        call: CallInfo,
    ) -> Result<Outcome, Failure> {
        // SAFETY: the arguments are this call's, as were those that a state of this site was bound to.
        unsafe {
            let state = match state {
                Some(state) => state,
                // A frame must be there when its first row leaves.
                None if matches!(start, Start::Group) && self.site.is_skipped(arguments) => return Ok(Outcome::NULL),
                None => {
                    let binding = self.site.binding(arguments)?;
                    self.start(&binding, start, call)?
                }
            };
            let function = &self.site.function;
            if !state.binding().has_constants_of(arguments, function) {
                return Err(other_constants(function).into());
            }
            state.add(&state.binding().values(arguments, function)?)?;
            Ok(Outcome::of(state.address()))
        }
    }

    fn result(&self, value: &Value<'_>, ty: &Type) -> Result<Outcome, Failure> {
        let (function, shape) = (&self.site.function, self.site.result.as_ref().expect("the last step has a result"));
        confirm(function, shape.holds(ty))?;
        Ok(write(value, ty, shape).map_err(|error| error.of_function(function))?.map_or(Outcome::NULL, Outcome::of))
    }
}

#[cold]
fn other_constants(function: &Function) -> Error {
    Error::execution("its constant arguments must be the same in every row of a group").of_function(function)
}

#[inline(always)]
unsafe fn add(
    site: *mut c_void,
    state: *mut c_void,
    start: Start<'_>,
    arguments: *const NullableDatum,
    call: CallInfo,
) -> Outcome {
    // SAFETY: the shim passes an aggregate's site, what this step last gave for the group, and the call's arguments.
    unsafe {
        let state = Kept::at(state);
        // The runtime guards the author's code, and nothing else here can panic.
        if let Some(state) = state {
            match state.binding().with_cells(
                arguments,
                #[inline(always)]
                |cells| Some(state.add_cells(cells)),
            ) {
                Some(Ok(true)) => return Outcome::of(state.address()),
                Some(Err(error)) => return Failure::from(error).outcome(),
                _ => {}
            }
        }
        add_slowly(site, state, start, arguments, call)
    }
}

#[inline(never)]
unsafe fn add_slowly(
    site: *mut c_void,
    state: Option<Kept>,
    start: Start<'_>,
    arguments: *const NullableDatum,
    call: CallInfo,
) -> Outcome {
    // SAFETY: as for `add`.
    serve(|| unsafe { Opened::<Stepper>::site(site).add_values(state, start, arguments, call) })
}

pub(crate) unsafe extern "C" fn step(
    site: *mut c_void,
    state: *mut c_void,
    arguments: *const NullableDatum,
    call: CallInfo,
) -> Outcome {
    // SAFETY: these come straight from the shim.
    unsafe { add(site, state, Start::Group, arguments, call) }
}

pub(crate) unsafe extern "C" fn enter(
    site: *mut c_void,
    state: *mut c_void,
    arguments: *const NullableDatum,
    call: CallInfo,
) -> Outcome {
    // SAFETY: these come straight from the shim.
    unsafe { add(site, state, Start::Frame, arguments, call) }
}

pub(crate) unsafe extern "C" fn leave(
    site: *mut c_void,
    state: *mut c_void,
    arguments: *const NullableDatum,
    _: CallInfo,
) -> Outcome {
    // SAFETY: the state is what `enter` gave, for a call with these same arguments.
    serve(|| unsafe {
        // A null makes PostgreSQL start the frame again.
        let Some(state) = Kept::at(state) else { return Ok(Outcome::NULL) };
        state.remove(&state.binding().values(arguments, &Opened::<Stepper>::site(site).site.function)?)?;
        Ok(Outcome::of(state.address()))
    })
}

pub(crate) unsafe extern "C" fn combine(
    site: *mut c_void,
    state: *mut c_void,
    saved: *const NullableDatum,
    call: CallInfo,
) -> Outcome {
    // SAFETY: the state is what this step last gave for the group, and the other is a `bytea` from `save`.
    serve(|| unsafe {
        let (stepper, state, saved) = (Opened::<Stepper>::site(site), Kept::at(state), *saved);
        if saved.is_null {
            return Ok(state.map_or(Outcome::NULL, |state| Outcome::of(state.address())));
        }
        let saved = server::bytes(saved.value)?;
        if let Some(state) = state {
            state.merge(saved)?;
            return Ok(Outcome::of(state.address()));
        }
        let instance = instance_in(saved).ok_or_else(|| Error::execution("a worker's state is cut short"))?;
        let bind = || {
            let instance = Instance::from_bytes(instance)?;
            let folder = Folder::new(&stepper.site.function.resolve(&instance.arguments()?)?, &instance, None)?;
            Ok::<_, Error>(Rc::new(Binding::new(folder, Vec::new(), Vec::new())))
        };
        let binding = stepper.merged.get_mut(instance, bind)?.clone();
        Ok(Outcome::of(stepper.start(&binding, Start::Saved(saved), call)?.address()))
    })
}

pub(crate) unsafe extern "C" fn save(state: *mut c_void) -> Outcome {
    // SAFETY: the state is what a step gave.
    serve(|| match unsafe { Kept::at(state) } {
        Some(state) => Ok(Outcome::of(server::varlena(&state.save()?)?)),
        None => Ok(Outcome::NULL),
    })
}

pub(crate) unsafe extern "C" fn finish(site: *mut c_void, state: *mut c_void) -> Outcome {
    serve(|| {
        // SAFETY: the shim passes an aggregate's site, and what a step gave.
        let (stepper, state) = unsafe { (Opened::<Stepper>::site(site), Kept::at(state)) };
        if let Some(state) = state {
            return stepper.result(&state.finish()?, &state.binding().bound.aggregate.output().ty);
        }
        match stepper.site.binding_without_row()? {
            Ok(binding) => {
                let aggregate = &binding.bound.aggregate;
                stepper.result(&aggregate.states(1)?.finish_row(0)?, &aggregate.output().ty)
            }
            Err(call) => Ok(allow_null_for_no_rows(call.function(), call.overload()).map(|()| Outcome::NULL)?),
        }
    })
}

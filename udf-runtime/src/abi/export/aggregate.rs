//! The methods of an aggregate.

use std::ffi::c_void;
use std::sync::Arc;

use super::factory::{Context, Promised, boxed};
use crate::abi::arrays::take;
use crate::abi::c::*;
use crate::abi::groups;
use crate::abi::pointers::required;
use crate::abi::status::as_status;
use crate::contract::{AggregateKernel, States};
use crate::error::Result;
use crate::host::drop_box;

/// The kernel, and the type of its partial state.
pub(super) type AggregateContext = Context<(Arc<dyn AggregateKernel>, Promised)>;

pub(super) static METHODS: UdfAggregate = methods(None, None);
pub(super) static RETRACTING: UdfAggregate = methods(Some(fold::<true>), Some(fold_row::<true>));

const fn methods(retract: UdfFold, retract_row: UdfFoldRow) -> UdfAggregate {
    UdfAggregate {
        size: size_of::<UdfAggregate>(),
        create: Some(create),
        destroy: Some(drop_box::<Held>),
        resize: Some(resize),
        discard: Some(discard),
        reset: Some(reset),
        update: Some(fold::<false>),
        retract,
        merge: Some(merge),
        partials: Some(read::<true>),
        finish: Some(read::<false>),
        memory: Some(memory),
        combine: Some(combine),
        update_row: Some(fold_row::<false>),
        retract_row,
        finish_row: Some(finish_row),
    }
}

/// What `states` points to.
struct Held {
    states: Box<dyn States>,
    /// The host destroys states before their context.
    bound: *const AggregateContext,
}

/// # Safety
/// `held` came from `create` and no other thread is using it, and `error` is the host's.
#[inline]
unsafe fn with_states(
    held: *mut c_void,
    error: *mut UdfError,
    work: impl FnOnce(&mut dyn States, &AggregateContext) -> Result<()>,
) -> UdfStatus {
    // SAFETY: `create` boxed a `Held`, and only this thread uses it.
    unsafe {
        let Held { states, bound } = &mut *held.cast::<Held>();
        as_status(error, || work(&mut **states, &**bound))
    }
}

/// # Safety
/// As for [`with_states`], but they may be being read already.
unsafe fn with_shared_states(
    held: *mut c_void,
    error: *mut UdfError,
    work: impl FnOnce(&dyn States, &AggregateContext) -> Result<()>,
) -> UdfStatus {
    // SAFETY: `create` boxed a `Held`, and nothing is changing it.
    unsafe {
        let Held { states, bound } = &*held.cast::<Held>();
        as_status(error, || work(&**states, &**bound))
    }
}

unsafe extern "C" fn create(context: *mut c_void, held: *mut *mut c_void, error: *mut UdfError) -> UdfStatus {
    // SAFETY: the host follows the header, so the context is the one that came with these methods.
    unsafe {
        as_status(error, || {
            let (bound, held) = (&*context.cast::<AggregateContext>(), required(held.as_mut(), "states")?);
            *held = boxed(Held { states: Arc::clone(&bound.kernel.0).states()?, bound });
            Ok(())
        })
    }
}

unsafe extern "C" fn resize(held: *mut c_void, count: usize, error: *mut UdfError) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe { with_states(held, error, |states, _| states.resize(count)) }
}

unsafe extern "C" fn discard(held: *mut c_void, count: usize, error: *mut UdfError) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe { with_states(held, error, |states, _| states.discard(count)) }
}

unsafe extern "C" fn reset(held: *mut c_void, group: usize, error: *mut UdfError) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe { with_states(held, error, |states, _| states.reset(group)) }
}

unsafe extern "C" fn fold<const RETRACT: bool>(
    held: *mut c_void,
    batch: *const UdfBatch,
    groups: *const UdfGroups,
    error: *mut UdfError,
) -> UdfStatus {
    let step = if RETRACT { States::retract } else { States::update };
    // SAFETY: the host follows the header.
    unsafe {
        with_states(held, error, |states, bound| {
            Ok(bound.columns.receive(batch, |batch| {
                groups::receive(groups, Some(batch.rows), |groups| step(states, batch, groups))
            })?)
        })
    }
}

unsafe extern "C" fn fold_row<const RETRACT: bool>(
    held: *mut c_void,
    arguments: *const UdfValue,
    count: usize,
    group: usize,
    error: *mut UdfError,
) -> UdfStatus {
    let step = if RETRACT { States::retract_row } else { States::update_row };
    // SAFETY: the host follows the header.
    unsafe {
        with_states(held, error, |states, bound| bound.rows.receive(arguments, count, |row| step(states, row, group)))
    }
}

unsafe extern "C" fn finish_row(
    held: *mut c_void,
    group: usize,
    result: *mut UdfResult,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe { with_shared_states(held, error, |states, bound| bound.rows.deliver(&states.finish_row(group)?, result)) }
}

unsafe extern "C" fn merge(
    held: *mut c_void,
    partials: *mut ArrowArray,
    groups: *const UdfGroups,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe {
        with_states(held, error, |states, bound| {
            let partials = take(partials, &bound.kernel.1.data_type)?;
            groups::receive(groups, Some(partials.len()), |groups| states.merge(&partials, groups))
        })
    }
}

unsafe extern "C" fn read<const PARTIALS: bool>(
    held: *mut c_void,
    groups: *const UdfGroups,
    result: *mut ArrowArray,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe {
        with_shared_states(held, error, |states, bound| {
            groups::receive(groups, None, |groups| {
                let count = groups.iter().len();
                if PARTIALS {
                    bound.kernel.1.deliver(states.partials(groups)?, count, result)
                } else {
                    bound.output.deliver(states.finish(groups)?, count, result)
                }
            })
        })
    }
}

unsafe extern "C" fn memory(held: *mut c_void, bytes: *mut usize, error: *mut UdfError) -> UdfStatus {
    // SAFETY: the host follows the header.
    unsafe {
        with_shared_states(held, error, |states, _| {
            *required(bytes.as_mut(), "bytes")? = states.size()?;
            Ok(())
        })
    }
}

unsafe extern "C" fn combine(
    held: *mut c_void,
    into: usize,
    source: *mut c_void,
    from: usize,
    error: *mut UdfError,
) -> UdfStatus {
    // SAFETY: the host follows the header. States that are their own source are borrowed only once.
    unsafe {
        let source = if source == held { None } else { source.cast::<Held>().as_ref() };
        with_states(held, error, |states, _| states.combine(into, source.map(|source| &*source.states), from))
    }
}

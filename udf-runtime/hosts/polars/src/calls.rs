//! Finds a call's plan again. Polars has no handle for a call site, and no signal that a query has started or ended.
//!
//! It does ask for each call's type before it runs a query. So a volatile function is bound once for planning, and again
//! by the first batch after that, which may come much later.

use std::sync::{Arc, LazyLock};

use udf_runtime::Error;
use udf_runtime::arrow::schema::DataType;
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::host::Calls;

use crate::plan::Plan;
use crate::request::Request;
use crate::types;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Planning,
    Running,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RequestOnColumns {
    pickled: Vec<u8>,
    data_types: Vec<DataType>,
}

static CALLS: LazyLock<Calls<RequestOnColumns, (Arc<Plan>, Phase)>> = LazyLock::new(Calls::default);

/// The plan for a request on columns of these fields.
pub(crate) fn plan(pickled: &[u8], fields: &[&FFI_ArrowSchema], phase: Phase) -> Result<Arc<Plan>, Error> {
    let key = || match fields.iter().copied().map(types::input).collect() {
        Ok(data_types) => Ok(RequestOnColumns { pickled: pickled.to_vec(), data_types }),
        Err(error) => Err(error.of_function(Request::read(pickled)?.function)),
    };
    let bind = |key: &RequestOnColumns| -> Result<_, Error> {
        Ok((Arc::new(Plan::new(Request::read(pickled)?, key.data_types.clone())?), phase))
    };
    let (known, bound_in) = CALLS.get(key()?, bind)?;
    if bound_in == phase || !known.planned().call().overload().is_volatile() {
        return Ok(known);
    }
    CALLS.forget(|_, (plan, _)| Arc::ptr_eq(plan, &known));
    let (fresh, _) = CALLS.get(key()?, bind)?;
    fresh.planned().confirm(phase == Phase::Planning || fresh.planned().data_type() == known.planned().data_type())?;
    Ok(fresh)
}

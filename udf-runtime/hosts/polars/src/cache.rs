//! Bound calls, kept between batches. Polars has no handle for a call site and no signal that a query has ended.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use udf_runtime::arrow::schema::DataType;
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::{Error, Registry};

use crate::plan::Plan;
use crate::request::Request;
use crate::types;

const MOST_CALLS: NonZeroUsize = NonZeroUsize::new(256).unwrap();

/// The pickled request and the types of its columns.
type Key = (Vec<u8>, Vec<DataType>);

fn plans() -> MutexGuard<'static, LruCache<Key, Arc<Plan>>> {
    static PLANS: LazyLock<Mutex<LruCache<Key, Arc<Plan>>>> =
        LazyLock::new(|| Mutex::new(LruCache::sparse(MOST_CALLS)));
    PLANS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The plan for a request on columns of these fields. The factory runs, outside the lock, only if it is new.
pub(crate) fn plan(pickled: &[u8], fields: &[&FFI_ArrowSchema]) -> Result<Arc<Plan>, Error> {
    static REGISTRY: LazyLock<Result<Registry, Error>> = LazyLock::new(Registry::linked);

    let key = match fields.iter().copied().map(types::input).collect() {
        Ok(data_types) => (pickled.to_vec(), data_types),
        Err(error) => return Err(error.in_function(Request::read(pickled)?.function)),
    };
    if let Some(plan) = plans().get(&key) {
        return Ok(plan.clone());
    }
    let plan = Arc::new(Plan::new(REGISTRY.as_ref().map_err(Error::clone)?, Request::read(pickled)?, key.1.clone())?);
    // Kept until the lock is free, since its `Drop` is the author's.
    let _evicted = plans().push(key, plan.clone());
    Ok(plan)
}

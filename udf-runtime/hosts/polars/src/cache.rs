//! Bound calls, kept between batches. Polars has no handle for a call site and no signal that a query has ended.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use udf_runtime::arrow::schema::DataType;
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::{Error, Registry};

use crate::plan::Plan;
use crate::request::Request;
use crate::{refusal, types};

const MOST_CALLS: usize = 256;

/// The pickled request and the types of its columns.
type Key = (Vec<u8>, Vec<DataType>);

#[derive(Default)]
struct Cache {
    /// Each with the time of its last use.
    plans: HashMap<Key, (u64, Arc<Plan>)>,
    clock: u64,
}

impl Cache {
    fn lock() -> MutexGuard<'static, Self> {
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        CACHE.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&mut self, key: &Key) -> Option<Arc<Plan>> {
        self.clock += 1;
        let (used, plan) = self.plans.get_mut(key)?;
        *used = self.clock;
        Some(plan.clone())
    }

    /// Gives back the plan that made room, so that its `Drop` can run outside the lock.
    fn insert(&mut self, key: Key, plan: Arc<Plan>) -> Option<Arc<Plan>> {
        self.clock += 1;
        self.plans.insert(key, (self.clock, plan));
        let oldest = self.plans.values().map(|(used, _)| *used).min().filter(|_| self.plans.len() > MOST_CALLS)?;
        self.plans.extract_if(|_, (used, _)| *used == oldest).next().map(|(_, (_, plan))| plan)
    }
}

/// The plan for a request on columns of these fields. The factory runs, outside the lock, only if it is new.
pub(crate) fn plan(pickled: &[u8], fields: &[&FFI_ArrowSchema]) -> Result<Arc<Plan>, Error> {
    static REGISTRY: LazyLock<Result<Registry, Error>> = LazyLock::new(Registry::linked);

    let key = match fields.iter().copied().map(types::input).collect() {
        Ok(data_types) => (pickled.to_vec(), data_types),
        Err(error) => return Err(refusal(format!("{}: {error}", Request::read(pickled)?.function))),
    };
    if let Some(plan) = Cache::lock().get(&key) {
        return Ok(plan);
    }
    let plan = Arc::new(Plan::new(REGISTRY.as_ref().map_err(Error::clone)?, Request::read(pickled)?, key.1.clone())?);
    let _evicted = Cache::lock().insert(key, plan.clone());
    Ok(plan)
}

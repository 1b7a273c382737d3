//! Safe code that breaks a host's assumptions. It may get an error, but never the host's memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::{Int64Type, Time64MicrosecondType};
use udf_runtime::arrow::array::{ArrayRef, Int64Array, new_null_array};
use udf_runtime::prelude::*;
use udf_runtime::{Batch, Completed, ScalarKernel};

struct Kernel<F>(F);

impl<F: Fn(&Batch<'_>) -> Result<ArrayRef> + Send + Sync + 'static> ScalarKernel for Kernel<F> {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        self.0(batch)
    }
}

/// The first number of the first batch, read from that very array for every later one.
#[udf(factory("long"), volatile)]
fn first_seen(contract: &Contract) -> Result<Completed> {
    let kept = Mutex::new(None);
    let kernel = Kernel(move |batch: &Batch<'_>| {
        let first = kept.lock().unwrap().get_or_insert(batch.column(0)?).as_primitive::<Int64Type>().value(0);
        Ok(Arc::new(Int64Array::from_value(first, batch.rows())) as ArrayRef)
    });
    Ok(contract.scalar(Type::Long, kernel))
}

/// A time of that many microseconds, even if a day has fewer.
#[udf(factory("long"))]
fn unchecked_time(contract: &Contract) -> Result<Completed> {
    let kernel = Kernel(|batch: &Batch<'_>| {
        let times = batch.column(0)?.as_primitive::<Int64Type>().reinterpret_cast::<Time64MicrosecondType>();
        Ok(Arc::new(times) as ArrayRef)
    });
    Ok(contract.scalar(Type::Time(Some(TimeUnit::Microsecond)), kernel))
}

/// True and false by turns, though it does not say that it is volatile.
#[udf]
fn flip() -> bool {
    static LAST: AtomicBool = AtomicBool::new(false);
    LAST.fetch_not(Ordering::Relaxed)
}

/// Nulls, of a type that the first argument chooses.
#[udf(factory("boolean,long"))]
fn narrow_or_wide(contract: &Contract) -> Result<Completed> {
    let ty = if contract.constant(0) == Some(&true.into()) { Type::TinyInt } else { Type::BigInteger };
    let data_type = udf_runtime::to_arrow(&ty)?;
    Ok(contract.scalar(ty, Kernel(move |batch: &Batch<'_>| Ok(new_null_array(&data_type, batch.rows())))))
}

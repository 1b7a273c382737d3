//! Runs the calls of an `async` function, several at a time.

use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use arrow_array::ArrayRef;
use futures_util::future::select;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::{Builder, Handle};
use tokio::sync::Semaphore;

use super::aside::{PATIENCE, interrupted};
use super::batched::{Chunks, ChunksJob};
use super::bind::Body;
use crate::error::Error;
use crate::interrupt::is_requested;
use crate::typed::{AllBorrow, Args, Output, Returned, Slices};

/// The limit on a function's calls in flight, which all the threads and queries of a process share.
pub struct Permits(Semaphore, usize);

impl Permits {
    /// For this many calls.
    pub const fn new(count: usize) -> Self {
        Self(Semaphore::const_new(count), count)
    }
}

/// Reads the types off an `async` function's body.
pub const fn describe_async<'a, C: 'a, A: Args, R: Output, E: Display, F: Future<Output = Result<R, E>>>(
    _: impl Fn(&'a C, A) -> F + Copy,
) -> Body {
    Body::appended(A::SHAPES, R::SHAPE)
}

/// Reads the types off an `async` batch function's body.
pub const fn describe_async_batch<'a, C: 'a, S: Slices, R: Returned, F: Future<Output = Result<Vec<R>, Error>>>(
    _: impl Fn(&'a C, S) -> F + Copy,
) -> Body {
    Body::appended(<S::Row as Args>::SHAPES, R::Value::SHAPE)
}

impl<'a> ChunksJob<'a> {
    /// Calls an `async` function on each row.
    pub fn run_async<A, R, E, F>(self, permits: &Permits, body: impl Fn(A) -> F) -> Result<ArrayRef, Error>
    where
        A: Args + AllBorrow<'a>,
        R: Output,
        E: Display,
        F: Future<Output = Result<R, E>>,
    {
        let chunks = self.open::<A>()?;
        concurrently(&chunks, permits, async |rows| {
            chunks.checked(rows, [body(chunks.arguments(rows[0])).await].into_iter())
        })
    }

    /// Calls an `async` batch function on each chunk.
    pub fn run_async_batch<S, R, F>(self, permits: &Permits, body: impl Fn(S) -> F) -> Result<ArrayRef, Error>
    where
        S: Slices<Row: AllBorrow<'a>>,
        R: Returned,
        F: Future<Output = Result<Vec<R>, Error>>,
    {
        let chunks = self.open::<S::Row>()?;
        concurrently(&chunks, permits, async |rows| {
            chunks.checked(rows, body(chunks.slices(rows)).await?.into_iter().map(R::split))
        })
    }
}

/// An error or an interrupt drops the calls that are in flight.
fn concurrently<A: Args, T: Output>(
    chunks: &Chunks<'_, A>,
    Permits(semaphore, count): &Permits,
    call: impl AsyncFn(&[usize]) -> Result<Vec<Option<T>>, Error>,
) -> Result<ArrayRef, Error> {
    let numbered = async |(number, rows)| {
        let _permit = semaphore.acquire().await.map_err(Error::execution)?;
        Ok((number, call(rows).await?))
    };
    // In any order, so that one slow call does not hold up the others.
    let work = stream::iter(chunks.each().enumerate()).map(numbered).buffer_unordered(*count).try_collect::<Vec<_>>();
    let interrupt = async {
        while !is_requested() {
            tokio::time::sleep(PATIENCE).await;
        }
        Err(interrupted())
    };
    let mut results = runtime()?.block_on(select(std::pin::pin!(interrupt), std::pin::pin!(work))).factor_first().0?;
    results.sort_unstable_by_key(|(number, _)| *number);
    chunks.finish(results.into_iter().map(|(_, results)| Ok(results)))
}

/// One for the process, since a client's connections belong to the runtime that opened them. A fork needs its own.
fn runtime() -> Result<Handle, Error> {
    static RUNTIME: Mutex<Option<(u32, Handle)>> = Mutex::new(None);
    let (mut known, process) = (RUNTIME.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, handle)) = known.as_ref().filter(|(owner, _)| *owner == process) {
        return Ok(handle.clone());
    }
    let built = Builder::new_multi_thread().worker_threads(2).thread_name("udf-async").enable_all().build();
    let runtime =
        Box::leak(Box::new(built.map_err(|error| Error::execution(format!("Tokio did not start: {error}")))?));
    Ok(known.insert((process, runtime.handle().clone())).1.clone())
}

//! The kernel of a function that takes many rows in one call, or is `async`.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::ArrayRef;
use udf_schema::{Field, Type};

use super::aside;
use super::bind::{Body, output_field};
use super::definition::Definition;
use super::inputs::Opened;
use crate::column::{BLOCK, Builder};
use crate::contract::{Batch, Completed, Contract, ScalarKernel};
use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::is_requested;
use crate::typed::{AllBorrow, Args, Decoy, Never, Output, Returned, Slices};

type Entry<C> = for<'a> fn(&'a C, ChunksJob<'a>) -> Result<ArrayRef, Error>;

/// Reads the types off a batch function's body.
pub const fn describe_batch<'a, C: 'a, S: Slices, R: Returned>(
    _: impl Fn(&'a C, S) -> Result<Vec<R>, Error> + Copy,
) -> Body {
    Body::appended(<S::Row as Args>::SHAPES, R::Value::SHAPE)
}

/// Completes the contract of a batch function, or of an `async` one.
pub fn batched<C: Send + Sync + 'static>(
    contract: &Contract,
    definition: &'static Definition,
    computed: Option<Field>,
    context: C,
    entry: Entry<C>,
) -> Result<Completed> {
    let output = output_field(contract, definition, computed)?;
    let size = definition.options.batch.unwrap_or(1);
    let call = Arc::new(Generated { context, entry, ty: output.ty.clone(), size });
    Ok(contract.scalar(output, Aside { call, is_volatile: definition.options.volatile }))
}

struct Generated<C> {
    context: C,
    entry: Entry<C>,
    ty: Type,
    size: usize,
}

struct Aside<C> {
    call: Arc<Generated<C>>,
    is_volatile: bool,
}

impl<C: Send + Sync + 'static> ScalarKernel for Aside<C> {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let run = |batch: &Batch<'_>| -> Result<ArrayRef> {
            let (inputs, types, call) = (batch.inputs.to_vec(), batch.types.to_vec(), self.call.clone());
            let (rows, live, is_try) = (batch.rows, batch.live.clone(), batch.is_try);
            Ok(aside::run(move || {
                let batch = &Batch { live, is_try, ..Batch::of(&inputs, &types, rows) };
                Ok((call.entry)(&call.context, ChunksJob { slot: &mut None, batch, ty: &call.ty, size: call.size })?)
            })?)
        };
        if self.is_volatile || batch.rows == 1 { run(batch) } else { batch.without_repeats(run) }
    }
}

/// One of the host's batches, to run a function's body on in chunks.
pub struct ChunksJob<'a> {
    slot: &'a mut Option<Opened>,
    batch: &'a Batch<'a>,
    ty: &'a Type,
    size: usize,
}

impl<'a> ChunksJob<'a> {
    /// Calls a batch function on each chunk in turn.
    pub fn run<S, R>(self, body: impl Fn(S) -> Result<Vec<R>, Error>) -> Result<ArrayRef, Error>
    where
        S: Slices<Row: AllBorrow<'a>>,
        R: Returned,
    {
        let chunks = self.open::<S::Row>()?;
        let results = |rows: &[usize]| {
            if is_requested() {
                return Err(aside::interrupted());
            }
            chunks.checked(rows, body(chunks.slices(rows))?.into_iter().map(R::split))
        };
        chunks.finish(chunks.each().map(results))
    }

    pub(super) fn open<A: Args + AllBorrow<'a>>(self) -> Result<Chunks<'a, A>, Error> {
        let Self { slot, batch, ty, size } = self;
        let opened = Opened::within(slot, batch, A::SHAPES)?;
        let live = (0..batch.rows).filter(|row| opened.live.has(*row)).collect();
        Ok(Chunks { opened, live, size, ty, is_try: batch.is_try, arguments: std::marker::PhantomData })
    }
}

/// The live rows of a batch whose columns were opened for `A`.
pub(super) struct Chunks<'a, A> {
    opened: &'a Opened,
    live: Vec<usize>,
    size: usize,
    ty: &'a Type,
    is_try: bool,
    arguments: std::marker::PhantomData<A>,
}

impl<A: Args> Chunks<'_, A> {
    pub(super) fn each(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.live.chunks(self.size)
    }

    pub(super) fn arguments(&self, row: usize) -> A {
        assert!(row < self.opened.live.rows && self.opened.live.has(row), "only live rows are read");
        // SAFETY: the columns were opened for `A`, which borrows for as long as they live, and the row is live.
        unsafe { A::read(&self.opened.columns, row - row % BLOCK, row % BLOCK) }
    }

    pub(super) fn slices<S: Slices<Row = A>>(&self, rows: &[usize]) -> S {
        let mut slices = S::with_capacity(rows.len());
        rows.iter().for_each(|row| slices.push(self.arguments(*row)));
        slices
    }

    /// A result for each of the rows, with `None` where `try_` has caught an error.
    pub(super) fn checked<T, E: Display>(
        &self,
        rows: &[usize],
        results: impl ExactSizeIterator<Item = Result<T, E>>,
    ) -> Result<Vec<Option<T>>, Error> {
        if results.len() != rows.len() {
            return Err(Error::execution(format!(
                "it gave {} results for a batch of {} rows",
                results.len(),
                rows.len()
            )));
        }
        let caught = |(result, row): (Result<T, E>, &usize)| match result {
            Err(error) if !self.is_try => Err(Error::bad_row(error).at_row(*row)),
            result => Ok(result.ok()),
        };
        results.zip(rows).map(caught).collect()
    }

    /// The array for the whole batch, from the results of each chunk in order.
    pub(super) fn finish<T: Output>(
        &self,
        results: impl Iterator<Item = Result<Vec<Option<T>>, Error>>,
    ) -> Result<ArrayRef, Error> {
        let mut builder = Builder::new(self.ty, self.opened.live.rows)?;
        for (rows, results) in self.each().zip(results) {
            for (row, result) in rows.iter().zip(results?) {
                (builder.len()..*row).for_each(|_| builder.push_null());
                match result.map(|result| result.append(&mut builder)) {
                    Some(Err(error)) if self.is_try && error.kind() == ErrorKind::Row => builder.truncate(*row),
                    Some(Err(error)) => return Err(error.at_row(*row)),
                    _ => {}
                }
            }
        }
        (builder.len()..self.opened.live.rows).for_each(|_| builder.push_null());
        builder.finish()
    }
}

/// The result of a batch function. A failure of the whole call is no row's fault, so `try_` does not catch it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the results of a batch function",
    label = "not one result for each row",
    note = "return a `Vec`, or a `Result` of one; each item is of a type that a scalar function could return"
)]
pub trait Results<Form, R> {
    /// As a `Result`.
    fn each(self) -> Result<Vec<R>, Error>;
}

#[diagnostic::do_not_recommend]
impl<R: Returned> Results<(), R> for Vec<R> {
    fn each(self) -> Result<Vec<R>, Error> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<R: Returned, E: Display> Results<(), R> for Result<Vec<R>, E> {
    fn each(self) -> Result<Vec<R>, Error> {
        self.map_err(Error::execution)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Never, R> Results<Decoy, R> for T {
    fn each(self) -> Result<Vec<R>, Error> {
        unreachable!("nothing is `Never`")
    }
}

/// Takes what a batch function returned; the bound is reported on the return type.
pub fn results<T: Results<Form, R>, Form, R>(returned: T) -> Result<Vec<R>, Error> {
    returned.each()
}

/// Stands around the code for an `async` function, which needs the feature.
#[cfg(feature = "async")]
#[doc(hidden)]
#[macro_export]
macro_rules! __udf_with_async {
    ($complaint:tt $code:tt) => {
        $code
    };
}

/// Stands around the code for an `async` function, which needs the feature.
#[cfg(not(feature = "async"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __udf_with_async {
    ($complaint:tt $code:tt) => {
        $complaint
    };
}

//! A scalar function, ready to run.

use std::fmt;

use arrow_array::{ArrayRef, new_null_array};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;
use udf_schema::Field;

use super::bad_rows::{around_bad_rows, catches};
use super::convert::conform;
use super::dictionary::Entries;
use super::site::Site;
use crate::column::layout;
use crate::contract::{Input, RowBuffer, ScalarKernel};
use crate::error::{Contained, Error, guard};
use crate::resolve::Call;
use crate::types::to_arrow;
use crate::value::{Cell, Value};

/// A bound scalar call. Many threads may use it at once.
pub struct Scalar {
    site: Site,
    output: Field,
    data_type: DataType,
    is_volatile: bool,
    /// None when a strict constant is null, and so every result.
    kernel: Option<Contained<Box<dyn ScalarKernel>>>,
}

impl Scalar {
    pub(super) fn new(
        site: Site,
        output: Field,
        kernel: Option<Box<dyn ScalarKernel>>,
        has_text_views: bool,
    ) -> Result<Self, Error> {
        let kernel = kernel.map(Contained::new);
        let data_type = if has_text_views {
            DataType::Utf8View
        } else {
            to_arrow(&output.ty).map_err(|error| site.call.refuse(error))?
        };
        Ok(Self { is_volatile: site.call.overload().is_volatile(), site, output, data_type, kernel })
    }

    /// The call that was bound.
    pub fn resolved(&self) -> &Call {
        &self.site.call
    }

    /// The name and type of the result.
    #[inline]
    pub fn output(&self) -> &Field {
        &self.output
    }

    /// Exactly the type of the arrays that [`call`](Self::call) returns.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }

    /// Whether the function could hold on to an input array after its call, as a kernel written by hand can.
    ///
    /// If not, a host may pass numbers in memory that it only borrows. A result may still share the input's text.
    pub fn may_keep_inputs(&self) -> bool {
        !self.site.is_generated
    }

    /// One result for each of `rows` rows.
    ///
    /// The inputs are of the types that the call was resolved with, in any encoding. Those for constant parameters
    /// may be left out.
    ///
    /// # Errors
    /// The function failed or panicked. The message names it and the row's arguments.
    pub fn call(&self, inputs: &[Input], rows: usize) -> Result<ArrayRef, Error> {
        let inputs = self.site.row_inputs(inputs, rows)?;
        guard(|| Ok(self.shared(inputs, rows)?)).map_err(|error| self.site.blame_row(error, inputs))
    }

    /// Evaluates rows that are known to be alike only once.
    fn shared(&self, inputs: &[Input], rows: usize) -> Result<ArrayRef, Error> {
        let mut columns = inputs.iter().enumerate().filter(|(_, input)| matches!(input, Input::Column(_)));
        match (columns.next(), columns.next()) {
            _ if self.is_volatile || rows <= 1 => {}
            (None, _) => return self.conformed(layout::repeated(&self.each(inputs, 1, None)?, rows)?, rows),
            (Some((position, only)), None) => {
                if let Some(entries) = Entries::of(only.array(), self.site.is_strict(position))? {
                    let mut inputs = inputs.to_vec();
                    inputs[position] = Input::Column(entries.values.clone());
                    return entries.spread(self.each(&inputs, entries.values.len(), Some(entries.used.clone())));
                }
            }
            _ => {}
        }
        self.each(inputs, rows, None)
    }

    fn each(&self, inputs: &[Input], rows: usize, wanted: Option<NullBuffer>) -> Result<ArrayRef, Error> {
        self.attempt(inputs, rows, wanted.clone()).or_else(|error| {
            around_bad_rows(self.resolved().function(), error, (rows, &self.data_type), |part| {
                let inputs: Vec<Input> = inputs.iter().map(|input| input.slice(part.start, part.len())).collect();
                self.attempt(&inputs, part.len(), wanted.as_ref().map(|wanted| wanted.slice(part.start, part.len())))
            })
        })
    }

    fn attempt(&self, inputs: &[Input], rows: usize, wanted: Option<NullBuffer>) -> Result<ArrayRef, Error> {
        let nulls = || new_null_array(&self.data_type, rows);
        let Some(kernel) = self.kernel.as_ref().filter(|_| rows > 0) else { return Ok(nulls()) };
        self.site.with_batch(inputs, rows, wanted, |batch| {
            if batch.live().is_some_and(|live| live.null_count() == rows) {
                return Ok(nulls());
            }
            let results = self.conformed(kernel.call(batch)?, rows)?;
            Ok(if self.site.is_generated { results } else { layout::with_nulls(&results, batch.live())? })
        })
    }

    fn conformed(&self, array: ArrayRef, rows: usize) -> Result<ArrayRef, Error> {
        conform(array, &self.output.ty, &self.data_type, rows)
    }

    /// The result for one row, which may borrow from the values or the buffer.
    ///
    /// # Errors
    /// As for [`call`](Self::call).
    #[inline]
    pub fn call_row<'a>(&'a self, values: &'a [Value<'a>], buffer: &'a mut RowBuffer) -> Result<Value<'a>, Error> {
        let mut out = Value::Null;
        self.call_row_into(values, buffer, &mut out).map(|()| out)
    }

    /// As [`call_row`](Self::call_row), but faster, since the result is not moved. `out` must hold a null.
    ///
    /// # Errors
    /// As for [`call`](Self::call).
    #[inline(always)]
    pub fn call_row_into<'a>(
        &'a self,
        values: &'a [Value<'a>],
        buffer: &'a mut RowBuffer,
        out: &mut Value<'a>,
    ) -> Result<(), Error> {
        let (Some(values), Some(kernel)) = (self.site.live_row(values)?, &self.kernel) else { return Ok(()) };
        let outcome = match self.site.uncast(values) {
            Some(row) => guard(|| kernel.call_row_into(row, buffer, out)),
            None => self.cast_and_call(&***kernel, values, buffer).map(|value| *out = value),
        };
        outcome.or_else(|error| self.row_failed(error, values))
    }

    #[inline(never)]
    fn cast_and_call(
        &self,
        kernel: &dyn ScalarKernel,
        values: &[Value<'_>],
        buffer: &mut RowBuffer,
    ) -> Result<Value<'static>, Error> {
        guard(|| self.site.with_row(values, |row| kernel.call_row(row, buffer).map(Value::into_owned)))
    }

    #[cold]
    fn row_failed(&self, error: Error, values: &[Value<'_>]) -> Result<(), Error> {
        if catches(self.resolved().function(), &error) { Ok(()) } else { Err(self.site.blame(error, Some(values))) }
    }
}

/// The quickest way to call a scalar on one row: the cells go straight into the body.
///
/// That takes a `#[udf]` function of booleans, signed integers, doubles, text and bytes, and cells of just those types.
/// For any other row it does nothing and gives `None`; use [`Scalar::call_row`] then.
///
/// # Errors
/// As for [`Scalar::call`].
#[inline(always)]
pub fn call_cells<'a>(
    scalar: &'a Scalar,
    cells: &[Cell<&'a [u8]>],
    buffer: &'a mut RowBuffer,
) -> Result<Option<Cell<&'a [u8]>>, Error> {
    let (Some(kernel), false) = (&scalar.kernel, scalar.site.has_conversion) else { return Ok(None) };
    let mut out = None;
    match guard(
        #[inline(always)]
        || Ok(kernel.call_cells(cells, buffer, &mut out)),
    ) {
        Ok(Ok(())) => Ok(out),
        Ok(Err(error)) | Err(error) => {
            scalar.row_failed(error, &scalar.site.values_of(cells)).map(|()| Some(Cell::Null))
        }
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scalar").field(self.resolved()).finish()
    }
}

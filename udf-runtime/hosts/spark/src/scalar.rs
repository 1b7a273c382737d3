//! Runs a scalar function, or a table function's bag form, a row at a time.

use udf_runtime::{Error, ErrorKind, RowBuffer, Scalar, Value};

use crate::bindings::Bindings;
use crate::plan::Plan;
use crate::wire::Reader;

pub(crate) struct ScalarSite {
    plan: Plan,
    bindings: Bindings<Scalar>,
    buffer: RowBuffer,
}

impl ScalarSite {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { plan, bindings: Bindings::new(), buffer: RowBuffer::default() }
    }

    /// `input` is the row's arguments and then the constants.
    #[inline(always)]
    pub(crate) fn call(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        // Short rows stay on the stack.
        match self.plan.rows.len() {
            1 => self.run(&mut [const { Value::Null }; 1], input, output),
            2 => self.run(&mut [const { Value::Null }; 2], input, output),
            3 => self.run(&mut [const { Value::Null }; 3], input, output),
            count => self.run(&mut vec![Value::Null; count], input, output),
        }
    }

    #[inline(always)]
    fn run<'a>(&mut self, row: &mut [Value<'a>], input: &'a [u8], output: &mut Vec<u8>) -> Result<(), Error> {
        let mut reader = Reader(input);
        for (slot, parameter) in row.iter_mut().zip(&self.plan.rows) {
            if let Err(error) = parameter.fill(&mut reader, slot) {
                return caught(&self.plan, self.plan.blame(&error), output);
            }
        }
        let constants = reader.0;
        let scalar = self.bindings.get(constants, || self.plan.with_constants(constants)?.scalar())?;
        let mut result = Value::Null;
        scalar.call_row_into(row, &mut self.buffer, &mut result)?;
        self.plan.write_result(&result, output).or_else(|error| caught(&self.plan, error, output))
    }
}

/// A value that cannot cross the wire is its row's error, which the `try_` form turns into null.
#[cold]
fn caught(plan: &Plan, error: Error, output: &mut Vec<u8>) -> Result<(), Error> {
    if !plan.function().is_try() || error.kind() != ErrorKind::Row {
        return Err(error);
    }
    output.clear();
    plan.write_result(&Value::Null, output)
}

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
        let mut reader = Reader(input);
        macro_rules! read {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(error) => return caught(&self.plan, self.plan.blame(&error), output),
                }
            };
        }
        // Short rows stay on the stack.
        match self.plan.rows.as_slice() {
            [a] => {
                let row = [read!(a.read(&mut reader))];
                self.run(&row, reader.0, output)
            }
            [a, b] => {
                let row = [read!(a.read(&mut reader)), read!(b.read(&mut reader))];
                self.run(&row, reader.0, output)
            }
            [a, b, c] => {
                let row = [read!(a.read(&mut reader)), read!(b.read(&mut reader)), read!(c.read(&mut reader))];
                self.run(&row, reader.0, output)
            }
            all => {
                let row: Vec<_> = read!(all.iter().map(|parameter| parameter.read(&mut reader)).collect());
                self.run(&row, reader.0, output)
            }
        }
    }

    #[inline(always)]
    fn run(&mut self, row: &[Value<'_>], constants: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        let scalar = self.bindings.get(constants, || self.plan.with_constants(constants)?.scalar())?;
        match &scalar.call_row(row, &mut self.buffer) {
            Ok(result) => self.plan.write_result(result, output).or_else(|error| caught(&self.plan, error, output)),
            Err(error) => Err(error.clone()),
        }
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

//! Runs a scalar function, or a table function's bag form, a row at a time.

use udf_runtime::host::{Deferred, Layout, Planned, call_cells, catches};
use udf_runtime::{Error, RowBuffer, Value};

use crate::call::{Output, Plan, with_cells};

pub(crate) struct ScalarCall {
    plan: Plan,
    rows: Vec<Layout>,
    bound: Deferred<Planned>,
    buffer: RowBuffer,
}

impl ScalarCall {
    pub(crate) fn new(plan: Plan) -> Self {
        let rows = plan.rows().iter().map(|(_, layout)| layout.clone()).collect();
        Self { rows, bound: plan.deferred(), plan, buffer: RowBuffer::default() }
    }

    /// `input` is the row's arguments, and then the constants that planning did not know.
    #[inline(always)]
    pub(crate) fn evaluate(&mut self, input: &[u8], output: &mut Output) -> Result<(), Error> {
        let layouts = &self.plan.arguments[..self.rows.len()];
        let is_done = with_cells(
            layouts,
            input,
            #[inline(always)]
            |cells| {
                let Some(result) = call_cells(self.plan.planned.scalar()?, cells, &mut self.buffer)? else {
                    return Ok(false);
                };
                let written = Layout::write_cell(result, &mut output.bytes, &|length| output.limit.allow(length));
                written.map(|()| true).map_err(|error| error.of_function(self.plan.function()))
            },
        );
        if is_done.unwrap_or(Ok(false))? { Ok(()) } else { self.evaluate_values(input, output) }
    }

    #[inline(never)]
    fn evaluate_values(&mut self, input: &[u8], output: &mut Output) -> Result<(), Error> {
        // Short rows stay on the stack.
        match self.rows.len() {
            1 => self.run(&mut [const { Value::Null }; 1], input, output),
            2 => self.run(&mut [const { Value::Null }; 2], input, output),
            3 => self.run(&mut [const { Value::Null }; 3], input, output),
            count => self.run(&mut vec![Value::Null; count], input, output),
        }
    }

    #[inline(always)]
    fn run<'a>(&mut self, row: &mut [Value<'a>], mut input: &'a [u8], output: &mut Output) -> Result<(), Error> {
        for (slot, layout) in row.iter_mut().zip(&self.rows) {
            if let Err(error) = layout.read_into(&mut input, slot) {
                return cannot_cross(&self.plan, error.of_function(self.plan.function()), output);
            }
        }
        let bound =
            if input.is_empty() { &self.plan.planned } else { self.bound.get(input, |call| Ok(call.clone()))? };
        let mut result = Value::Null;
        bound.scalar()?.call_row_into(row, &mut self.buffer, &mut result)?;
        output.put_result(&self.plan, &result).or_else(|error| cannot_cross(&self.plan, error, output))
    }
}

#[cold]
fn cannot_cross(plan: &Plan, error: Error, output: &mut Output) -> Result<(), Error> {
    output.bytes.clear();
    if catches(plan.function(), &error) { output.put_result(plan, &Value::Null) } else { Err(error) }
}

//! Runs a table function, and gives its rows as Java asks for them.
//!
//! A step's output is some rows as tuples, then a null, then a word: the cursor that has more rows, or zero.

use std::collections::HashMap;

use udf_runtime::host::{Deferred, Layout, Rows};
use udf_runtime::{Error, Table, Type, Value};

use crate::call::{Output, Plan};

/// The most that one step gives.
const OUTPUT_ROWS: usize = 256;
const OUTPUT_BYTES: usize = 64 << 10;

pub(crate) struct TableCall {
    plan: Plan,
    bound: Deferred<Table>,
    /// Two branches of one task may be the same call.
    cursors: HashMap<i64, Rows>,
    cursors_made: i64,
}

impl TableCall {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { bound: plan.deferred(), plan, cursors: HashMap::new(), cursors_made: 0 }
    }

    /// `input` is as for a scalar.
    pub(crate) fn first_rows(&mut self, mut input: &[u8], output: &mut Output) -> Result<(), Error> {
        let row = self.plan.rows().iter().map(|(argument, layout)| Ok((layout.read(&mut input)?, argument.ty())));
        let row: Vec<_> = row.collect::<Result<_, Error>>().map_err(|error| error.of_function(self.plan.function()))?;
        let rows = Rows::open(self.bound.get(input, |bound| bound.call().table())?, row.into_iter())?;
        self.write(rows, output)
    }

    /// `input` is a cursor, as a `long`.
    pub(crate) fn more_rows(&mut self, mut input: &[u8], output: &mut Output) -> Result<(), Error> {
        let cursor = match Layout::of(&Type::Long)?.read(&mut input)? {
            Value::Long(number) => self.cursors.remove(&number),
            _ => None,
        };
        self.write(cursor.ok_or_else(|| Error::execution("the rows have ended or failed"))?, output)
    }

    fn write(&mut self, mut cursor: Rows, output: &mut Output) -> Result<(), Error> {
        let mut written = 0;
        let number = loop {
            if written == OUTPUT_ROWS || output.bytes.len() > OUTPUT_BYTES {
                self.cursors_made += 1;
                self.cursors.insert(self.cursors_made, cursor);
                break self.cursors_made;
            }
            let Some(row) = cursor.next_row()? else { break 0 };
            output.put_result(&self.plan, &row)?;
            written += 1;
        };
        output.bytes.push(0);
        output.bytes.extend(number.to_le_bytes());
        Ok(())
    }
}

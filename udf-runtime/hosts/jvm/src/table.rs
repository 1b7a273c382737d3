//! Runs a table function, and gives its rows as Java asks for them.
//!
//! A step's output is some rows as tuples, then a null, then a word: the cursor that has more rows, or zero.

use std::collections::HashMap;
use std::vec;

use udf_runtime::host::{Deferred, Layout};
use udf_runtime::{Error, Input, Table, TableRows, Type, Value};

use crate::call::{Output, Plan};

/// Few enough that a limit stops a slow function soon, and that large rows fit in memory.
const CHUNK_ROWS: usize = 256;
const OUTPUT_BYTES: usize = 64 << 10;

pub(crate) struct TableCall {
    plan: Plan,
    bound: Deferred<Table>,
    /// Two branches of one task may be the same call.
    cursors: HashMap<i64, Cursor>,
    cursors_made: i64,
}

struct Cursor {
    rows: TableRows,
    /// The rest of the latest chunk.
    ready: vec::IntoIter<Value<'static>>,
}

impl TableCall {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { bound: plan.deferred(), plan, cursors: HashMap::new(), cursors_made: 0 }
    }

    /// `input` is as for a scalar.
    pub(crate) fn first_rows(&mut self, mut input: &[u8], output: &mut Output) -> Result<(), Error> {
        let mut inputs = Vec::new();
        for (argument, layout) in self.plan.rows() {
            let array = layout.read(&mut input).and_then(|value| Value::to_array(&[value], argument.ty()));
            inputs.push(Input::Column(array.map_err(|error| error.of_function(self.plan.function()))?));
        }
        let rows = self.bound.get(input, |bound| bound.call().table())?.open(&inputs, 1)?;
        self.write(Cursor { rows, ready: Vec::new().into_iter() }, output)
    }

    /// `input` is a cursor, as a `long`.
    pub(crate) fn more_rows(&mut self, mut input: &[u8], output: &mut Output) -> Result<(), Error> {
        let cursor = match Layout::of(&Type::Long)?.read(&mut input)? {
            Value::Long(number) => self.cursors.remove(&number),
            _ => None,
        };
        self.write(cursor.ok_or_else(|| Error::execution("the rows have ended or failed"))?, output)
    }

    fn write(&mut self, mut cursor: Cursor, output: &mut Output) -> Result<(), Error> {
        let mut written = 0;
        let number = loop {
            if written == CHUNK_ROWS || output.bytes.len() > OUTPUT_BYTES {
                self.cursors_made += 1;
                self.cursors.insert(self.cursors_made, cursor);
                break self.cursors_made;
            }
            let Some(row) = cursor.next_row(&self.plan)? else { break 0 };
            output.put_result(&self.plan, &row)?;
            written += 1;
        };
        output.bytes.push(0);
        output.bytes.extend(number.to_le_bytes());
        Ok(())
    }
}

impl Cursor {
    fn next_row(&mut self, plan: &Plan) -> Result<Option<Value<'static>>, Error> {
        if self.ready.len() == 0
            && let Some(chunk) = self.rows.next_chunk(CHUNK_ROWS)?
        {
            let values =
                chunk.columns().and_then(|columns| columns.iter().map(|column| Value::from_array(column)).collect());
            let columns: Vec<Vec<Value<'static>>> = values.map_err(|error| error.of_function(plan.function()))?;
            let mut columns: Vec<_> = columns.into_iter().map(Vec::into_iter).collect();
            let row = |_| Value::Tuple(columns.iter_mut().flat_map(Iterator::next).collect());
            self.ready = (0..chunk.values.len()).map(row).collect::<Vec<_>>().into_iter();
        }
        Ok(self.ready.next())
    }
}

//! Runs an aggregate over a group's log.
//!
//! An engine never says when it has done with a state, so none stays here. A group's state is a log of bytes on the Java
//! heap, which `Log.java` keeps. An entry is the byte 0, a row's arguments and the constants that planning did not know;
//! or the byte 1 and a saved state. Each step here folds a log into a new state and drops that again.

use udf_runtime::host::{Deferred, GroupState, StateForm, allow_null_for_no_rows};
use udf_runtime::{Error, Input, Value};

use crate::call::{Output, Plan};

const ROW: u8 = 0;
const STATE: u8 = 1;

pub(crate) struct AggregateCall {
    pub(crate) plan: Plan,
    bound: Deferred<StateForm>,
}

impl AggregateCall {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { bound: plan.deferred(), plan }
    }

    /// Writes a length, and then a log of one entry that stands for all of this one.
    pub(crate) fn compact(&mut self, log: &[u8], output: &mut Output) -> Result<(), Error> {
        const WORD: usize = size_of::<u64>();
        let Output { bytes, limit } = output;
        bytes.extend([0; WORD]);
        if let Some(state) = self.fold(log)? {
            bytes.push(STATE);
            state.save(bytes, &|length| limit.allow(length))?;
        }
        let length = (bytes.len() - WORD) as u64;
        bytes[..WORD].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }

    /// Writes the group's result.
    pub(crate) fn finish(&mut self, log: &[u8], output: &mut Output) -> Result<(), Error> {
        let result = match self.fold(log)? {
            Some(state) => state.finish()?,
            None => allow_null_for_no_rows(self.plan.function(), self.plan.planned.call().overload())
                .map(|()| Value::Null)?,
        };
        output.put_result(&self.plan, &result)
    }

    /// `None` if neither planning nor the log has the call's constants.
    fn fold(&mut self, mut log: &[u8]) -> Result<Option<GroupState>, Error> {
        let (plan, parameters) = (&self.plan, self.plan.rows());
        let named = |error: Error| error.of_function(plan.function());
        let mut form = plan.constants.as_ref().map(|known| StateForm::of(&mut self.bound, known)).transpose()?;
        // Exact for numbers, and bounded for a log that is mostly one large state.
        let likely_rows = (log.len() / (1 + 9 * parameters.len())).min(1024);
        let mut columns: Vec<_> = parameters.iter().map(|_| Vec::with_capacity(likely_rows)).collect();
        let (mut rows, mut partials) = (0, Vec::new());
        while let Some(&entry) = log.split_off_first() {
            if entry == ROW {
                for ((_, layout), column) in parameters.iter().zip(&mut columns) {
                    layout.read_into(&mut log, column.push_mut(Value::Null)).map_err(named)?;
                }
                rows += 1;
                if plan.constants.is_some() {
                    continue;
                }
            }
            let form = match &form {
                Some(form) => form,
                None => {
                    let constants = self.bound.constants_in(log)?;
                    form.insert(StateForm::of(&mut self.bound, constants)?)
                }
            };
            if entry == ROW { form.skip_constants(&mut log)? } else { partials.push(form.read(&mut log)?) }
        }

        let Some(mut state) = form.map(|form| form.start(&partials)).transpose()? else { return Ok(None) };
        drop(partials);
        if rows > 0 {
            let arrays =
                columns.into_iter().zip(parameters).map(|(values, (given, _))| Value::to_array(&values, given.ty()));
            let inputs = arrays.map(|array| array.map(Input::Column)).collect::<Result<Vec<_>, _>>();
            state.update(&inputs.map_err(named)?, rows)?;
        }
        Ok(Some(state))
    }
}

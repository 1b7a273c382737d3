//! Runs an aggregate whose state is a few words, which the engine keeps in its own rows as it does a sum's.
//!
//! Java copies a group's words to the memory of a [`Portable`] before each step, and copies them back after it.

use udf_runtime::host::Portable;
use udf_runtime::{Error, Value};

use crate::call::{Output, Plan, with_cells};

pub(crate) struct WordsCall {
    pub(crate) plan: Plan,
    pub(crate) state: Portable,
    arguments: usize,
}

impl WordsCall {
    /// Writes the number of words in a state, and their address. The number is zero if the state is not of this kind.
    pub(crate) fn new(plan: &Plan, output: &mut Output) -> Result<Option<Self>, Error> {
        let state = if plan.constants.is_some() { Portable::new(plan.planned.aggregate()?) } else { None };
        let words = state.as_ref().map_or([0, 0], |state| [state.words().len() / 2, state.words().expose_provenance()]);
        output.bytes.extend(words.iter().flat_map(|word| (*word as u64).to_le_bytes()));
        Ok(state.map(|state| Self { plan: plan.clone(), state, arguments: plan.rows().len() }))
    }

    /// `input` is one row's arguments.
    #[inline(always)]
    pub(crate) fn update(&mut self, input: &[u8]) -> Result<(), Error> {
        match with_cells(
            &self.plan.arguments[..self.arguments],
            input,
            #[inline(always)]
            |cells| self.state.update_cells(cells),
        ) {
            Some(Ok(true)) => Ok(()),
            Some(Err(error)) => Err(error),
            _ => self.update_by_values(input),
        }
    }

    #[inline(never)]
    fn update_by_values(&mut self, mut input: &[u8]) -> Result<(), Error> {
        let (mut few, mut many) = ([const { Value::Null }; 4], Vec::new());
        let values = few.get_mut(..self.arguments).unwrap_or_else(|| {
            many.resize(self.arguments, Value::Null);
            &mut many
        });
        for (slot, (_, layout)) in values.iter_mut().zip(self.plan.rows()) {
            layout.read_into(&mut input, slot).map_err(|error| error.of_function(self.plan.function()))?;
        }
        self.state.update_row(values)
    }
}

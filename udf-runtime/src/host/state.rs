//! One group's state, for an engine that sends states between processes as bytes.

use std::sync::Arc;

use udf_schema::Type;

use super::deferred::Deferred;
use crate::bound::{Aggregate, GroupStates, update_cells};
use crate::contract::{Groups, Input};
use crate::error::Error;
use crate::types::from_arrow;
use crate::value::{Cell, Layout, Value};

const GROUP: Groups<'_> = Groups::One(0);

/// An aggregate that is bound to some constants, and how its states are written.
///
/// A state's bytes are those of the constants and then of its partial state, each in its [`Layout`]. So a step that the
/// engine shows no arguments can still bind the call: [`Deferred::constants_in`] finds them.
#[derive(Clone, Debug)]
pub struct StateForm(Arc<Form>);

#[derive(Debug)]
struct Form {
    aggregate: Aggregate,
    constants: Box<[u8]>,
    partial: Type,
    layout: Layout,
}

impl StateForm {
    /// The form for the constants that these bytes hold.
    ///
    /// # Errors
    /// The call is refused, or is no aggregate.
    pub fn of(call: &mut Deferred<Self>, constants: &[u8]) -> Result<Self, Error> {
        call.get(constants, |bound| Self::new(bound.aggregate()?, constants)).cloned()
    }

    /// The form for a bound aggregate, whose states start with these bytes.
    ///
    /// # Errors
    /// Its partial state has no form as bytes.
    pub fn new(aggregate: &Aggregate, constants: &[u8]) -> Result<Self, Error> {
        let partial = from_arrow(aggregate.partial_data_type())?;
        let layout = Layout::of(&partial)?;
        Ok(Self(Arc::new(Form { aggregate: aggregate.clone(), constants: constants.into(), partial, layout })))
    }

    /// The state that merges these partial states from [`read`](Self::read). One alone needs no `merge`.
    ///
    /// # Errors
    /// As for [`Aggregate::states`] and [`GroupStates::merge`].
    pub fn start(&self, partials: &[Value<'_>]) -> Result<GroupState, Error> {
        let mut states = self.0.aggregate.states(1)?;
        let array = || Value::to_array(partials, &self.0.partial).map_err(|error| self.named(&error));
        match partials {
            [] => {}
            [_] => states.restore(&array()?, GROUP)?,
            _ => states.merge(&array()?, GROUP)?,
        }
        Ok(GroupState { states, form: self.clone() })
    }

    /// Takes the constants from the front of `bytes`.
    ///
    /// # Errors
    /// They are other constants.
    #[inline]
    pub fn skip_constants(&self, bytes: &mut &[u8]) -> Result<(), Error> {
        let why = "its constant arguments must be the same in every row of a group";
        *bytes = bytes.strip_prefix(&*self.0.constants).ok_or_else(|| self.named(&Error::execution(why)))?;
        Ok(())
    }

    /// Takes a saved state from the front of `bytes`, and gives the partial state in it.
    ///
    /// # Errors
    /// It is malformed, or has other constants.
    pub fn read<'a>(&self, bytes: &mut &'a [u8]) -> Result<Value<'a>, Error> {
        self.skip_constants(bytes)?;
        self.0.layout.read(bytes).map_err(|error| self.named(&error))
    }

    fn named(&self, error: &Error) -> Error {
        error.of_function(self.0.aggregate.resolved().function())
    }
}

/// The state of one group. Each method fails as that of [`GroupStates`] does.
#[derive(Debug)]
pub struct GroupState {
    form: StateForm,
    states: GroupStates,
}

impl GroupState {
    /// Adds rows.
    pub fn update(&mut self, inputs: &[Input], rows: usize) -> Result<(), Error> {
        self.states.update(inputs, rows, GROUP, None)
    }

    /// As [`update_cells`].
    #[inline(always)]
    pub fn update_cells(&mut self, cells: &[Cell<&[u8]>]) -> Result<bool, Error> {
        update_cells(&mut self.states, cells, 0)
    }

    /// Adds one row.
    pub fn update_row(&mut self, values: &[Value<'_>]) -> Result<(), Error> {
        self.states.update_row(values, 0)
    }

    /// Adds a partial state from [`StateForm::read`].
    pub fn merge(&mut self, partial: Value<'_>) -> Result<(), Error> {
        let partials = Value::to_array(&[partial], &self.form.0.partial).map_err(|error| self.form.named(&error))?;
        self.states.merge(&partials, GROUP)
    }

    /// Appends the state's bytes. `allow` is as for [`Layout::write_within`].
    pub fn save(&self, out: &mut Vec<u8>, allow: &impl Fn(usize) -> Result<(), Error>) -> Result<(), Error> {
        let (Form { constants, layout, .. }, partials) = (&*self.form.0, self.states.partials(GROUP)?);
        out.extend_from_slice(constants);
        let written = Value::from_array(&partials).and_then(|partial| layout.write_within(&partial[0], out, allow));
        written.map_err(|error| self.form.named(&error))
    }

    /// The group's result.
    pub fn finish(&self) -> Result<Value<'static>, Error> {
        self.states.finish_row(0)
    }
}

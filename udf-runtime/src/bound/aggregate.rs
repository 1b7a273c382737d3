//! An aggregate, ready to run.

use std::fmt;
use std::sync::Arc;

use arrow_schema::DataType;
use udf_schema::{Field, Schema, Type};

use super::distinct::Distinct;
use super::group_states::GroupStates;
use super::site::{Site, row_values};
use super::window::Window;
use crate::adapters::Replayed;
use crate::contract::{AggregateKernel, Input, Placement};
use crate::error::{Contained, Error, Result, guard};
use crate::resolve::Call;
use crate::types::{closed, to_arrow};
use crate::value::Value;

/// A bound aggregate call. It is cheap to clone, and many threads may use it at once.
#[derive(Clone)]
pub struct Aggregate(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) site: Arc<Site>,
    kernel: Contained<Arc<dyn AggregateKernel>>,
    pub(super) partial: Schema,
    pub(super) state: (Type, DataType),
    pub(super) output: Field,
    pub(super) data_type: DataType,
    merges: bool,
}

impl Aggregate {
    pub(super) fn new(
        site: Arc<Site>,
        partial: Schema,
        output: Field,
        kernel: Arc<dyn AggregateKernel>,
        merges: bool,
    ) -> Result<Self, Error> {
        let kernel = Contained::new(kernel);
        let arrow = |ty: &Type| to_arrow(ty).map_err(|error| site.call.refuse(error));
        let state = partial.to_field().ty;
        let (state, data_type) = ((closed(&state), arrow(&state)?), arrow(&output.ty)?);
        Ok(Self(Arc::new(Shared { site, kernel, partial, state, output, data_type, merges })))
    }

    /// The call that was bound.
    pub fn resolved(&self) -> &Call {
        &self.0.site.call
    }

    /// The name and type of the result.
    pub fn output(&self) -> &Field {
        &self.0.output
    }

    /// Exactly the type of the arrays that [`GroupStates::finish`] returns.
    pub fn data_type(&self) -> &DataType {
        &self.0.data_type
    }

    /// The schema of a partial state.
    pub fn partial(&self) -> &Schema {
        &self.0.partial
    }

    /// Exactly the type of the arrays that [`GroupStates::partials`] returns: a struct if the schema has several fields.
    pub fn partial_data_type(&self) -> &DataType {
        &self.0.state.1
    }

    /// Whether rows can be taken back. A [`Window`] slides either way.
    pub fn retracts(&self) -> bool {
        guard(|| Ok(self.0.kernel.retracts())).unwrap_or(false)
    }

    /// As [`Scalar::may_keep_inputs`](crate::Scalar::may_keep_inputs), for [`GroupStates::update`].
    pub fn may_keep_inputs(&self) -> bool {
        !self.0.site.is_generated
    }

    /// The same aggregate over each different row once. Its partial state is the set of rows.
    ///
    /// # Errors
    /// It is ordered, or the rows nest too deeply to be held in a bag.
    pub fn distinct(&self) -> Result<Aggregate, Error> {
        let Shared { site, kernel, output, .. } = &*self.0;
        if site.call.overload().properties().is_ordered {
            return Err(site
                .call
                .refuse(Error::planning("it is ordered, and DISTINCT would lose the order of its rows")));
        }
        let kernel = Distinct::new(Arc::clone(kernel), site.types());
        Self::new(site.clone(), kernel.partial.clone().into(), output.clone(), Arc::new(kernel), true)
    }

    /// Whether its states can be merged and combined, as all can but those of an ordered aggregate with no `merge`.
    pub fn merges(&self) -> bool {
        self.0.merges
    }

    /// The same aggregate, with states that can be [combined](GroupStates::combine). If it has no `merge`, they keep
    /// their rows.
    ///
    /// # Errors
    /// The rows have no form as bytes.
    pub fn combinable(&self) -> Result<Aggregate, Error> {
        let Shared { site, kernel, partial, output, merges: false, .. } = &*self.0 else { return Ok(self.clone()) };
        let kernel = Replayed::new(Arc::clone(kernel), site.types(), site.is_generated);
        let kernel = kernel.map_err(|error| site.call.refuse(error))?;
        Self::new(site.clone(), partial.clone(), output.clone(), Arc::new(kernel), true)
    }

    /// States for this many groups, each at its start.
    ///
    /// # Errors
    /// The aggregate could not make them.
    pub fn states(&self, groups: usize) -> Result<GroupStates, Error> {
        let states = guard(|| Arc::clone(&self.0.kernel).states()).map_err(|error| self.0.site.blame(error, None))?;
        let mut states = GroupStates::new(self.clone(), states);
        states.resize(groups)?;
        Ok(states)
    }

    /// The bytes of one state, and states that the host keeps in its own memory, if they are small and plain enough.
    ///
    /// # Safety
    /// Every group number that they are given is the exposed address of that many bytes, aligned for a word, which hold
    /// a state unless they are being `reset`. No other thread uses a state that is being changed. States may be copied
    /// and forgotten.
    pub(crate) unsafe fn placed(&self) -> Option<(usize, GroupStates)> {
        let Placement { bytes, states } = Arc::clone(&self.0.kernel).placed()?;
        Some((bytes, GroupStates::new(self.clone(), states)))
    }

    /// An empty frame that rows enter at one end and leave at the other.
    ///
    /// # Errors
    /// As for [`states`](Self::states).
    pub fn window(&self) -> Result<Window, Error> {
        Window::new(self)
    }

    #[inline]
    pub(super) fn check_merges(&self) -> Result<(), Error> {
        let why = "it has no `merge`, so one state must take all of a group's rows";
        if self.0.merges { Ok(()) } else { Err(self.0.site.blame(Error::execution(why), None)) }
    }

    /// The row arguments of each row.
    pub(super) fn rows_of(&self, inputs: &[Input], rows: usize) -> Result<Vec<Vec<Value<'static>>>, Error> {
        let site = &self.0.site;
        let inputs = site.row_inputs(inputs, rows)?;
        (0..rows).map(|row| row_values(inputs, row).map_err(|error| site.blame(error, None))).collect()
    }

    #[inline(never)]
    pub(super) fn check_same(&self, other: &Self) -> Result<(), Error> {
        if self.resolved().is_same(other.resolved()) && self.0.state == other.0.state {
            return Ok(());
        }
        let why = format!("the states are of another aggregate: {}", other.resolved().shown());
        Err(self.0.site.blame(Error::execution(why), None))
    }
}

impl fmt::Debug for Aggregate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Aggregate").field(self.resolved()).finish()
    }
}

//! The states of a bound aggregate, one for each group.

use std::fmt;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::NullBuffer;
use udf_schema::Type;

use super::aggregate::{Aggregate, Shared};
use super::convert::conform;
use crate::contract::{Batch, Groups, Input, Row, States};
use crate::error::{Contained, Error, Result, guard};
use crate::types::{alike, from_arrow, same};
use crate::value::{Cell, Value};

/// The states of an aggregate for groups numbered from zero.
///
/// Every method fails, naming the function, if the function fails or panics or a group does not exist.
pub struct GroupStates {
    aggregate: Aggregate,
    states: Contained<Box<dyn States>>,
    groups: usize,
}

impl GroupStates {
    pub(super) fn new(aggregate: Aggregate, states: Box<dyn States>) -> Self {
        Self { aggregate, states: Contained::new(states), groups: 0 }
    }

    /// The aggregate that these belong to.
    pub fn aggregate(&self) -> &Aggregate {
        &self.aggregate
    }

    /// The number of groups.
    pub fn groups(&self) -> usize {
        self.groups
    }

    #[inline]
    fn change(&mut self, work: impl FnOnce(&mut dyn States) -> Result<()>) -> Result<(), Error> {
        guard(|| work(&mut **self.states)).map_err(|error| self.aggregate.0.site.blame(error, None))
    }

    #[inline]
    fn read<T>(&self, work: impl FnOnce(&dyn States) -> Result<T>) -> Result<T, Error> {
        guard(|| work(&**self.states)).map_err(|error| self.aggregate.0.site.blame(error, None))
    }

    /// Drops the last groups, or adds groups at their start, to leave `groups`.
    #[inline]
    pub fn resize(&mut self, groups: usize) -> Result<(), Error> {
        if groups != self.groups {
            self.change(|states| states.resize(groups))?;
            self.groups = groups;
        }
        Ok(())
    }

    /// Drops the first `groups` groups, and numbers the rest from zero.
    pub fn discard(&mut self, groups: usize) -> Result<(), Error> {
        let groups = groups.min(self.groups);
        self.groups -= groups;
        self.change(|states| states.discard(groups))
    }

    /// Puts a group back at its start.
    pub fn reset(&mut self, group: usize) -> Result<(), Error> {
        self.change(|states| states.reset(group))
    }

    /// Adds each row to its group, unless `filter` is false or null there. The inputs are as for
    /// [`Scalar::call`](crate::Scalar::call).
    pub fn update(
        &mut self,
        inputs: &[Input],
        rows: usize,
        groups: Groups<'_>,
        filter: Option<&BooleanArray>,
    ) -> Result<(), Error> {
        self.fold(inputs, rows, groups, filter, |states, batch, groups| states.update(batch, groups)).map(drop)
    }

    /// Adds the rows to one group, and gives its result after each, as a running frame does.
    pub fn running(&mut self, inputs: &[Input], rows: usize, group: usize) -> Result<ArrayRef, Error> {
        let aggregate = self.aggregate.clone();
        let Shared { site, output, data_type, .. } = &*aggregate.0;
        let inputs = site.row_inputs(inputs, rows)?;
        let at_once = site.with_batch(inputs, rows, None, |batch| {
            Ok(self.states.running(batch, group)?.map(|all| conform(all, &output.ty, data_type, rows)).transpose()?)
        });
        if let Some(results) = at_once.map_err(|error| site.blame_row(error, inputs))? {
            return Ok(results);
        }
        let result = |row: usize| {
            self.update(&Vec::from_iter(inputs.iter().map(|input| input.slice(row, 1))), 1, Groups::One(group), None)?;
            self.finish_row(group)
        };
        let results = (0..rows).map(result).collect::<Result<Vec<_>, _>>()?;
        Value::to_array(&results, &output.ty).map_err(|error| site.blame(error, None))
    }

    /// Takes back rows that were added, if the aggregate [retracts](Aggregate::retracts).
    pub fn retract(
        &mut self,
        inputs: &[Input],
        rows: usize,
        groups: Groups<'_>,
        filter: Option<&BooleanArray>,
    ) -> Result<(), Error> {
        self.fold(inputs, rows, groups, filter, |states, batch, groups| states.retract(batch, groups)).map(drop)
    }

    /// Gives the number of live rows.
    pub(super) fn fold(
        &mut self,
        inputs: &[Input],
        rows: usize,
        groups: Groups<'_>,
        filter: Option<&BooleanArray>,
        step: fn(&mut dyn States, &Batch<'_>, Groups<'_>) -> Result<()>,
    ) -> Result<usize, Error> {
        let site = &self.aggregate.0.site;
        let inputs = site.row_inputs(inputs, rows)?;
        if !has_rows(&groups, rows) || filter.is_some_and(|filter| filter.len() != rows) {
            return Err(site.blame(
                Error::execution(format!("the groups or the filter do not have the batch's {rows} rows")),
                None,
            ));
        }
        let wanted = filter
            .and_then(|filter| NullBuffer::union(Some(&NullBuffer::new(filter.values().clone())), filter.nulls()));
        let folded = site.with_batch(inputs, rows, wanted, |batch| {
            let live = rows - batch.live().map_or(0, NullBuffer::null_count);
            if live > 0 {
                step(&mut **self.states, batch, groups)?;
            }
            Ok(live)
        });
        folded.map_err(|error| site.blame_row(error, inputs))
    }

    /// Adds one row to a group.
    #[inline(always)]
    pub fn update_row(&mut self, values: &[Value<'_>], group: usize) -> Result<(), Error> {
        self.fold_row(values, |states, row| states.update_row(row, group)).map(drop)
    }

    /// Gives the number of live rows: one or none.
    #[inline(always)]
    pub(super) fn fold_row(
        &mut self,
        values: &[Value<'_>],
        step: impl FnOnce(&mut dyn States, Row<'_>) -> Result<()>,
    ) -> Result<usize, Error> {
        let site = &self.aggregate.0.site;
        let Some(values) = site.live_row(values)? else { return Ok(0) };
        let states = &mut **self.states;
        let outcome = match site.uncast(values) {
            Some(row) => guard(|| step(states, row)),
            None => guard(|| site.with_row(values, |row| step(states, row))),
        };
        outcome.map_err(|error| site.blame(error, Some(values)))?;
        Ok(1)
    }

    /// Adds each partial state to its group. One that is malformed or of another schema is an error.
    pub fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<(), Error> {
        self.aggregate.check_merges()?;
        self.restore(partials, groups)
    }

    /// As `merge`, for one partial state to each group that is at its start. That takes no `merge` of the author's.
    pub(crate) fn restore(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<(), Error> {
        let Shared { site, state: (ty, data_type), partial, .. } = &*self.aggregate.0;
        let checked = || {
            if !has_rows(&groups, partials.len()) {
                return Err(Error::execution("each partial state needs a group"));
            }
            if partials.data_type() != data_type {
                let given = from_arrow(partials.data_type())?;
                if !alike(&given, &from_arrow(data_type)?, &|given, ty| *given == Type::Null || same(given, ty)) {
                    return Err(Error::execution(format!(
                        "a partial state is of the type {given}, but its schema is {partial}"
                    )));
                }
            }
            conform(partials.clone(), ty, data_type, partials.len())
        };
        let partials = checked().map_err(|error| site.blame(error, None))?;
        self.change(|states| states.merge(&partials, groups))
    }

    /// Merges group `from` of `source`, or of these states, into group `into`, and leaves it intact.
    ///
    /// States of another function, overload, types or constants are an error.
    #[inline]
    pub fn combine(&mut self, into: usize, source: Option<&GroupStates>, from: usize) -> Result<(), Error> {
        self.aggregate.check_merges()?;
        if let Some(source) = source.filter(|source| !Arc::ptr_eq(&source.aggregate.0, &self.aggregate.0)) {
            self.aggregate.check_same(&source.aggregate)?;
        }
        self.change(|states| states.combine(into, source.map(|source| &**source.states), from))
    }

    /// The groups' partial states.
    pub fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef, Error> {
        let ((ty, data_type), count) = (&self.aggregate.0.state, groups.iter().len());
        self.read(|states| Ok(conform(states.partials(groups)?, ty, data_type, count)?))
    }

    /// The groups' results. More rows may be added afterwards.
    pub fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef, Error> {
        let (Shared { output, data_type, .. }, count) = (&*self.aggregate.0, groups.iter().len());
        self.read(|states| Ok(conform(states.finish(groups)?, &output.ty, data_type, count)?))
    }

    /// One group's result.
    #[inline]
    pub fn finish_row(&self, group: usize) -> Result<Value<'static>, Error> {
        self.read(|states| states.finish_row(group))
    }

    /// The bytes of memory that the states use.
    pub fn size(&self) -> Result<usize, Error> {
        self.read(|states| states.size())
    }
}

/// As [`call_cells`](super::call_cells), for [`GroupStates::update_row`]. It says whether it took the row.
///
/// # Errors
/// As for `update_row`.
#[inline(always)]
pub fn update_cells(states: &mut GroupStates, cells: &[Cell<&[u8]>], group: usize) -> Result<bool, Error> {
    let site = &states.aggregate.0.site;
    if site.has_conversion {
        return Ok(false);
    }
    match guard(
        #[inline(always)]
        || Ok(states.states.update_cells(cells, group)),
    ) {
        Ok(Ok(is_taken)) => Ok(is_taken),
        Ok(Err(error)) | Err(error) => Err(site.blame(error, Some(&site.values_of(cells)))),
    }
}

fn has_rows(groups: &Groups<'_>, rows: usize) -> bool {
    matches!(groups, Groups::One(_)) || groups.iter().len() == rows
}

impl fmt::Debug for GroupStates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GroupStates").field("aggregate", &self.aggregate).field("groups", &self.groups).finish()
    }
}

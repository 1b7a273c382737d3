//! Runs aggregates: one group, many groups, or a sliding frame.

use std::sync::{Mutex, PoisonError};

use datafusion::arrow::array::{ArrayRef, BooleanArray};
use datafusion::common::{ScalarValue, internal_err};
use datafusion::error::Result;
use datafusion::logical_expr::{Accumulator, EmitTo, GroupsAccumulator};
use udf_runtime::{Aggregate, Error, GroupStates, Groups, Input, Value, Window};

use crate::arguments::shown;
use crate::host_error;

/// A bound aggregate, and which of its arguments DataFusion has expanded from a constant.
#[derive(Debug)]
pub(crate) struct Feed {
    pub(crate) aggregate: Aggregate,
    pub(crate) is_constant: Vec<bool>,
}

impl Feed {
    fn rows(&self, values: &[ArrayRef], step: impl FnOnce(&[Input], usize) -> Result<(), Error>) -> Result<()> {
        let rows = values.first().map_or(0, |first| first.len());
        if rows == 0 {
            return Ok(());
        }
        let input = |(array, is_constant): (&ArrayRef, &bool)| {
            if *is_constant { Input::Constant(array.slice(0, 1)) } else { Input::Column(array.clone()) }
        };
        step(&Vec::from_iter(values.iter().zip(&self.is_constant).map(input)), rows).map_err(host_error)
    }
}

/// An accumulator must be `Sync` and states need not be. It is never really shared, so the lock is never contended.
#[derive(Debug)]
struct Unshared<T>(Mutex<T>);

impl<T> Unshared<T> {
    fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// DataFusion's `size` cannot fail. An author's failing one leaves the memory unreported.
    fn size(&self, size: impl FnOnce(&T) -> Result<usize, Error>) -> usize {
        size_of::<Self>() + size(&self.0.lock().unwrap_or_else(PoisonError::into_inner)).unwrap_or(0)
    }
}

#[derive(Debug)]
pub(crate) struct Single(Feed, Unshared<GroupStates>);

impl Single {
    pub(crate) fn new(feed: Feed) -> Result<Self> {
        let states = feed.aggregate.states(1).map_err(host_error)?;
        Ok(Self(feed, Unshared(Mutex::new(states))))
    }
}

impl Accumulator for Single {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.0.rows(values, |inputs, rows| self.1.get().update(inputs, rows, Groups::One(0), None))
    }

    fn merge_batch(&mut self, partials: &[ArrayRef]) -> Result<()> {
        self.1.get().merge(&partials[0], Groups::One(0)).map_err(host_error)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![ScalarValue::try_from_array(&self.1.get().partials(Groups::One(0)).map_err(host_error)?, 0)?])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        scalar(self.1.get().finish_row(0), &self.0.aggregate)
    }

    fn size(&self) -> usize {
        self.1.size(GroupStates::size)
    }
}

/// A window asks for a result at every row, so the commonest types skip the array.
pub(crate) fn scalar(result: Result<Value<'_>, Error>, aggregate: &Aggregate) -> Result<ScalarValue> {
    match result.map_err(host_error)? {
        Value::Long(n) => Ok(n.into()),
        Value::Double(x) => Ok(x.into()),
        other => {
            let ty = &aggregate.output().ty;
            ScalarValue::try_from_array(
                &Value::to_array(&[other], ty).and_then(|array| shown(ty).array(array)).map_err(host_error)?,
                0,
            )
        }
    }
}

#[derive(Debug)]
pub(crate) struct Sliding {
    feed: Feed,
    window: Unshared<Window>,
    rows: usize,
    /// DataFusion adds rows before it takes others out. They wait here, so that rows that never share a frame cannot
    /// overflow together.
    entering: Vec<ArrayRef>,
}

impl Sliding {
    pub(crate) fn new(feed: Feed) -> Result<Self> {
        let window = Unshared(Mutex::new(feed.aggregate.window().map_err(host_error)?));
        Ok(Self { feed, window, rows: 0, entering: Vec::new() })
    }

    fn admit(&mut self) -> Result<()> {
        self.feed.rows(&self.entering, |inputs, rows| {
            self.rows += rows;
            self.window.get().add(inputs, rows)
        })?;
        self.entering.clear();
        Ok(())
    }
}

impl Accumulator for Sliding {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.admit()?;
        self.entering.extend_from_slice(values);
        Ok(())
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let leaving = values.first().map_or(0, |first| first.len());
        let (inside, passed_over) = (leaving.min(self.rows), leaving.saturating_sub(self.rows));
        self.rows -= inside;
        if passed_over == 0 {
            return self.feed.rows(values, |inputs, rows| self.window.get().remove(inputs, rows));
        }
        for column in &mut self.entering {
            *column = column.slice(passed_over, column.len() - passed_over);
        }
        let values: Vec<_> = values.iter().map(|column| column.slice(0, inside)).collect();
        self.feed.rows(&values, |inputs, rows| self.window.get().remove(inputs, rows))
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        self.admit()?;
        scalar(self.window.get().value(), &self.feed.aggregate)
    }

    fn size(&self) -> usize {
        self.window.size(Window::size)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        internal_err!("a sliding frame has no partial state")
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        internal_err!("a sliding frame has no partial state")
    }
}

pub(crate) struct Grouped(Feed, GroupStates);

impl Grouped {
    pub(crate) fn new(feed: Feed) -> Result<Self> {
        let states = feed.aggregate.states(0).map_err(host_error)?;
        Ok(Self(feed, states))
    }

    fn emit(
        &mut self,
        emit: EmitTo,
        read: fn(&GroupStates, Groups<'_>) -> Result<ArrayRef, Error>,
    ) -> Result<ArrayRef> {
        let count = if let EmitTo::First(count) = emit { count } else { self.1.groups() };
        let emitted = read(&self.1, Groups::Range(0..count)).map_err(host_error)?;
        self.1.discard(count).map_err(host_error)?;
        Ok(emitted)
    }
}

impl GroupsAccumulator for Grouped {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        self.1.resize(total).map_err(host_error)?;
        self.0.rows(values, |inputs, rows| self.1.update(inputs, rows, Groups::Each(groups), filter))
    }

    fn merge_batch(&mut self, partials: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.1.resize(total).and_then(|()| self.1.merge(&partials[0], Groups::Each(groups))).map_err(host_error)
    }

    fn state(&mut self, emit: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.emit(emit, GroupStates::partials)?])
    }

    fn evaluate(&mut self, emit: EmitTo) -> Result<ArrayRef> {
        shown(&self.0.aggregate.output().ty).array(self.emit(emit, GroupStates::finish)?).map_err(host_error)
    }

    fn convert_to_state(&self, values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        let each_row = 0..values.first().map_or(0, |first| first.len());
        let mut states = self.0.aggregate.states(each_row.len()).map_err(host_error)?;
        self.0.rows(values, |inputs, rows| states.update(inputs, rows, Groups::Range(each_row.clone()), filter))?;
        Ok(vec![states.partials(Groups::Range(each_row)).map_err(host_error)?])
    }

    fn size(&self) -> usize {
        self.1.size().unwrap_or(0)
    }
}

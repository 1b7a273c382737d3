//! A library's aggregate.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::DataType;

use super::factory::Context;
use crate::abi::arrays::give;
use crate::abi::c::*;
use crate::abi::groups;
use crate::abi::pointers::{read, required};
use crate::abi::status::call_library;
use crate::contract::{AggregateKernel, Batch, Groups, Row, States, only_value};
use crate::error::{Error, Result};
use crate::value::Value;

pub(super) struct LoadedAggregate {
    context: Context,
    methods: UdfAggregate,
    partial: DataType,
}

impl LoadedAggregate {
    pub(super) fn new(context: Context, partial: DataType) -> Result<Self, Error> {
        // SAFETY: the library follows the header.
        let methods = unsafe { read(context.kernel().aggregate) }?;
        required(methods.destroy, "UdfAggregate.destroy")?;
        Ok(Self { context, methods, partial })
    }
}

impl AggregateKernel for LoadedAggregate {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        let (create, mut states) = (required(self.methods.create, "UdfAggregate.create")?, null_mut());
        // SAFETY: the method came with this context.
        call_library(|error| unsafe { create(self.context.kernel().context, &mut states, error) })?;
        Ok(Box::new(LoadedStates { aggregate: self, states, groups: 0 }))
    }

    fn retracts(&self) -> bool {
        self.methods.retract.is_some()
    }
}

struct LoadedStates {
    aggregate: Arc<LoadedAggregate>,
    states: *mut c_void,
    groups: usize,
}

// SAFETY: the header lets states move between threads.
unsafe impl Send for LoadedStates {}

/// Calls a method that the header requires, with the states first and the error last.
macro_rules! call {
    ($this:ident.$method:ident($($argument:expr),*)) => {{
        let method = required($this.aggregate.methods.$method, concat!("UdfAggregate.", stringify!($method)))?;
        // SAFETY: these methods made the states, which are not `Sync`, and the arguments outlive the call.
        call_library(|error| unsafe { method($this.states, $($argument,)* error) })
    }};
}

impl LoadedStates {
    fn checked(&self, groups: &Groups<'_>, count: usize) -> Result<UdfGroups, Error> {
        if !self.aggregate.context.is_self_checking() {
            groups::check(groups, self.groups)?;
        }
        Ok(groups::lend(groups, count))
    }

    fn fold(&mut self, method: UdfFold, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        let (method, groups) = (required(method, "UdfAggregate.update")?, self.checked(&groups, batch.rows)?);
        // SAFETY: these methods made the states, and the arguments outlive the call.
        Ok(self.aggregate.context.pass(batch, |batch, error| unsafe { method(self.states, batch, &groups, error) })?)
    }

    /// Gives whether the library has the row entry.
    fn fold_row(&mut self, method: UdfFoldRow, row: Row<'_>, group: usize) -> Result<bool, Error> {
        let Some(method) = method else { return Ok(false) };
        self.checked(&Groups::One(group), 1)?;
        self.aggregate.context.rows.lend(row, |arguments, count| {
            // SAFETY: these methods made the states, and the arguments outlive the call.
            call_library(|error| unsafe { method(self.states, arguments, count, group, error) })
        })?;
        Ok(true)
    }

    fn read(&self, method: UdfRead, groups: Groups<'_>, data_type: &DataType) -> Result<ArrayRef> {
        let method = required(method, "UdfAggregate.partials or .finish")?;
        let (groups, mut result) = (self.checked(&groups, groups.iter().len())?, ArrowArray::empty());
        // SAFETY: these methods made the states, and this one promised the type.
        unsafe {
            call_library(|error| method(self.states, &groups, &mut result, error))?;
            Ok(self.aggregate.context.accept(result, data_type)?)
        }
    }
}

impl States for LoadedStates {
    fn resize(&mut self, groups: usize) -> Result<()> {
        // After a failure, only the groups that both counts have are sure to exist.
        self.groups = self.groups.min(groups);
        call!(self.resize(groups))?;
        self.groups = groups;
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        let groups = groups.min(self.groups);
        self.groups -= groups;
        Ok(call!(self.discard(groups))?)
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.checked(&Groups::One(group), 1)?;
        Ok(call!(self.reset(group))?)
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.fold(self.aggregate.methods.update, batch, groups)
    }

    fn retract(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        let retract = self.aggregate.methods.retract;
        retract.ok_or_else(|| Error::execution("this aggregate has no `retract`"))?;
        self.fold(retract, batch, groups)
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        let is_done = self.fold_row(self.aggregate.methods.update_row, row, group)?;
        if is_done { Ok(()) } else { row.as_batch(|batch| self.update(batch, Groups::One(group))) }
    }

    fn retract_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        let methods = &self.aggregate.methods;
        let is_done = self.fold_row(methods.retract.and(methods.retract_row), row, group)?;
        if is_done { Ok(()) } else { row.as_batch(|batch| self.retract(batch, Groups::One(group))) }
    }

    fn finish_row(&self, group: usize) -> Result<Value<'static>> {
        let Some(method) = self.aggregate.methods.finish_row else {
            return only_value(&self.finish(Groups::One(group))?);
        };
        self.checked(&Groups::One(group), 1)?;
        let mut out = Value::Null;
        let keep = |value: &mut Value<'_>| out = std::mem::take(value).into_owned();
        // SAFETY: these methods made the states.
        let finish = |result, error| unsafe { method(self.states, group, result, error) };
        self.aggregate.context.rows.collect(keep, finish)?;
        Ok(out)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        if *partials.data_type() != self.aggregate.partial {
            return Err(Error::execution("the states are of another aggregate").into());
        }
        let (groups, mut partials) = (self.checked(&groups, partials.len())?, give(partials));
        Ok(call!(self.merge(&mut partials, &groups))?)
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let LoadedAggregate { methods, partial, .. } = &*self.aggregate;
        self.read(methods.partials, groups, partial)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let LoadedAggregate { methods, context, .. } = &*self.aggregate;
        self.read(methods.finish, groups, &context.output)
    }

    fn size(&self) -> Result<usize> {
        let mut bytes = 0;
        call!(self.memory(&mut bytes))?;
        Ok(bytes)
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        let sibling = source.map_or(Some(&*self), |source| (source as &dyn Any).downcast_ref::<Self>());
        match sibling.filter(|sibling| Arc::ptr_eq(&sibling.aggregate, &self.aggregate)) {
            Some(sibling) if self.aggregate.methods.combine.is_some() => {
                self.checked(&Groups::One(into), 1)?;
                sibling.checked(&Groups::One(from), 1)?;
                let other = source.map_or(null_mut(), |_| sibling.states);
                Ok(call!(self.combine(into, other, from))?)
            }
            _ => {
                let partial = source.unwrap_or(self).partials(Groups::One(from))?;
                self.merge(&partial, Groups::One(into))
            }
        }
    }
}

impl Drop for LoadedStates {
    fn drop(&mut self) {
        if let Some(destroy) = self.aggregate.methods.destroy {
            // SAFETY: this is the states' last use, and their context is still alive.
            unsafe { destroy(self.states) };
        }
    }
}

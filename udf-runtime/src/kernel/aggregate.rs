//! The kernel of an aggregate: its states, in one vector indexed by group.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef};
use udf_schema::{Field, Schema, Type};

use super::bind::{complete_field, output_field};
use super::definition::Definition;
use super::fold::{Fold, FoldEntry, Input};
use super::placed::{Placed, is_placeable};
use super::row_entry::produce;
use crate::column::{Builder, Column};
use crate::contract::{AggregateKernel, Batch, Completed, Contract, Groups, Placement, Row, States};
use crate::error::{Error, ErrorKind, Result, guard};
use crate::typed::{Output, State};
use crate::types::{Kind, Shape, Shapes};
use crate::value::{self, Value};

type MergeEntry<C, S> = fn(&C, &mut S, &S) -> Result<(), Error>;
type SizeEntry<C, S> = fn(&C, &S) -> Result<usize, Error>;

/// An aggregate's methods, with `C` its bound call and `S` its state.
#[allow(missing_docs, reason = "hidden, and named as the author's methods are")]
pub struct Methods<C, S> {
    pub update: FoldEntry<C, S>,
    pub retract: Option<FoldEntry<C, S>>,
    pub merge: Option<MergeEntry<C, S>>,
    pub finish: for<'a> fn(&'a C, &'a S, FinishJob<'a>) -> Result<(), Error>,
    pub reset: fn(&C) -> Result<S, Error>,
    pub size: Option<SizeEntry<C, S>>,
    pub codec: Codec<C, S>,
}

/// How a state goes out to Arrow and comes back.
pub struct Codec<C, S> {
    pub(super) shape: Shape,
    form: Form<C, S>,
}

enum Form<C, S> {
    Native {
        write: fn(&S, &mut Builder) -> Result<(), Error>,
        read: unsafe fn(&Column, usize) -> S,
        heap_size: Option<fn(&S) -> usize>,
    },
    Saved {
        save: fn(&C, &S) -> Result<Vec<u8>, Error>,
        load: fn(&C, &[u8]) -> Result<S, Error>,
    },
}

/// For a state of a supported type.
pub const fn native<C, S: State>() -> Codec<C, S> {
    let heap_size: Option<fn(&S) -> usize> = if S::HAS_HEAP { Some(S::heap_size) } else { None };
    Codec { shape: S::SHAPE, form: Form::Native { write: S::write, read: S::read, heap_size } }
}

/// For a state with `save` and `load`.
pub const fn saved<C, S>(
    save: fn(&C, &S) -> Result<Vec<u8>, Error>,
    load: fn(&C, &[u8]) -> Result<S, Error>,
) -> Codec<C, S> {
    Codec { shape: Shape::Plain(Kind::ByteArray), form: Form::Saved { save, load } }
}

/// The start of a state, for an aggregate with no `reset`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no starting value",
    label = "the state is not `Default`",
    note = "derive `Default`, or add `fn reset() -> {Self}`"
)]
pub trait Start: Sized {
    /// The default.
    fn start() -> Self;
}

#[diagnostic::do_not_recommend]
impl<S: Default> Start for S {
    fn start() -> S {
        S::default()
    }
}

/// `reset`, where the author has none.
pub fn default_state<C, S: Start>(_: &C) -> Result<S, Error> {
    Ok(S::start())
}

/// One state to run `finish` on.
pub struct FinishJob<'a> {
    builder: &'a mut Builder,
    /// Where the row entry wants a value instead, and its type.
    value: Option<(&'a mut Value<'static>, &'a Type)>,
}

impl FinishJob<'_> {
    /// Calls the body once.
    #[inline]
    pub fn run<R: Output, E: Display>(self, body: impl Fn(&mut Builder) -> Result<R, E>) -> Result<(), Error> {
        let Some((value, ty)) = self.value else {
            return body(self.builder).map_err(Error::bad_row)?.append(self.builder);
        };
        *value = produce(self.builder, ty, body)?.into_owned();
        Ok(())
    }
}

/// Completes an aggregate's contract.
pub fn aggregate<C: Send + Sync + 'static, S: Send + 'static>(
    contract: &Contract,
    definition: &'static Definition,
    (computed_partial, computed_output): (Option<Field>, Option<Field>),
    context: C,
    methods: Methods<C, S>,
) -> Result<Completed> {
    let partial = complete_field(contract, definition, &methods.codec.shape, computed_partial, "partial")?;
    let output = output_field(contract, definition, computed_output)?;
    let parameters = definition.body.parameters;
    let kernel = Generated { context, methods, parameters, partial: partial.ty.clone(), output: output.ty.clone() };
    Ok(contract.aggregate(state_schema(partial), output, kernel).generated())
}

/// The partial schema that the state's Rust type implies.
pub(super) fn partial_schema(contract: &Contract, definition: &Definition) -> Option<Schema> {
    complete_field(contract, definition, &definition.body.state?, None, "partial").ok().map(state_schema)
}

/// A record's fields are the partial schema's.
pub(super) fn state_schema(state: Field) -> Schema {
    match state.ty {
        Type::Tuple(fields) if fields.fields().len() > 1 => fields,
        _ => state.into(),
    }
}

pub(super) struct Generated<C, S> {
    pub(super) context: C,
    pub(super) methods: Methods<C, S>,
    parameters: Shapes,
    partial: Type,
    output: Type,
}

impl<C, S> Generated<C, S> {
    #[inline]
    pub(super) fn merge(&self, state: &mut S, other: &S) -> Result<(), Error> {
        self.methods.merge.ok_or_else(|| Error::execution("this aggregate has no `merge`"))?(
            &self.context,
            state,
            other,
        )
    }

    /// The result of each of the groups.
    pub(super) fn results<'s>(&self, groups: Groups<'_>, state: impl Fn(usize) -> &'s S) -> Result<ArrayRef, Error>
    where
        S: 's,
    {
        let mut builder = Builder::new(&self.output, groups.iter().len())?;
        for group in groups.iter() {
            (self.methods.finish)(&self.context, state(group), FinishJob { builder: &mut builder, value: None })?;
        }
        if builder.len() == groups.iter().len() {
            return builder.finish();
        }
        // `finish` put a new writer in the place of its own, and so dropped the groups before it.
        let values = groups.iter().map(|group| self.result(state(group))).collect::<Result<Vec<_>, _>>()?;
        Value::to_array(&values, &self.output)
    }

    #[inline]
    pub(super) fn result(&self, state: &S) -> Result<Value<'static>, Error> {
        let mut value = Value::Null;
        let job = FinishJob { builder: &mut Builder::unused(), value: Some((&mut value, &self.output)) };
        (self.methods.finish)(&self.context, state, job)?;
        Ok(value)
    }
}

impl<C: Send + Sync + 'static, S: Send + 'static> AggregateKernel for Generated<C, S> {
    fn states(self: Arc<Self>) -> Result<Box<dyn States>> {
        Ok(Box::new(Vector { kernel: self, states: Vec::new(), added: 0, measured: Cell::new((0, 0)) }))
    }

    fn placed(self: Arc<Self>) -> Option<Placement> {
        // A state with `save` and `load` is of a type that we know nothing of.
        let is_known = matches!(self.methods.codec.form, Form::Native { .. });
        (const { is_placeable::<S>() } && is_known && self.methods.merge.is_some())
            .then(|| Placement { bytes: size_of::<S>(), states: Box::new(Placed(self)) })
    }

    fn retracts(&self) -> bool {
        // A window resets its state when no row is left in it, and cannot count rows that only the kernel skips.
        self.methods.retract.is_some() && !self.parameters.iter().any(Shape::is_strict_inside)
    }
}

struct Vector<C, S> {
    kernel: Arc<Generated<C, S>>,
    states: Vec<S>,
    /// Grows with what has gone into the states, in bytes of input.
    added: usize,
    /// `added` and the states' heap memory when they were last measured.
    measured: Cell<(usize, usize)>,
}

impl<C, S> Vector<C, S> {
    fn fold(&mut self, entry: FoldEntry<C, S>, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.note(batch.rows, batch.inputs.iter().map(crate::contract::Input::array));
        let input = Input { slot: &mut None, batch };
        let listed: Vec<usize>;
        let fold = match groups {
            Groups::One(group) => Fold::Single(input, &mut self.states[group]),
            Groups::Each(groups) => Fold::Grouped(input, groups, &mut self.states),
            Groups::Range(groups) => {
                listed = groups.collect();
                Fold::Grouped(input, &listed, &mut self.states)
            }
        };
        Ok(fold.run(entry, &self.kernel.context).map(drop)?)
    }

    #[inline]
    fn fold_row(&mut self, entry: FoldEntry<C, S>, row: Row<'_>, group: usize) -> Result<()> {
        self.added += size_of_val(row.values);
        Ok(Fold::Row(row.values, &mut self.states[group]).run(entry, &self.kernel.context).map(drop)?)
    }

    fn retraction(&self) -> Result<FoldEntry<C, S>, Error> {
        self.kernel.methods.retract.ok_or_else(|| Error::execution("this aggregate has no `retract`"))
    }

    fn has_heap(&self) -> bool {
        let methods = &self.kernel.methods;
        methods.size.is_some() || !matches!(methods.codec.form, Form::Native { heap_size: None, .. })
    }

    fn note<'a>(&mut self, rows: usize, arrays: impl Iterator<Item = &'a ArrayRef>) {
        if self.has_heap() {
            self.added +=
                rows + arrays.map(|array| array.to_data().get_slice_memory_size().unwrap_or(0)).sum::<usize>();
        }
    }

    fn heap_size(&self, state: &S) -> Result<usize, Error> {
        let Generated { context, methods, .. } = &*self.kernel;
        match (methods.size, &methods.codec.form) {
            (Some(size), _) => size(context, state),
            (None, Form::Native { heap_size, .. }) => Ok(heap_size.map_or(0, |size| size(state))),
            (None, Form::Saved { save, .. }) => Ok(save(context, state)?.len()),
        }
    }

    /// Drops states one at a time, since a second panic while one unwinds would abort the host.
    fn remove(&mut self, groups: Range<usize>) -> Result<(), Error> {
        let left = self.states.len() - groups.len();
        self.added = (self.added as f64 * left as f64 / self.states.len().max(1) as f64) as usize;
        self.measured.set((0, 0));
        let mut outcome = Ok(());
        for state in self.states.drain(groups).filter(|_| std::mem::needs_drop::<S>()) {
            outcome = outcome.and(guard(|| {
                drop(state);
                Ok(())
            }));
        }
        if left < self.states.capacity() / 4 {
            self.states.shrink_to(left * 2);
        }
        outcome
    }
}

impl<C, S> Drop for Vector<C, S> {
    fn drop(&mut self) {
        // No query is left to fail.
        let _ = self.remove(0..self.states.len());
    }
}

impl<C: Send + Sync + 'static, S: Send + 'static> States for Vector<C, S> {
    fn resize(&mut self, groups: usize) -> Result<()> {
        if groups < self.states.len() {
            return Ok(self.remove(groups..self.states.len())?);
        }
        self.states.reserve(groups - self.states.len());
        while self.states.len() < groups {
            self.states.push((self.kernel.methods.reset)(&self.kernel.context)?);
        }
        Ok(())
    }

    fn discard(&mut self, groups: usize) -> Result<()> {
        Ok(self.remove(0..groups)?)
    }

    fn reset(&mut self, group: usize) -> Result<()> {
        self.states[group] = (self.kernel.methods.reset)(&self.kernel.context)?;
        Ok(())
    }

    fn update(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.fold(self.kernel.methods.update, batch, groups)
    }

    fn retract(&mut self, batch: &Batch<'_>, groups: Groups<'_>) -> Result<()> {
        self.fold(self.retraction()?, batch, groups)
    }

    fn running(&mut self, batch: &Batch<'_>, group: usize) -> Result<Option<ArrayRef>> {
        let Generated { context, methods, output, .. } = &*self.kernel;
        let mut builder = Builder::new(output, batch.rows)?;
        let mut emit = |state: &S| (methods.finish)(context, state, FinishJob { builder: &mut builder, value: None });
        Fold::Running(Input { slot: &mut None, batch }, &mut self.states[group], &mut emit)
            .run(methods.update, context)?;
        Ok(Some(builder.finish()?))
    }

    fn update_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        self.fold_row(self.kernel.methods.update, row, group)
    }

    fn update_cells(&mut self, cells: &[value::Cell<&[u8]>], group: usize) -> Result<bool, Error> {
        self.added += size_of_val(cells);
        let Generated { context, methods, .. } = &*self.kernel;
        Fold::Cells(cells, &mut self.states[group]).run(methods.update, context)
    }

    fn retract_row(&mut self, row: Row<'_>, group: usize) -> Result<()> {
        self.fold_row(self.retraction()?, row, group)
    }

    fn merge(&mut self, partials: &ArrayRef, groups: Groups<'_>) -> Result<()> {
        self.note(partials.len(), [partials].into_iter());
        let Generated { context, methods, .. } = &*self.kernel;
        let malformed = |why: &dyn Display| Error::execution(format!("a partial state is malformed: {why}"));
        let column = Column::new(partials, &methods.codec.shape)?;
        if !methods.codec.shape.holds_null() && column.nulls.as_ref().is_some_and(|nulls| nulls.null_count() > 0) {
            return Err(malformed(&"it has a null where the state's type has none").into());
        }
        for row in 0..column.len() {
            // SAFETY: the column was opened for the state's shape and has no null that it cannot hold. States are owned.
            let other = unsafe {
                match methods.codec.form {
                    Form::Native { read, .. } => read(&column, row),
                    Form::Saved { load, .. } => load(context, column.bytes(row)).map_err(|error| malformed(&error))?,
                }
            };
            match methods.merge {
                Some(merge) => merge(context, &mut self.states[groups.of(row)], &other)?,
                None => self.states[groups.of(row)] = other,
            }
        }
        Ok(())
    }

    fn combine(&mut self, into: usize, source: Option<&dyn States>, from: usize) -> Result<()> {
        self.added += size_of::<S>();
        let Some(source) = source else {
            let [state, other] = self.states.get_disjoint_mut([into, from]).map_err(Error::execution)?;
            return Ok(self.kernel.merge(state, other)?);
        };
        let source: &Self =
            (source as &dyn std::any::Any).downcast_ref().ok_or("the states are of another aggregate")?;
        Ok(self.kernel.merge(&mut self.states[into], &source.states[from])?)
    }

    fn partials(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        let mut builder = Builder::new(&self.kernel.partial, groups.iter().len())?;
        for state in groups.iter().map(|group| &self.states[group]) {
            match self.kernel.methods.codec.form {
                Form::Native { write, .. } => write(state, &mut builder).map_err(|error| {
                    let hint = "in its state; give the state's type in a method `partial`";
                    if error.kind() == ErrorKind::Row { Error::bad_row(format!("{error}, {hint}")) } else { error }
                })?,
                Form::Saved { save, .. } => builder.push_bytes(&save(&self.kernel.context, state)?)?,
            }
        }
        Ok(builder.finish()?)
    }

    fn finish(&self, groups: Groups<'_>) -> Result<ArrayRef> {
        Ok(self.kernel.results(groups, |group| &self.states[group])?)
    }

    fn finish_row(&self, group: usize) -> Result<Value<'static>> {
        Ok(self.kernel.result(&self.states[group])?)
    }

    /// Hosts ask after every batch. Walking the states each time would be quadratic, so they are walked when the input
    /// has grown by an eighth, and are taken to grow with it in between.
    fn size(&self) -> Result<usize> {
        let inline = self.states.capacity() * size_of::<S>();
        if !self.has_heap() {
            return Ok(inline);
        }
        let (then, mut heap) = self.measured.get();
        if then == 0 || self.added > then + then / 8 {
            heap = self.states.iter().map(|state| self.heap_size(state)).sum::<Result<_, _>>()?;
            self.measured.set((self.added, heap));
        } else {
            heap = (heap as f64 * self.added as f64 / then as f64) as usize;
        }
        Ok(inline + heap)
    }
}

//! The kernel of an aggregate: its methods, and how its state goes out to Arrow.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::ArrayRef;
use udf_schema::{Field, Schema, Type};

use super::bind::{complete_field, output_field};
use super::definition::Definition;
use super::fold::FoldEntry;
use super::placed::{Placed, is_placeable};
use super::row_entry::produce;
use super::state_vector::StateVector;
use crate::column::{Builder, Column};
use crate::contract::{AggregateKernel, Completed, Contract, Groups, Placement, States};
use crate::error::{Error, Result};
use crate::typed::{Output, State};
use crate::types::{Kind, Shape, Shapes};
use crate::value::Value;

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
    pub(super) form: Form<C, S>,
}

pub(super) enum Form<C, S> {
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
    pub(super) builder: &'a mut Builder,
    /// Where the row entry wants a value instead, and its type.
    pub(super) value: Option<(&'a mut Value<'static>, &'a Type)>,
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
    pub(super) partial: Type,
    pub(super) output: Type,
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
        Ok(Box::new(StateVector::new(self)))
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

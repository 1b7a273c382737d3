//! What the compiler infers about a function's body, and the output type that follows from it for one call.

use std::fmt::Display;
use std::marker::PhantomData;

use udf_schema::{Field, Schema};

use super::definition::{Definition, OutputRule};
use crate::column::Builder;
use crate::contract::Contract;
use crate::error::Error;
use crate::typed::{Args, Output, Returned, Storage};
use crate::types::{Shape, Shapes, Sources};

/// The types of a function's body.
#[derive(Clone, Copy)]
pub struct Body {
    pub(crate) parameters: Shapes,
    pub(crate) result: Shape,
    pub(crate) storage: Storage,
    pub(crate) state: Option<Shape>,
}

impl Body {
    /// For a factory written by hand, of which only the signature is known.
    pub const fn of_factory(parameters: Shapes) -> Self {
        Self::appended(parameters, Shape::ANY)
    }

    pub(super) const fn appended(parameters: Shapes, result: Shape) -> Self {
        Self { parameters, result, storage: Storage::Appended, state: None }
    }
}

/// Reads the types off a scalar's body, which is never called.
pub const fn describe<'a, C: 'a, A: Args, R: Output, E: Display>(
    _: impl Fn(&'a C, A, &mut Builder) -> Result<R, E> + Copy,
) -> Body {
    Body { parameters: A::SHAPES, result: R::SHAPE, storage: R::STORAGE, state: None }
}

/// Reads the types off a table function's body.
pub const fn describe_table<'a, C: 'a, A: Args, I: Iterator<Item: Returned>>(
    _: impl Fn(&'a C, A) -> Result<Option<I>, Error> + Copy,
) -> Body {
    Body::appended(A::SHAPES, <I::Item as Returned>::Value::SHAPE)
}

/// Reads the types off an aggregate's methods.
pub const fn describe_aggregate<'a, C: 'a, S: 'a, A: Args, R: Output, E: Display>(
    _update: impl Fn(&'a C, &mut S, A) -> Result<(), Error> + Copy,
    _finish: impl Fn(&'a C, &'a S, &mut Builder) -> Result<R, E> + Copy,
    codec: super::Codec<C, S>,
) -> Body {
    Body { parameters: A::SHAPES, result: R::SHAPE, storage: R::STORAGE, state: Some(codec.shape) }
}

/// The types of the state and the arguments that `update` or `retract` takes.
pub struct Taken<T>(PhantomData<T>);

/// Reads them off a method, to compare with the other's.
pub const fn same_arguments<'a, C: 'a, S, A>(
    _: impl Fn(&'a C, &mut S, A) -> Result<(), Error> + Copy,
) -> Taken<(S, A)> {
    Taken(PhantomData)
}

/// `retract` is given the rows that `update` was.
#[diagnostic::on_unimplemented(
    message = "`retract` must have the same parameters as `update`",
    label = "their types differ from those of `update`"
)]
pub trait SameAs<Update> {}

#[diagnostic::do_not_recommend]
impl<T> SameAs<T> for T {}

impl<Update> Taken<Update> {
    /// Makes rustc compare the two.
    pub const fn compare<Retract: SameAs<Update>>(&self, _: Taken<Retract>) {}
}

/// The output of one call: as the method `output` computed it, as the attribute says, or as the Rust type implies.
pub(super) fn output_field(
    contract: &Contract,
    definition: &Definition,
    computed: Option<Field>,
) -> Result<Field, Error> {
    let declared = match definition.output {
        OutputRule::Schema(text) => Some(text.parse::<Schema>().map_err(Error::planning)?.to_field()),
        OutputRule::SameAs(position) => contract.arguments().get(position).cloned().map(Field::from),
        OutputRule::Inferred | OutputRule::Computed => computed,
    };
    complete_field(contract, definition, &definition.body.result, declared, "output")
}

pub(super) fn complete_field(
    contract: &Contract,
    definition: &Definition,
    shape: &Shape,
    declared: Option<Field>,
    role: &str,
) -> Result<Field, Error> {
    let sources = Sources::new(definition.body.parameters, contract.row_arguments());
    if role == "output" && !matches!(definition.output, OutputRule::Schema(_)) {
        sources.check_names(shape)?;
    }
    let ty = sources.complete(shape, declared.as_ref().map(|field| &field.ty)).ok_or_else(|| {
        let declared = declared.as_ref().map_or_else(String::new, |field| field.ty.to_string());
        Error::planning(format!(
            "its {role} type is {declared}, which is not what the Rust type holds: {}",
            shape.to_type()
        ))
    })?;
    Ok(Field { name: declared.and_then(|field| field.name), ty })
}

//! The static data that `#[udf]` generates.

#![allow(missing_docs, reason = "hidden, and named as the attribute's options are")]

use super::Body;
use super::scalar::{ScalarEntry, scalar};
use crate::contract::{Completed, Contract};
use crate::error::{Error, Result};
use crate::registry::{FunctionKind, Properties, Registry};
use crate::typed::Output;
use crate::types::{Kind, Refinement, Shape, Shapes};
use crate::value::Value;

/// Every listed item of this program or shared library, in no particular order.
#[linkme::distributed_slice]
pub static ENTRIES: [Entry];

/// Adds functions that only exist at run time, such as those of an embedded script.
pub type Extension = fn(&mut Registry) -> Result<(), Error>;

#[linkme::distributed_slice]
pub static EXTENSIONS: [Extension];

/// An annotated item that has a name in SQL.
pub struct Entry {
    pub name: &'static str,
    /// Only the part before any `::` counts, so that `module_path!()` gives the crate's name.
    pub namespace: &'static str,
    /// Empty to use each target's own.
    pub docs: &'static [&'static str],
    pub file: &'static str,
    pub line: u32,
    pub options: Options,
    pub keys: &'static [Listing],
}

impl Entry {
    /// An entry with no options, and no docs but its targets'.
    pub const fn new(
        name: &'static str,
        (namespace, file, line): (&'static str, &'static str, u32),
        keys: &'static [Listing],
    ) -> Self {
        Self { name, namespace, docs: &[], file, line, options: Options::NONE, keys }
    }
}

/// What the attribute says of an entry or of an implementation.
#[derive(Clone, Copy)]
pub struct Options {
    pub volatile: bool,
    pub exact: bool,
    pub ordered: bool,
    pub lacks_merge: bool,
    pub storable: bool,
    pub secret: bool,
    pub innocuous: bool,
    pub skip: bool,
    pub batch: Option<usize>,
    pub concurrency: Option<usize>,
    pub tolerance: Option<f64>,
    pub deprecated: Option<&'static str>,
}

impl Options {
    pub const NONE: Self = Self {
        volatile: false,
        exact: false,
        ordered: false,
        lacks_merge: false,
        storable: false,
        secret: false,
        innocuous: false,
        skip: false,
        batch: None,
        concurrency: None,
        tolerance: None,
        deprecated: None,
    };

    /// Those of an implementation, with what its entry adds.
    pub(super) fn properties(self, entry: Self) -> Properties {
        Properties {
            is_ordered: self.ordered,
            lacks_merge: self.lacks_merge,
            is_storable: self.storable,
            is_secret: self.secret || entry.secret,
            is_innocuous: self.innocuous || entry.innocuous,
            batch: self.batch,
            concurrency: self.concurrency,
            is_unchecked: self.skip || entry.skip,
            tolerance: entry.tolerance.or(self.tolerance),
            deprecated: entry.deprecated.or(self.deprecated).map(str::to_owned),
        }
    }
}

/// `overload(..) => Target(..)`
pub struct Listing {
    /// Without one, each definition is listed under its own parameters.
    pub signature: Option<(&'static str, Shapes)>,
    pub implementation: &'static str,
    pub target: &'static [Definition],
    pub supplied: &'static [Supplied],
}

impl Listing {
    /// For an item that has no keys: its own parameters say what it takes.
    pub const fn own(implementation: &'static str, target: &'static [Definition]) -> Self {
        Self { signature: None, implementation, target, supplied: &[] }
    }
}

/// A type that an overload can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a udf, so it cannot be the target of an overload",
    label = "not a udf",
    note = "put `#[udf(unlisted)]` on an `impl {Self}` block that has `fn eval`, or the methods of an aggregate"
)]
pub trait Target {
    /// One for each type in `for T in [..]`.
    const DEFINITIONS: &'static [Definition];
}

/// One monomorphic implementation.
pub struct Definition {
    pub kind: FunctionKind,
    /// The types of `for T in [..]`, as `<i32>`.
    pub generics: &'static str,
    /// Of the row parameters, then of the parameters of `new`.
    pub names: &'static [&'static str],
    pub docs: &'static [&'static str],
    pub options: Options,
    /// By the parameter's position in `names`.
    pub defaults: &'static [(usize, Supplied)],
    pub body: Body,
    pub constants: Shapes,
    pub output: OutputRule,
    pub has_computed_partial: bool,
    pub bind: Bind,
}

/// How a definition completes a contract.
#[derive(Clone, Copy)]
pub enum Bind {
    /// A scalar that makes nothing for a call needs only its body.
    Scalar(ScalarEntry<()>),
    With(fn(&Contract, &'static Definition) -> Result<Completed>),
}

impl Definition {
    /// What generated code leaves unsaid. It always gives `body` and `bind`.
    pub const PLAIN: Self = Self {
        kind: FunctionKind::Scalar,
        generics: "",
        names: &[],
        docs: &[],
        options: Options::NONE,
        defaults: &[],
        body: Body::of_factory(Shapes::NONE),
        constants: Shapes::NONE,
        output: OutputRule::Inferred,
        has_computed_partial: false,
        bind: Bind::With(|_, _| Err("this function has no body".into())),
    };

    pub(super) fn complete(&'static self, contract: &Contract) -> Result<Completed> {
        match self.bind {
            Bind::Scalar(entry) => scalar(contract, self, None, (), entry),
            Bind::With(bind) => bind(contract, self),
        }
    }

    /// The parameter at a position in `names`.
    pub(super) const fn shape(&self, mut position: usize) -> Option<&'static Shape> {
        let rows = self.body.parameters;
        if position < rows.slots() {
            return rows.slot(position);
        }
        position -= rows.slots();
        let mut later = self.constants;
        while let Some((shape, rest)) = later.0 {
            if position == 0 {
                return Some(shape);
            }
            (later, position) = (*rest, position - 1);
        }
        None
    }

    pub(super) const fn default(&self, position: usize) -> Option<&'static Supplied> {
        let mut later = self.defaults;
        while let [(at, default), rest @ ..] = later {
            if *at == position {
                return Some(default);
            }
            later = rest;
        }
        None
    }
}

/// Where an output's type comes from.
#[derive(Clone, Copy)]
pub enum OutputRule {
    Inferred,
    Schema(&'static str),
    SameAs(usize),
    /// From the method `output`, or from a factory written by hand.
    Computed,
}

/// A constructor argument of a FuncSpec, or a default.
pub struct Supplied {
    shape: Shape,
    integer: Option<i128>,
    value: fn() -> Value<'static>,
}

/// Owns the value of a constructor argument.
pub fn supplied_value<T: Output>(argument: T) -> Value<'static> {
    argument.into_value().into_owned()
}

impl Supplied {
    pub const NONE: Self = Self { shape: Shape::Plain(Kind::Null), integer: None, value: || Value::Null };

    /// An integer literal has no type of its own, so it comes with its value.
    pub const fn new<T: Output>(
        _: impl Fn() -> T + Copy,
        integer: Option<i128>,
        value: fn() -> Value<'static>,
    ) -> Self {
        Self { shape: T::SHAPE, integer, value }
    }

    pub(super) fn value_for(&self, parameter: &Shape) -> Result<Value<'static>, Error> {
        (self.value)().cast(&parameter.to_type())
    }

    /// As `value_for`. An integer literal is a long where the parameter has no type of its own.
    pub(super) fn default_for(&self, parameter: &Shape) -> Result<Value<'static>, Error> {
        match self.integer.map(i64::try_from) {
            Some(Ok(whole)) if parameter.kind() == Kind::Any => Ok(whole.into()),
            _ => self.value_for(parameter),
        }
    }

    pub(super) const fn is_none(&self) -> bool {
        matches!(self.shape.kind(), Kind::Null)
    }

    pub(crate) const fn fits(&self, parameter: &Shape) -> bool {
        let (ours, theirs) = (self.shape.kind(), parameter.kind());
        match (self.integer, theirs.integer_range()) {
            (Some(whole), Some((least, greatest))) => least <= whole && whole <= greatest,
            (Some(_), None) if theirs.is_number() => true,
            _ if matches!(ours, Kind::Null) => parameter.takes_null(),
            _ if ours.is_float() && theirs.is_number() => theirs.integer_range().is_none(),
            _ if matches!(ours, Kind::CharArray) && matches!(parameter.refinement(), Some(Refinement::Uuid)) => true,
            _ if matches!(ours, Kind::CharArray) && matches!(theirs, Kind::Interval) => true,
            _ => parameter.admits(&self.shape),
        }
    }
}

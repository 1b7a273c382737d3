//! From a function and its arguments to a contract.

use udf_schema::{Signature, Type};

use super::concrete::concrete;
use super::fit::{self, Casts, Rank};
use super::report::{listed, refusal};
use super::{NoFit, choose};
use crate::contract::{Contract, Input};
use crate::error::{Error, ErrorKind, FunctionName, MASK, redacted};
use crate::registry::{FuncSpec, Function, Overload, Registry};
use crate::types::{from_arrow, same};
use crate::value::{Value, abridged, widen};

/// What planning knows of one argument.
#[derive(Clone, Debug)]
pub struct Argument {
    ty: Type,
    value: Option<Value<'static>>,
    is_constant: bool,
}

impl Argument {
    /// An argument of which only the type is known.
    pub fn column(ty: Type) -> Self {
        Self { ty, value: None, is_constant: false }
    }

    /// An argument that is `value` in every row.
    pub fn constant(ty: Type, value: Value<'_>) -> Self {
        Self { ty, value: Some(value.into_owned()), is_constant: true }
    }

    /// For a host whose values have no static type: `value` chooses the overload as a constant would, and is taken by
    /// a constant parameter, but a row parameter may get other values later.
    pub fn sample(value: Value<'_>) -> Self {
        Self { is_constant: false, ..value.into() }
    }

    /// The argument that an input stands for.
    ///
    /// # Errors
    /// Its Arrow type is not supported.
    pub fn of(input: &Input) -> Result<Self, Error> {
        let ty = from_arrow(input.array().data_type())?;
        Ok(match input {
            Input::Constant(array) if !array.is_empty() => {
                Self::constant(ty, Value::from_array(&array.slice(0, 1))?.remove(0))
            }
            _ => Self::column(ty),
        })
    }

    /// The type.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// A sum of integers is a `biginteger` in some engines and a `long` in others. A value that is too large fails its row.
    fn as_long(&self) -> Self {
        match self.value {
            Some(_) => self.clone(),
            None => Self::column(self.ty.replaced(&|ty| (*ty == Type::BigInteger).then_some(Type::Long))),
        }
    }

    /// The value of a constant or a sample.
    pub fn value(&self) -> Option<&Value<'static>> {
        self.value.as_ref()
    }
}

impl From<Type> for Argument {
    fn from(ty: Type) -> Self {
        Self::column(ty)
    }
}

impl From<Value<'_>> for Argument {
    fn from(value: Value<'_>) -> Self {
        Self::constant(value.ty(), value)
    }
}

/// A call whose overload has been chosen. [`scalar`](Self::scalar), [`aggregate`](Self::aggregate) or
/// [`table`](Self::table) then runs the factory.
#[derive(Clone, Debug)]
pub struct Call {
    function: Function,
    overload: usize,
    /// The types that the host will pass.
    pub(crate) given: Vec<Type>,
    pub(crate) contract: Contract,
}

impl Registry {
    /// Chooses the overload of `name` for these arguments.
    ///
    /// # Errors
    /// As for [`function`](Self::function) and [`Function::resolve`].
    pub fn resolve(&self, name: &str, arguments: &[Argument]) -> Result<Call, Error> {
        self.function(name)?.resolve(arguments)
    }
}

impl Function {
    /// Chooses the overload for these arguments.
    ///
    /// # Errors
    /// None fits or several tie; the message lists the candidates and any cast that would settle it.
    pub fn resolve(&self, arguments: &[Argument]) -> Result<Call, Error> {
        self.resolve_to(self.choose(arguments)?.0, arguments)
    }

    /// For arguments that are known to fit the overload at `position`.
    pub(crate) fn resolve_to(&self, position: usize, arguments: &[Argument]) -> Result<Call, Error> {
        let overload = &self.overloads()[position];
        let row_arguments = arguments.len() - overload.constant_count();
        let parameter = |position: usize| overload.signature().parameter(position).unwrap_or(&Type::Any);
        let types = concrete(arguments.iter().enumerate().map(|(position, argument)| (argument, parameter(position))));
        let mut constants = Vec::new();
        for (position, (argument, ty)) in arguments.iter().zip(&types).enumerate() {
            let is_parameter = position >= row_arguments;
            let known = argument.value().filter(|_| argument.is_constant || is_parameter);
            constants.push(match known.map(|value| widen(value.clone(), &argument.ty, ty)) {
                Some(Err(error)) if is_parameter => {
                    return Err(error.of_argument(self, position));
                }
                // Bad text for a row parameter is that row's error, which `try_` may catch.
                converted => converted.and_then(Result::ok),
            });
        }
        let supplied = overload.spec().arguments().to_vec();
        let contract = Contract { name: self.name().to_owned(), arguments: types, constants, row_arguments, supplied };
        let given = arguments.iter().map(|argument| argument.ty.clone()).collect();
        Ok(Call { function: self.clone(), overload: position, given, contract })
    }

    pub(super) fn casts(&self, overload: usize) -> Casts {
        match (self.is_exact, self.overloads()[overload].is_exact()) {
            (true, _) => Casts::None,
            (false, true) => Casts::Lossless,
            (false, false) => Casts::All,
        }
    }

    /// The winner, every overload's rank, and whether constants needed their second chance.
    pub(super) fn choose(&self, arguments: &[Argument]) -> Result<(usize, Vec<Option<Rank>>, bool), Error> {
        let signatures: Vec<_> = self.overloads().iter().map(Overload::signature).collect();
        let attempt = |arguments: &[Argument], second_chance: bool| {
            let rank = |(position, signature): (usize, &&_)| {
                fit::rank(signature, arguments, self.casts(position), second_chance)
            };
            let ranks: Vec<_> = signatures.iter().enumerate().map(rank).collect();
            choose(&signatures, &ranks, arguments).map(|winner| (winner, ranks, second_chance))
        };
        let both_chances = |arguments: &[Argument]| match attempt(arguments, false) {
            Err(NoFit::NoMatch { .. }) => attempt(arguments, true),
            outcome => outcome,
        };
        let outcome = match both_chances(arguments) {
            Err(refusal @ NoFit::NoMatch { .. }) if !self.is_exact => {
                both_chances(&Vec::from_iter(arguments.iter().map(Argument::as_long))).or(Err(refusal))
            }
            outcome => outcome,
        };
        outcome.map_err(|no_fit| {
            Error::planning(refusal(&self.to_string(), &no_fit, |position| self.casts(position), self.type_name))
        })
    }
}

impl Call {
    /// The function.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The overload that won.
    pub fn overload(&self) -> &Overload {
        &self.function.overloads()[self.overload]
    }

    /// What the factory will be given.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// The first argument that must be a constant and has no value yet. Resolve again once it has.
    pub fn missing_constant(&self) -> Option<usize> {
        (self.contract.row_arguments..self.given.len()).find(|position| self.contract.constants[*position].is_none())
    }

    /// Whether both run the same code on the same types and constants, even if they are from two registries.
    pub(crate) fn is_same(&self, other: &Call) -> bool {
        type Identity<'a> = (&'a str, &'a str, &'a Signature, &'a FuncSpec, &'a [Option<Value<'static>>]);
        fn identity(call: &Call) -> Identity<'_> {
            let (function, overload, contract) = (&call.function, call.overload(), &call.contract);
            let constants = &contract.constants[contract.row_arguments..];
            (function.namespace(), function.name(), overload.signature(), overload.spec(), constants)
        }
        let (ours, theirs) = (self.contract.arguments(), other.contract.arguments());
        identity(self) == identity(other)
            && ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(ours, theirs)| same(ours, theirs))
    }

    /// The function, with its row arguments' types and its constants' values.
    pub(crate) fn shown(&self) -> String {
        let shown = |(position, ty): (usize, &Type)| match self.contract.constant(position) {
            Some(_) if position >= self.contract.row_arguments && self.function.is_secret() => MASK.to_owned(),
            Some(value) if position >= self.contract.row_arguments => abridged(value),
            _ => ty.to_string(),
        };
        format!("{}({})", self.function, listed(self.given.iter().enumerate().map(shown)))
    }

    /// The error's text. For a secret function it lacks what may come from these values or from the constants.
    pub(crate) fn cause(&self, error: &Error, values: &[Value<'_>]) -> String {
        if !self.function.is_secret() {
            return error.to_string();
        }
        let constants = self.contract.constants.iter().flatten().map(Value::borrowed);
        redacted(error, &listed(values.iter().map(Value::borrowed).chain(constants)))
    }

    /// Names the call in an error from planning it.
    pub(crate) fn refuse(&self, error: Error) -> Error {
        let (call, kind) = (self.shown(), error.kind());
        let error = self.cause(&error, &[]);
        match kind {
            ErrorKind::Panic => Error::new(ErrorKind::Panic, format!("{call} panicked: {error}")),
            ErrorKind::Execution => Error::execution(format!("{call}: {error}")),
            _ => Error::planning(format!("{call}: {error}")),
        }
    }
}

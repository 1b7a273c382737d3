//! The parameters of `new`: constants, and the contract.

use crate::contract::Contract;
use crate::error::Error;
use crate::typed::{Arg, Borrows, Gate, Unfit, packed};
use crate::types::{Shape, Shapes};
use crate::value::Value;

/// A parameter of `new`. An unsupported one is reported as an unsupported [`Arg`].
pub trait Constant: Sized {
    /// What it takes from the call.
    const SHAPE: Shape;
    /// See [`Gate`].
    type Gate: Gate;

    /// # Safety
    /// The source outlives all that `Self` borrows.
    unsafe fn take(source: &mut Source<'_>) -> Result<Self, Error>;
}

/// The FuncSpec's arguments, then the call's constants.
pub struct Source<'a> {
    contract: &'a Contract,
    values: Vec<Value<'a>>,
    taken: usize,
}

#[diagnostic::do_not_recommend]
impl<T: Arg> Constant for T {
    const SHAPE: Shape = T::SHAPE;
    type Gate = T::Gate;

    unsafe fn take(source: &mut Source<'_>) -> Result<Self, Error> {
        static LEFT_OUT: Value<'static> = Value::Null;
        let value = source.values.get(source.taken).unwrap_or(&LEFT_OUT);
        source.taken += 1;
        // SAFETY: the value is static or the source's, which outlives all that `T` borrows.
        unsafe { T::from_value(value) }.map_err(|unfit| match unfit {
            Unfit::Null => Error::planning(format!("parameter {} of `new` cannot be or hold a null", source.taken)),
            Unfit::Type => Error::planning(format!("the constant {value} is not of the type {}", T::SHAPE.to_type())),
        })
    }
}

// SAFETY: it borrows for `'a`.
unsafe impl<'a> Borrows<'a> for &'a Contract {}

#[diagnostic::do_not_recommend]
impl Constant for &Contract {
    const SHAPE: Shape = Shape::Contract;
    type Gate = ();

    unsafe fn take(source: &mut Source<'_>) -> Result<Self, Error> {
        // SAFETY: the caller keeps the contract alive.
        Ok(unsafe { &*std::ptr::from_ref(source.contract) })
    }
}

/// Hands a constant to `new`; the bound is reported on the parameter's type.
pub fn constant<T: Constant>(value: <T::Gate as Gate>::Pass<T>) -> T {
    T::Gate::leave(value)
}

/// The parameters of `new`, as nested pairs.
pub trait Constants<'a>: Sized {
    /// One shape each.
    const SHAPES: Shapes;

    /// Takes them all.
    fn take(source: &mut Source<'a>) -> Result<Self, Error>;
}

impl Constants<'_> for () {
    const SHAPES: Shapes = Shapes::NONE;

    fn take(_: &mut Source<'_>) -> Result<(), Error> {
        Ok(())
    }
}

impl<'a, H: Constant + Borrows<'a>, T: Constants<'a>> Constants<'a> for (H, T) {
    const SHAPES: Shapes = Shapes(Some((&H::SHAPE, &T::SHAPES)));

    fn take(source: &mut Source<'a>) -> Result<Self, Error> {
        // SAFETY: `H` borrows for `'a`, as the source does.
        Ok((unsafe { H::take(source) }?, T::take(source)?))
    }
}

/// Reads the types off `new`, which is never called.
pub const fn describe_new<'a, K: Constants<'a>, C>(_: impl Fn(K) -> Result<C, Error> + Copy) -> Shapes {
    K::SHAPES
}

/// Calls `new`.
pub fn construct<'a, K: Constants<'a>, C: 'static>(
    contract: &'a Contract,
    new: impl Fn(K) -> Result<C, Error>,
) -> Result<C, Error> {
    let Contract { supplied, constants, row_arguments, .. } = contract;
    let values = packed(supplied.iter().chain(constants[*row_arguments..].iter().flatten()), K::SHAPES);
    // The constants borrow from the source, which outlives `new`. What that returns borrows nothing.
    let mut source = Source { contract, values, taken: 0 };
    new(K::take(&mut source)?)
}

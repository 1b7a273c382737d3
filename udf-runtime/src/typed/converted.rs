//! Arguments that are made from other ones.

use super::{Arg, Borrows, Unfit};
use crate::column::Column;
use crate::error::{Error, Result};
use crate::types::Shape;
use crate::value::{Cell, Value};

/// Lets a type of your own be an argument, made from a supported one.
///
/// ```
/// use udf_runtime::prelude::*;
///
/// struct Celsius(f64);
///
/// impl FromArg for Celsius {
///     type Arg<'a> = f64;
///
///     fn from_arg(degrees: f64) -> Self {
///         Celsius(degrees)
///     }
/// }
///
/// #[udf]
/// fn is_freezing(temperature: Celsius) -> bool {
///     temperature.0 <= 0.0
/// }
/// ```
pub trait FromArg: 'static {
    /// The supported type that calls pass.
    type Arg<'a>: Arg + Borrows<'a>;

    /// Converts one argument.
    fn from_arg(arg: Self::Arg<'_>) -> Self;
}

/// As [`FromArg`], for a conversion that can fail. The error is that row's, so `try_` gives null for it.
///
/// ```
/// use udf_runtime::TryFromArg;
/// use udf_runtime::prelude::*;
///
/// struct Percent(f64);
///
/// impl TryFromArg for Percent {
///     type Arg<'a> = f64;
///
///     fn try_from_arg(x: f64) -> Result<Self> {
///         if (0.0..=100.0).contains(&x) { Ok(Percent(x)) } else { Err("a percentage is from 0 to 100".into()) }
///     }
/// }
///
/// #[udf]
/// fn discounted(price: f64, discount: Percent) -> f64 {
///     price * (1.0 - discount.0 / 100.0)
/// }
/// ```
pub trait TryFromArg: Sized + 'static {
    /// The supported type that calls pass.
    type Arg<'a>: Arg + Borrows<'a>;

    /// Converts one argument.
    ///
    /// # Errors
    /// The type cannot hold it.
    fn try_from_arg(arg: Self::Arg<'_>) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: FromArg> TryFromArg for T {
    type Arg<'a> = <T as FromArg>::Arg<'a>;

    #[inline(always)]
    fn try_from_arg(arg: <T as FromArg>::Arg<'_>) -> Result<T> {
        Ok(T::from_arg(arg))
    }
}

#[inline(always)]
fn convert<T: TryFromArg>(arg: T::Arg<'_>) -> T {
    T::try_from_arg(arg).unwrap_or_else(|error| Error::bad_row(error).raise())
}

/// A `T` that [`TryFromArg`] made.
pub struct Converted<T>(T);

// SAFETY: a `TryFromArg` type is `'static`.
unsafe impl<T: TryFromArg> Borrows<'_> for Converted<T> {}

impl<T: TryFromArg> Arg for Converted<T> {
    const SHAPE: Shape = <T::Arg<'static>>::SHAPE;
    type Gate = <T::Arg<'static> as Arg>::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the column was opened for the source's shape. `try_from_arg` takes any lifetime, so it cannot keep
        // the borrow.
        Self(convert(unsafe { Arg::read(column, row) }))
    }

    #[inline(always)]
    unsafe fn from_cell(cell: Cell<&[u8]>) -> Option<Self> {
        // SAFETY: as for `read`.
        Some(Self(convert(unsafe { Arg::from_cell(cell) }?)))
    }

    #[inline(always)]
    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: as for `read`.
        Ok(Self(convert(unsafe { Arg::from_value(value) }?)))
    }

    #[inline(always)]
    unsafe fn from_values(values: &[Value<'_>]) -> Result<Self, Unfit> {
        // SAFETY: as for `read`.
        Ok(Self(convert(unsafe { Arg::from_values(values) }?)))
    }
}

/// An argument that is made from another. `FromArg` types and records share this one blanket impl of [`Arg`].
pub trait Mapped {
    /// What is read.
    type Source;

    /// Converts it.
    fn from_source(source: Self::Source) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: TryFromArg> Mapped for T {
    type Source = Converted<T>;

    #[inline(always)]
    fn from_source(source: Converted<T>) -> T {
        source.0
    }
}

// SAFETY: safe code made it from a source that borrows for `'a`.
unsafe impl<'a, T: Mapped<Source: Borrows<'a>>> Borrows<'a> for T {}

#[diagnostic::do_not_recommend]
impl<T: Mapped<Source: Arg>> Arg for T {
    const SHAPE: Shape = <T::Source>::SHAPE;
    type Gate = <T::Source as Arg>::Gate;

    #[inline(always)]
    unsafe fn read(column: &Column, row: usize) -> Self {
        // SAFETY: the column was opened for the source's shape, which is this type's.
        T::from_source(unsafe { Arg::read(column, row) })
    }

    #[inline(always)]
    unsafe fn from_cell(cell: Cell<&[u8]>) -> Option<Self> {
        // SAFETY: `Self` borrows only what its source does, which the cell's bytes outlive.
        unsafe { Arg::from_cell(cell) }.map(T::from_source)
    }

    #[inline(always)]
    unsafe fn from_value(value: &Value<'_>) -> Result<Self, Unfit> {
        // SAFETY: the value outlives the source, and so what is made from it.
        unsafe { Arg::from_value(value) }.map(T::from_source)
    }

    #[inline(always)]
    unsafe fn from_values(values: &[Value<'_>]) -> Result<Self, Unfit> {
        // SAFETY: `Self` borrows only what its source does, which the values outlive.
        unsafe { Arg::from_values(values) }.map(T::from_source)
    }
}

//! What an author's methods may return: a value, or a `Result` of one.
//!
//! Generated code wraps each call in one of these functions, so that a bound is reported on the return type.

use std::convert::Infallible;
use std::fmt::Display;
use std::marker::PhantomData;

use udf_schema::{DecimalType, Field, Schema, Type};

use super::collections::KeyedMap;
use super::gate::{Decoy, Never};
use super::writer::Written;
use super::{MapOf, Output, Writer};
use crate::error::Error;

/// An [`Output`], or a `Result` of one.
pub trait Returned {
    /// The value.
    type Value: Output;
    /// The error.
    type Error: Display;

    /// As a `Result`.
    fn split(self) -> Result<Self::Value, Self::Error>;
}

#[diagnostic::do_not_recommend]
impl<T: Output> Returned for T {
    type Value = T;
    type Error = Infallible;

    #[inline(always)]
    fn split(self) -> Result<T, Infallible> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Output, E: Display> Returned for Result<T, E> {
    type Value = T;
    type Error = E;

    #[inline(always)]
    fn split(self) -> Self {
        self
    }
}

/// [`Returned`], in a form that gives one error: see [`Never`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the result of a udf",
    label = "not a supported type",
    note = "return `bool`, a number, text, bytes, `Decimal`, a date or time, or a tuple, `Vec`, array of numbers, map or `Option` of those",
    note = "a `Result` of one is allowed if its error is `Display`",
    note = "for a type of your own, derive `Record` or `udf_runtime::Enum`, or implement `IntoOutput`",
    note = "for another crate's type, return `udf_runtime::Text<T>` if it has `Display`, or `udf_runtime::Json<T>` if it has `Serialize`",
    note = "`Json` and `serde_json::Value` need the feature `json` of udf-runtime, and `Uuid` the feature `uuid`",
    note = "for an iterator, write `#[udf(table)]` to give rows, or wrap it in `BagOf` to give one list",
    note = "wrap a map that is inside another type in `udf_runtime::MapOf` unless its keys are text"
)]
pub trait Returns<Form, T, E> {
    /// As a `Result`.
    fn result(self) -> Result<T, E>;
}

#[diagnostic::do_not_recommend]
impl<R: Returned> Returns<(), R::Value, R::Error> for R {
    #[inline(always)]
    fn result(self) -> Result<R::Value, R::Error> {
        self.split()
    }
}

#[diagnostic::do_not_recommend]
impl<R: Never> Returns<Decoy, R, R> for R {
    fn result(self) -> Result<R, R> {
        Ok(self)
    }
}

/// A released impl makes every map with `AsRef<str>` keys an [`Output`], and no other may stand beside it. So the other
/// maps are wrapped here, where `Form` keeps the impls apart.
macro_rules! keyed_maps {
    ($([$($generics:tt)*] $returned:ty, $form:ty, $value:ty, $error:ty, $wrap:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<M: KeyedMap, $($generics)*> Returns<MapOf<$form>, $value, $error> for $returned {
            fn result(self) -> Result<$value, $error> {
                $wrap(self)
            }
        }
    )*};
}

keyed_maps! {
    [] M, (), MapOf<M>, Infallible, |map| Ok(MapOf(map));
    [] Option<M>, Option<()>, Option<MapOf<M>>, Infallible, |map: Self| Ok(map.map(MapOf));
    [E: Display] Result<M, E>, Result<(), ()>, MapOf<M>, E, |map: Self| map.map(MapOf);
    [E: Display] Result<Option<M>, E>, Result<Option<()>, ()>, Option<MapOf<M>>, E, |map: Self| map.map(|map| map.map(MapOf));
}

/// The result of `eval` or `finish`.
#[inline(always)]
pub fn returned<R: Returns<Form, T, E>, Form, T, E>(result: R) -> Result<T, E> {
    result.result()
}

/// What a function that writes its result returns.
#[diagnostic::on_unimplemented(
    message = "a function with a writer cannot also return `{Self}`",
    label = "the result is what is written",
    note = "return nothing, `Option<()>` for a null, or a `Result` of either whose error is `Display`"
)]
pub trait Status<E> {
    /// `None` for a null.
    fn status(self) -> Result<Option<()>, E>;
}

macro_rules! statuses {
    ($([$($generics:tt)*] $status:ty, $error:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Status<$error> for $status {
            #[inline(always)]
            fn status(self) -> Result<Option<()>, $error> {
                $convert(self)
            }
        }
    )*};
}

statuses! {
    [] (), Infallible, |()| Ok(Some(()));
    [] Option<()>, Infallible, Ok;
    [E: Display] Result<(), E>, E, |status: Self| status.map(Some);
    [E: Display] Result<Option<()>, E>, E, std::convert::identity;
}

/// The result of a function that writes to a `W`.
#[inline(always)]
pub fn written<W: Writer, E, R: Status<E>>(status: R, writer: PhantomData<W>) -> Result<Option<Written<W>>, E> {
    Ok(status.status()?.map(|()| Written(writer)))
}

/// A `T`, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "this method must return `{T}`, not `{Self}`",
    label = "return `{T}`, or a `Result` of it whose error is `Display`"
)]
pub trait Outcome<T> {
    /// As a `Result`, with the author's error as a row's.
    fn outcome(self) -> Result<T, Error>;
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<T> for T {
    #[inline(always)]
    fn outcome(self) -> Result<T, Error> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Display> Outcome<T> for Result<T, E> {
    #[inline(always)]
    fn outcome(self) -> Result<T, Error> {
        self.map_err(Error::bad_row)
    }
}

/// The result of a method whose type is known.
#[inline(always)]
pub fn done<R: Outcome<T>, T>(_: PhantomData<T>, result: R) -> Result<T, Error> {
    result.outcome()
}

/// What the methods `output` and `partial` return.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe a type",
    label = "return a `Type`, a `DecimalType`, a `Field` or a `Schema`, or a `Result` of one"
)]
pub trait OutputType {
    /// As a field.
    fn field(self) -> Result<Field, Error>;
}

macro_rules! output_types {
    ($($rust:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl OutputType for $rust {
            fn field(self) -> Result<Field, Error> {
                Ok($convert(self).into())
            }
        }
    )*};
}

output_types! {
    Type, Field::from;
    Field, std::convert::identity;
    Schema, |schema: Schema| schema.to_field();
    DecimalType, |decimal| Type::BigDecimal(Some(decimal));
}

#[diagnostic::do_not_recommend]
impl<T: OutputType, E: Display> OutputType for Result<T, E> {
    fn field(self) -> Result<Field, Error> {
        self.map_err(Error::planning)?.field()
    }
}

/// What a table function returns. `Form` only keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the rows of a table function",
    label = "not an iterator of supported rows",
    note = "return a `Send` iterator or a `Vec`, or an `Option` or a `Result` of one; each item is of a type that a scalar function could return"
)]
pub trait Rows<Form, Iter> {
    /// The rows of one call, if it has any.
    fn open(self) -> Result<Option<Iter>, Error>;
}

#[diagnostic::do_not_recommend]
impl<I: Iterator<Item: Returned> + Send> Rows<(), I> for I {
    fn open(self) -> Result<Option<I>, Error> {
        Ok(Some(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Returned + Send> Rows<Vec<()>, std::vec::IntoIter<T>> for Vec<T> {
    fn open(self) -> Result<Option<std::vec::IntoIter<T>>, Error> {
        Ok(Some(self.into_iter()))
    }
}

#[diagnostic::do_not_recommend]
impl<Form, Iter, R: Rows<Form, Iter>> Rows<Option<Form>, Iter> for Option<R> {
    fn open(self) -> Result<Option<Iter>, Error> {
        self.map_or(Ok(None), R::open)
    }
}

#[diagnostic::do_not_recommend]
impl<Form, Iter, R: Rows<Form, Iter>, E: Display> Rows<Result<Form, ()>, Iter> for Result<R, E> {
    fn open(self) -> Result<Option<Iter>, Error> {
        self.map_err(Error::bad_row)?.open()
    }
}

#[diagnostic::do_not_recommend]
impl<R: Never> Rows<Decoy, R> for R {
    fn open(self) -> Result<Option<R>, Error> {
        Ok(Some(self))
    }
}

/// The result of a table function.
#[inline(always)]
pub fn rows<Form, Iter, R: Rows<Form, Iter>>(result: R) -> Result<Option<Iter>, Error> {
    result.open()
}

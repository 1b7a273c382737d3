//! Other types as text.

use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use super::arg::TEXT;
use super::{IntoOutput, Output, State, TryFromArg};
use crate::column::Builder;
use crate::error::{Error, Result};
use crate::types::Shape;
use crate::value::{Value, abridged};

/// An argument of any type that has `FromStr`, passed as text. Text that does not parse is that row's error.
///
/// If the type also has `Display`, this can be a result or an aggregate's state.
///
/// ```
/// use std::net::SocketAddr;
/// use udf_runtime::Parsed;
/// use udf_runtime::prelude::*;
///
/// #[udf]
/// fn port_of(address: Parsed<SocketAddr>) -> u16 {
///     address.port()
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Parsed<T>(pub T);

/// A result of any type that has `Display`, given as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text<T>(pub T);

derefs!(Parsed, Text);

/// A type's name without its paths.
pub(super) fn short_name<T>() -> String {
    let parts = std::any::type_name::<T>().split_inclusive(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    parts.filter_map(|part| part.rsplit("::").next()).collect()
}

impl<T: FromStr<Err: Display> + 'static> TryFromArg for Parsed<T> {
    type Arg<'a> = &'a str;

    #[inline]
    fn try_from_arg(text: &str) -> Result<Self> {
        let unreadable = |why| format!("cannot read {} as {}: {why}", abridged(&text.into()), short_name::<T>()).into();
        text.parse().map(Parsed).map_err(unreadable)
    }
}

impl<T: Display> IntoOutput for Parsed<T> {
    type Output = Text<T>;

    fn into_output(self) -> Text<T> {
        Text(self.0)
    }
}

impl<T: FromStr<Err: Display> + Display + Send + 'static> State for Parsed<T> {
    const HAS_HEAP: bool = true;
    type Known = ();

    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        builder.push_display(&self.0)
    }

    /// The length of its text stands in.
    fn heap_size(&self) -> usize {
        if std::mem::needs_drop::<T>() { self.0.to_string().len() } else { 0 }
    }
}

impl<T: Display> Output for Text<T> {
    const SHAPE: Shape = TEXT;

    #[inline]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        builder.push_display(&self.0)
    }

    fn into_value<'a>(self) -> Value<'a>
    where
        Self: 'a,
    {
        self.0.to_string().into()
    }
}

macro_rules! as_text {
    ($($rust:ty),*) => {$(
        impl TryFromArg for $rust {
            type Arg<'a> = &'a str;

            #[inline]
            fn try_from_arg(text: &str) -> Result<Self> {
                Parsed::try_from_arg(text).map(|parsed| parsed.0)
            }
        }

        impl IntoOutput for $rust {
            type Output = Text<Self>;

            #[inline]
            fn into_output(self) -> Text<Self> {
                Text(self)
            }
        }
    )*};
}

as_text!(char, IpAddr, Ipv4Addr, Ipv6Addr);

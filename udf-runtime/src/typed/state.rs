//! Rust types as the states of aggregates.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use super::output::append_bag;
use super::{Arg, Borrows, Gate, Output};
use crate::column::Builder;
use crate::error::Error;
use crate::value::{Date, Decimal, Interval, Timestamp, Value};

/// An owned type that can be an aggregate's state as it is. Any other `Send` type can be one through `save` and `load`.
///
/// It is sealed: its members take types that no other crate can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the state of an aggregate",
    label = "not a supported state",
    note = "use an owned scalar, a tuple, a derived `Record` or `Enum`, `Vec<T>`, an array of numbers, a map, a set or `Option<T>`",
    note = "for a serde type, use `udf_runtime::Json<T>`, with the feature `json` of udf-runtime",
    note = "for any other type, add `fn save(state: &S) -> Vec<u8>` and `fn load(bytes: &[u8]) -> Result<S>`"
)]
pub trait State: Arg + for<'a> Borrows<'a> + Send + 'static {
    #[doc(hidden)]
    const HAS_HEAP: bool;
    #[doc(hidden)]
    type Known: Gate;

    #[doc(hidden)]
    fn write(&self, builder: &mut Builder) -> Result<(), Error>;

    #[doc(hidden)]
    fn heap_size(&self) -> usize;

    #[doc(hidden)]
    fn write_all(elements: &[Self], builder: &mut Builder) -> Result<(), Error> {
        append_bag(elements, builder, Self::write)
    }
}

macro_rules! copied {
    ($($rust:ty $({ $more:item })?),*) => {$(
        impl State for $rust {
            const HAS_HEAP: bool = false;
            type Known = ();

            #[inline]
            fn write(&self, builder: &mut Builder) -> Result<(), Error> {
                self.append(builder)
            }

            fn heap_size(&self) -> usize {
                0
            }

            $($more)?
        }
    )*};
}

copied! {
    bool, i8, i16, i32, i64, i128, u16, u32, u64, f32, f64, Decimal,
    Date, NaiveDate, NaiveTime, TimeDelta, Timestamp, NaiveDateTime, DateTime<Utc>, Interval,
    usize, isize, char, IpAddr, Ipv4Addr, Ipv6Addr,
    u8 {
        fn write_all(bytes: &[u8], builder: &mut Builder) -> Result<(), Error> {
            builder.push_bytes(bytes)
        }
    }
}

impl State for String {
    const HAS_HEAP: bool = true;
    type Known = ();

    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        builder.push_text(self)
    }

    fn heap_size(&self) -> usize {
        self.capacity()
    }
}

impl State for Value<'static> {
    const HAS_HEAP: bool = true;
    type Known = ();

    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        builder.push_value(self)
    }

    fn heap_size(&self) -> usize {
        Value::heap_size(self)
    }
}

impl<T: State> State for Option<T> {
    const HAS_HEAP: bool = T::HAS_HEAP;
    type Known = T::Known;

    #[inline]
    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        let Some(state) = self else {
            builder.push_null();
            return Ok(());
        };
        state.write(builder)
    }

    fn heap_size(&self) -> usize {
        self.as_ref().map_or(0, T::heap_size)
    }
}

impl<T: State> State for Vec<T> {
    const HAS_HEAP: bool = true;
    type Known = T::Known;

    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        T::write_all(self, builder)
    }

    fn heap_size(&self) -> usize {
        self.capacity() * size_of::<T>() + if T::HAS_HEAP { self.iter().map(T::heap_size).sum() } else { 0 }
    }
}

#[cfg(feature = "uuid")]
copied!(uuid::Uuid);

//! Standard types that no engine has, as the nearest type that they all do.

use chrono::{DateTime, FixedOffset, Utc};

use super::arg::BYTES;
use super::{IntoOutput, Output, State, TryFromArg};
use crate::column::Builder;
use crate::error::{Error, Result};
use crate::types::Shape;
use crate::value::{Timestamp, Value};

macro_rules! sizes {
    ($($rust:ident)*) => {$(
        impl TryFromArg for $rust {
            type Arg<'a> = i64;

            #[inline]
            fn try_from_arg(whole: i64) -> Result<Self> {
                whole.try_into().map_err(|_| format!("{whole} is out of range for {}", stringify!($rust)).into())
            }
        }

        impl IntoOutput for $rust {
            type Output = i64;

            #[inline]
            fn into_output(self) -> i64 {
                self.try_into().unwrap_or_else(|_| Error::bad_row(format!("{self} does not fit the type long")).raise())
            }
        }
    )*};
}

sizes!(usize isize);

impl<const N: usize> TryFromArg for [u8; N] {
    type Arg<'a> = &'a [u8];

    #[inline]
    fn try_from_arg(bytes: &[u8]) -> Result<Self> {
        bytes.try_into().map_err(|_| format!("there are {} bytes, not {N}", bytes.len()).into())
    }
}

impl<const N: usize> Output for [u8; N] {
    const SHAPE: Shape = BYTES;

    #[inline]
    fn append(self, builder: &mut Builder) -> Result<(), Error> {
        builder.push_bytes(&self)
    }

    fn into_value<'a>(self) -> Value<'a> {
        self.to_vec().into()
    }
}

impl<const N: usize> State for [u8; N] {
    const HAS_HEAP: bool = false;
    type Known = ();

    fn write(&self, builder: &mut Builder) -> Result<(), Error> {
        builder.push_bytes(self)
    }

    fn heap_size(&self) -> usize {
        0
    }
}

/// It has the offset of the argument's zone at that time, or of UTC if it has no zone.
impl TryFromArg for DateTime<FixedOffset> {
    type Arg<'a> = Timestamp;

    fn try_from_arg(at: Timestamp) -> Result<Self> {
        let utc = at.utc().map_err(|_| crate::value::temporal::out_of_range("datetime"))?;
        Ok(at.offset().map_or_else(|| utc.fixed_offset(), |offset| utc.with_timezone(&offset)))
    }
}

/// A column has one zone, so only the instant is kept.
impl IntoOutput for DateTime<FixedOffset> {
    type Output = DateTime<Utc>;

    fn into_output(self) -> DateTime<Utc> {
        self.to_utc()
    }
}

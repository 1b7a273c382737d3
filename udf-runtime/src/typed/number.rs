//! Arithmetic for functions that are generic over numbers.

use super::{Arg, Output};
use crate::error::Overflow;

/// An integer or a float, for use with `for T in [..]`.
///
/// Integer arithmetic reports [`Overflow`]. Float arithmetic never fails: it gives an infinity.
pub trait Number:
    sealed::Sealed + Arg + Output + Copy + Default + PartialOrd + std::fmt::Display + Send + Sync + 'static
{
    /// `self + other`
    fn try_add(self, other: Self) -> Result<Self, Overflow>;
    /// `self - other`
    fn try_sub(self, other: Self) -> Result<Self, Overflow>;
    /// `self * other`
    fn try_mul(self, other: Self) -> Result<Self, Overflow>;
    /// The absolute value.
    fn try_abs(self) -> Result<Self, Overflow>;
    /// The nearest double.
    fn to_f64(self) -> f64;
}

mod sealed {
    /// Lets `Number` gain methods.
    pub trait Sealed {}
}

macro_rules! numbers {
    ($($rust:ty)*; |$a:ident, $b:ident| $add:expr, $sub:expr, $mul:expr, $abs:expr) => {$(
        impl sealed::Sealed for $rust {}

        impl Number for $rust {
            #[inline]
            fn try_add(self, $b: Self) -> Result<Self, Overflow> {
                let $a = self;
                $add.ok_or(Overflow)
            }

            #[inline]
            fn try_sub(self, $b: Self) -> Result<Self, Overflow> {
                let $a = self;
                $sub.ok_or(Overflow)
            }

            #[inline]
            fn try_mul(self, $b: Self) -> Result<Self, Overflow> {
                let $a = self;
                $mul.ok_or(Overflow)
            }

            #[inline]
            fn try_abs(self) -> Result<Self, Overflow> {
                let $a = self;
                $abs.ok_or(Overflow)
            }

            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers!(i8 i16 i32 i64 i128; |a, b| a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_abs());
numbers!(u8 u16 u32 u64; |a, b| a.checked_add(b), a.checked_sub(b), a.checked_mul(b), Some(a));
numbers!(f32 f64; |a, b| Some(a + b), Some(a - b), Some(a * b), Some(a.abs()));

//! Exact decimal numbers of up to 38 digits.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use arrow_buffer::i256;
use udf_schema::DecimalType;

use crate::error::{Error, Overflow};

/// `mantissa` times ten to the power of `-scale`. Decimals compare and hash by value: `1.5` equals `1.50`.
///
/// ```
/// use udf_runtime::{Decimal, Rounding};
///
/// let price: Decimal = "2.665".parse()?;
/// assert_eq!(price.rescale(2, Rounding::HalfEven)?.to_string(), "2.66");
/// assert_eq!(price.rescale(2, Rounding::HalfUp)?.to_string(), "2.67");
/// # udf_runtime::Result::<()>::Ok(())
/// ```
#[derive(Clone, Copy, Default)]
// A quarter smaller, and fit to be a state in a host's rows.
#[repr(Rust, packed(8))]
pub struct Decimal {
    mantissa: i128,
    scale: i8,
}

/// Which way a decimal goes when it loses digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounding {
    /// To the nearest; a half goes away from zero.
    HalfUp,
    /// To the nearest; a half goes towards zero.
    HalfDown,
    /// To the nearest; a half goes to the even digit, as bankers round.
    HalfEven,
    /// Away from zero.
    Up,
    /// Towards zero.
    Down,
    /// Towards negative infinity.
    Floor,
    /// Towards positive infinity.
    Ceiling,
}

/// Parses `half_even`, `ceiling` and so on, in any letter case, so that a call can name a mode.
impl FromStr for Rounding {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        const MODES: [(&str, Rounding); 7] = [
            ("half_even", Rounding::HalfEven),
            ("half_up", Rounding::HalfUp),
            ("half_down", Rounding::HalfDown),
            ("up", Rounding::Up),
            ("down", Rounding::Down),
            ("floor", Rounding::Floor),
            ("ceiling", Rounding::Ceiling),
        ];
        let named = MODES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, mode)| *mode);
        named.ok_or_else(|| {
            Error::bad_row(format!("the mode must be one of {}", MODES.map(|(name, _)| name).join(", ")))
        })
    }
}

const POWERS: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

impl Decimal {
    /// `Decimal::new(150, 2)` is 1.50.
    pub const fn new(mantissa: i128, scale: i8) -> Self {
        Self { mantissa, scale }
    }

    /// The digits, without the point.
    pub const fn mantissa(self) -> i128 {
        self.mantissa
    }

    /// The number of digits after the point.
    pub const fn scale(self) -> i8 {
        self.scale
    }

    /// The same number with `scale` digits after the point, rounded if it had more.
    #[inline]
    pub fn rescale(self, scale: i8, rounding: Rounding) -> Result<Self, Overflow> {
        let shift = usize::from(scale.abs_diff(self.scale));
        let mantissa = match (scale.cmp(&self.scale), POWERS.get(shift)) {
            (Ordering::Equal, _) => return Ok(self),
            _ if self.mantissa == 0 => 0,
            (Ordering::Greater, _) => shifted(self.mantissa, shift)?,
            (Ordering::Less, Some(power)) => {
                let (quotient, rest) = (self.mantissa / power, (self.mantissa % power).abs());
                round(quotient, self.mantissa < 0, rest != 0, rest.cmp(&(power - rest)), rounding)?
            }
            (Ordering::Less, None) => round(0, self.mantissa < 0, true, Ordering::Less, rounding)?,
        };
        Self::checked(mantissa, scale)
    }

    /// The exact sum, at the larger scale.
    #[inline(always)]
    pub fn try_add(self, other: Self) -> Result<Self, Overflow> {
        let (a, b, scale) = if self.scale == other.scale {
            (self.mantissa, other.mantissa, self.scale)
        } else if self.scale < other.scale {
            self.aligned(other)
        } else {
            other.aligned(self)
        };
        // A sum that wraps round, or that has too many digits, is far larger than any usual one.
        let sum = a.wrapping_add(b);
        if is_small(a) && is_small(sum) {
            return Ok(Self::new(sum, scale));
        }
        std::hint::cold_path();
        Self::checked(a.checked_add(b).ok_or(Overflow)?, scale)
    }

    /// The exact difference, at the larger scale.
    #[inline(always)]
    pub fn try_sub(self, other: Self) -> Result<Self, Overflow> {
        self.try_add(Self::new(other.mantissa.checked_neg().ok_or(Overflow)?, other.scale))
    }

    /// Two mantissas that give the sum with `finer` at its scale, and that scale.
    #[inline(always)]
    fn aligned(self, finer: Self) -> (i128, i128, i8) {
        let shift = self.scale.abs_diff(finer.scale);
        match shifted(self.mantissa, shift.into()) {
            Ok(mantissa) => (mantissa, finer.mantissa, finer.scale),
            Err(_) => (wide_sum(self.mantissa, finer.mantissa, shift), 0, finer.scale),
        }
    }

    /// The exact product, at the sum of the scales.
    #[inline(always)]
    pub fn try_mul(self, other: Self) -> Result<Self, Overflow> {
        let scale = self.scale.checked_add(other.scale).ok_or(Overflow)?;
        Ok(Self::new(product(self.mantissa, other.mantissa)?, scale))
    }

    /// The quotient, rounded to `scale`. Division by zero is an overflow.
    pub fn try_div(self, other: Self, scale: i8, rounding: Rounding) -> Result<Self, Overflow> {
        let shift = i32::from(scale) + i32::from(other.scale) - i32::from(self.scale);
        let magnitude = |decimal: Self, shift: i32| {
            let power = i256::from_i128(10).checked_pow(shift.max(0).unsigned_abs());
            power.and_then(|power| i256::from_i128(decimal.mantissa).wrapping_abs().checked_mul(power)).ok_or(Overflow)
        };
        let (dividend, divisor) = (magnitude(self, shift)?, magnitude(other, -shift)?);
        let quotient = dividend.checked_div(divisor).and_then(i256::to_i128).ok_or(Overflow)?;
        let rest = dividend.wrapping_rem(divisor);
        let negative = (self.mantissa < 0) != (other.mantissa < 0);
        let half = rest.cmp(&divisor.wrapping_sub(rest));
        let quotient = if negative { -quotient } else { quotient };
        Self::checked(round(quotient, negative, rest != i256::ZERO, half, rounding)?, scale)
    }

    /// The absolute value.
    pub fn try_abs(self) -> Result<Self, Overflow> {
        Self::checked(self.mantissa.checked_abs().ok_or(Overflow)?, self.scale)
    }

    /// The nearest double.
    #[inline]
    pub fn to_f64(self) -> f64 {
        // Both operands are exact here, so the one rounding is the right one.
        if self.mantissa.unsigned_abs() < 1 << 53 && (0..=22).contains(&self.scale) {
            return self.mantissa as i64 as f64 / POWERS[self.scale as usize] as f64;
        }
        format!("{}e{}", self.mantissa(), -i32::from(self.scale)).parse().expect("digits and an exponent are a float")
    }

    #[inline]
    fn checked(mantissa: i128, scale: i8) -> Result<Self, Overflow> {
        if has_digits(mantissa, 38) { Ok(Self { mantissa, scale }) } else { Err(Overflow) }
    }

    /// The largest of a type.
    pub(crate) fn largest(ty: DecimalType) -> Self {
        Self::new(POWERS[usize::from(ty.precision())] - 1, ty.scale())
    }

    /// Whether it is of the type that has this [`largest`](Self::largest), just as it is.
    #[inline(always)]
    pub(crate) fn is_within(self, largest: Self) -> bool {
        self.scale == largest.scale
            && self.mantissa.wrapping_add(largest.mantissa) as u128 <= (largest.mantissa as u128) << 1
    }

    /// The same number at the type's scale, if no digit is lost and it is within the precision.
    #[inline]
    pub(crate) fn held_by(self, ty: DecimalType) -> Option<Self> {
        let scaled = self.rescale(ty.scale(), Rounding::Down).ok()?;
        let fits = has_digits(scaled.mantissa, ty.precision());
        (fits && (ty.scale() >= self.scale || scaled == self)).then_some(scaled)
    }

    pub(crate) fn narrowest_type(self) -> Option<DecimalType> {
        let digits = self.mantissa.unsigned_abs().checked_ilog10().map_or(1, |log| log + 1);
        DecimalType::new((digits as u8).max(self.scale.max(0) as u8), self.scale)
    }

    /// Without trailing zeros.
    pub(crate) fn reduced(self) -> (i128, i32) {
        let (mut mantissa, mut scale) = (self.mantissa, i32::from(self.scale));
        while mantissa != 0 && mantissa % 10 == 0 {
            (mantissa, scale) = (mantissa / 10, scale - 1);
        }
        (mantissa, if mantissa == 0 { 0 } else { scale })
    }
}

/// Whether it lies within 2⁹⁴ of zero, which its high word alone shows.
#[inline(always)]
fn is_small(mantissa: i128) -> bool {
    ((mantissa >> 64) as u64).wrapping_add(1 << 30) < 1 << 31
}

/// Whether it has at most that many.
#[inline(always)]
fn has_digits(mantissa: i128, digits: u8) -> bool {
    let largest = POWERS[usize::from(digits)] - 1;
    mantissa.wrapping_add(largest) as u128 <= 2 * largest as u128
}

/// A product of at most 38 digits. That of two longs always is, and takes one instruction.
#[inline(always)]
fn product(a: i128, b: i128) -> Result<i128, Overflow> {
    if let (Ok(a), Ok(b)) = (i64::try_from(a), i64::try_from(b)) {
        return Ok(i128::from(a) * i128::from(b));
    }
    std::hint::cold_path();
    a.checked_mul(b).filter(|product| has_digits(*product, 38)).ok_or(Overflow)
}

/// For a `coarse` that has too many digits once it is shifted, though the sum may not. If that has too, it is `i128::MAX`.
///
/// It takes and gives plain numbers, so that its callers' usual path stays in registers.
#[cold]
#[inline(never)]
fn wide_sum(coarse: i128, fine: i128, shift: u8) -> i128 {
    let coarse = i256::from(10).checked_pow(shift.into()).and_then(|power| power.checked_mul(i256::from_i128(coarse)));
    coarse.and_then(|coarse| coarse.checked_add(i256::from_i128(fine))?.to_i128()).unwrap_or(i128::MAX)
}

/// With that many more zeros.
#[inline(always)]
fn shifted(mantissa: i128, places: usize) -> Result<i128, Overflow> {
    match POWERS.get(places) {
        Some(power) => product(mantissa, *power),
        None if mantissa == 0 => Ok(0),
        None => Err(Overflow),
    }
}

/// Adjusts a quotient that was cut towards zero. `half` compares what was cut with one half.
#[inline]
fn round(quotient: i128, negative: bool, inexact: bool, half: Ordering, rounding: Rounding) -> Result<i128, Overflow> {
    let away = inexact
        && match rounding {
            Rounding::HalfUp => half.is_ge(),
            Rounding::HalfDown => half.is_gt(),
            Rounding::HalfEven => half.is_gt() || (half.is_eq() && quotient % 2 != 0),
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Floor => negative,
            Rounding::Ceiling => !negative,
        };
    quotient.checked_add(i128::from(away) * if negative { -1 } else { 1 }).ok_or(Overflow)
}

impl From<i64> for Decimal {
    #[inline]
    fn from(whole: i64) -> Self {
        Self::new(whole.into(), 0)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.scale < other.scale {
            return other.cmp(self).reverse();
        }
        let power = POWERS.get(usize::from(self.scale.abs_diff(other.scale)));
        match power.and_then(|power| other.mantissa.checked_mul(*power)) {
            Some(scaled) => self.mantissa().cmp(&scaled),
            None if other.mantissa == 0 => self.mantissa().cmp(&0),
            None => 0.cmp(&other.mantissa()),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.reduced().hash(state);
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = usize::from(self.scale.unsigned_abs());
        let mut digits = self.mantissa.unsigned_abs().to_string();
        if self.scale > 0 {
            digits = format!("{digits:0>width$}", width = places + 1);
            digits.insert(digits.len() - places, '.');
        } else if self.mantissa != 0 {
            digits.push_str(&"0".repeat(places));
        }
        f.pad_integral(self.mantissa >= 0, "", &digits)
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Decimal {
    type Err = Error;

    /// Reads `-12.50` or `1.5e3`, keeping every digit.
    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
            let mantissa = format!("{whole}{fraction}").parse().ok().filter(|_| !fraction.starts_with(['+', '-']))?;
            let scale = i64::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
            let decimal = Self::checked(mantissa, scale.try_into().ok()?).ok()?;
            decimal.rescale(decimal.scale.max(0), Rounding::Down).ok()
        };
        parse().ok_or_else(|| {
            Error::bad_row(format!("{} is not a decimal of up to 38 digits", super::abridged(&text.into())))
        })
    }
}

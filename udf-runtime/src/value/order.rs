//! Equality, order and hashing by logical value.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{Decimal, Value};
use crate::types::Kind;

impl Value<'_> {
    /// A number as a decimal. A float goes through its shortest printed form.
    pub(crate) fn as_decimal(&self) -> Option<Decimal> {
        match *self {
            Value::BigDecimal(decimal) => Some(decimal),
            Value::Float(x) => format!("{x:e}").parse().ok(),
            Value::Double(x) => format!("{x:e}").parse().ok(),
            _ => self.as_integer().map(|n| Decimal::new(n, 0)),
        }
    }

    /// Numbers of every type are one class.
    fn class(&self) -> u8 {
        let kind = self.kind();
        (if kind.is_number() { Kind::Long } else { kind }) as u8
    }

    /// A number that never falls as values rise, so that a sort compares whole values only where two of these tie.
    pub(crate) fn sort_prefix(&self) -> u64 {
        let of_double = |x: f64| {
            let bits = if x.is_nan() { f64::NAN } else { x + 0.0 }.to_bits();
            if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
        };
        let of_bytes = |bytes: &[u8]| u64::from_be_bytes(std::array::from_fn(|at| *bytes.get(at).unwrap_or(&0)));
        let within_class = match self {
            Value::CharArray(text) => of_bytes(text.as_bytes()),
            Value::ByteArray(bytes) => of_bytes(bytes),
            Value::Date(date) => of_double(super::Date::from(*date).0.into()),
            Value::DateTime(at) => {
                of_double(at.ticks(at.unit()).unwrap_or_default() as f64 / at.unit().per_second() as f64)
            }
            // A decimal's nearest double may be off in its last place.
            Value::BigDecimal(_) => 0,
            other => other.as_f64().map_or(0, of_double),
        };
        u64::from(self.class()) << 56 | within_class >> 8
    }

    /// The exact number that a number counts as. A float is first a double, so that the order is transitive.
    fn exact(&self) -> Option<Decimal> {
        match (self.kind().is_float(), self.as_f64()) {
            (true, Some(x)) if x.fract() == 0.0 && x.abs() < 9e15 => Some(Decimal::from(x as i64)),
            (true, Some(x)) => Value::Double(x).as_decimal(),
            _ => self.as_decimal(),
        }
    }

    fn cmp_numbers(&self, other: &Self) -> Ordering {
        let exactly = || Some(self.exact()?.cmp(&other.exact()?));
        let floats = (self.kind().is_float(), other.kind().is_float());
        if floats == (false, false) {
            return exactly().unwrap_or(Ordering::Equal);
        }
        let (a, b) = (self.as_f64().unwrap_or(f64::NAN), other.as_f64().unwrap_or(f64::NAN));
        let nearly = a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()));
        // A float that no decimal holds is past every decimal that rounds to it.
        let beyond = || if a < 0.0 { floats.1.cmp(&floats.0) } else { floats.0.cmp(&floats.1) };
        nearly.then_with(|| if floats == (true, true) { Ordering::Equal } else { exactly().unwrap_or_else(beyond) })
    }
}

fn sorted<T: Ord>(entries: &[T]) -> Vec<&T> {
    let mut entries: Vec<&T> = entries.iter().collect();
    entries.sort();
    entries
}

impl Ord for Value<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Value::Long(a), Value::Long(b)) => a.cmp(b),
            (Value::Boolean(a), Value::Boolean(b)) => a.cmp(b),
            (Value::CharArray(a), Value::CharArray(b)) => a.cmp(b),
            (Value::ByteArray(a), Value::ByteArray(b)) => a.cmp(b),
            (Value::Date(a), Value::Date(b)) => a.cmp(b),
            (Value::Time(a), Value::Time(b)) => a.cmp(b),
            (Value::DateTime(a), Value::DateTime(b)) => a.cmp(b),
            (Value::Duration(a), Value::Duration(b)) => a.cmp(b),
            (Value::Interval(a), Value::Interval(b)) => a.cmp(b),
            (Value::Tuple(a), Value::Tuple(b)) | (Value::Bag(a), Value::Bag(b)) => a.cmp(b),
            (Value::Map(a), Value::Map(b)) => sorted(a).cmp(&sorted(b)),
            _ if self.kind().is_number() && other.kind().is_number() => self.cmp_numbers(other),
            _ => self.class().cmp(&other.class()),
        }
    }
}

impl PartialOrd for Value<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.class().hash(state);
        match self {
            Value::Null => {}
            Value::Boolean(value) => value.hash(state),
            Value::CharArray(value) => value.hash(state),
            Value::ByteArray(value) => value.hash(state),
            Value::Date(value) => value.hash(state),
            Value::Time(value) => value.hash(state),
            Value::DateTime(value) => value.hash(state),
            Value::Duration(value) => value.hash(state),
            Value::Interval(value) => value.hash(state),
            Value::Tuple(values) | Value::Bag(values) => values.hash(state),
            Value::Map(entries) => sorted(entries).hash(state),
            number => {
                // Small numbers hash as doubles; large ones by their digits, which a double would blur.
                let near = number.as_f64().unwrap_or(f64::NAN);
                match (near.abs() >= 9e15).then(|| number.exact()).flatten() {
                    Some(exact) => exact.hash(state),
                    None if near.is_nan() => {}
                    None => (near + 0.0).to_bits().hash(state),
                }
            }
        }
    }
}

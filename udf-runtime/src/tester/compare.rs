//! When two results count as the same.

use std::mem::discriminant;

use crate::value::Value;

/// How far apart two results may be.
#[derive(Clone, Copy)]
pub(super) struct Closeness {
    /// The author's own, for numbers of every type.
    pub(super) tolerance: Option<f64>,
    /// Whether the arithmetic may have been done in another order.
    pub(super) is_reassociated: bool,
    pub(super) ignores_bag_order: bool,
}

impl Closeness {
    pub(super) fn holds(self, a: &Value<'_>, b: &Value<'_>) -> bool {
        let all = |a: Vec<&Value<'_>>, b: Vec<&Value<'_>>| {
            a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| self.holds(a, b))
        };
        match (a, b) {
            (Value::Bag(a), Value::Bag(b)) if self.ignores_bag_order => all(canonical(a), canonical(b)),
            (Value::Bag(a), Value::Bag(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
                all(a.iter().collect(), b.iter().collect())
            }
            (Value::Map(a), Value::Map(b)) => {
                let (a, b) = (sorted(a), sorted(b));
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && self.holds(&a.1, &b.1))
            }
            (Value::Double(a), Value::Double(b)) => self.is_near(*a, *b, (1e-12, 1e-6)),
            (Value::Float(a), Value::Float(b)) => self.is_near((*a).into(), (*b).into(), (1e-6, 1e-3)),
            _ => match (self.tolerance, a.as_f64(), b.as_f64()) {
                (Some(_), Some(a), Some(b)) => self.is_near(a, b, (0.0, 0.0)),
                _ => is_identical(a, b),
            },
        }
    }

    fn is_near(self, a: f64, b: f64, (rounding, reassociation): (f64, f64)) -> bool {
        if !a.is_finite() || !b.is_finite() {
            // Which of infinity and NaN comes out depends on the order of operations.
            return if self.is_reassociated {
                a.is_finite() == b.is_finite()
            } else {
                a == b || (a.is_nan() && b.is_nan())
            };
        }
        // Cancellation leaves a small error around zero, which no fraction of the result covers.
        let (fraction, floor) = if self.is_reassociated { (reassociation, reassociation) } else { (rounding, 0.0) };
        (a - b).abs() <= (fraction.max(self.tolerance.unwrap_or(0.0)) * a.abs().max(b.abs())).max(floor)
    }
}

fn sorted<T: Ord>(items: &[T]) -> Vec<&T> {
    let mut items: Vec<&T> = items.iter().collect();
    items.sort();
    items
}

/// In an order that does not depend on the order of any bag inside.
fn canonical<'a, 'v>(elements: &'a [Value<'v>]) -> Vec<&'a Value<'v>> {
    fn key<'v>(value: &Value<'v>) -> Value<'v> {
        match value {
            Value::Bag(elements) => Value::Bag(canonical(elements).into_iter().map(key).collect()),
            Value::Tuple(fields) => Value::Tuple(fields.iter().map(key).collect()),
            Value::Map(entries) => Value::Map(entries.iter().map(|(name, value)| (name.clone(), key(value))).collect()),
            scalar => scalar.clone(),
        }
    }
    let mut elements: Vec<_> = elements.iter().collect();
    elements.sort_by_cached_key(|element| key(element));
    elements
}

/// Stricter than `==`: a function or a host could tell `1` from `1.0`, `0.0` from `-0.0`, and one zone from another.
pub(super) fn is_identical(a: &Value<'_>, b: &Value<'_>) -> bool {
    match (a, b) {
        (Value::Bag(a), Value::Bag(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_identical(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && is_identical(&a.1, &b.1))
        }
        (Value::Double(a), Value::Double(b)) => a.to_bits() == b.to_bits(),
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::BigDecimal(a), Value::BigDecimal(b)) => (a.mantissa(), a.scale()) == (b.mantissa(), b.scale()),
        // Arrow has one type for these two.
        (Value::BigDecimal(decimal), Value::BigInteger(_)) | (Value::BigInteger(_), Value::BigDecimal(decimal)) => {
            decimal.scale() == 0 && a == b
        }
        (Value::DateTime(a), Value::DateTime(b)) => a == b && a.local() == b.local(),
        _ => discriminant(a) == discriminant(b) && a == b,
    }
}

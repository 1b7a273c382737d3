//! How well one call fits one signature.

use std::cmp::Reverse;

use udf_schema::{DecimalType, Signature, TimeUnit, Type};

use super::Argument;
use crate::types::{Kind, has_crossed, paired, same};
use crate::value::Value;

/// The casts that an overload allows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Casts {
    All,
    Lossless,
    None,
}

/// How one argument meets its parameter.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fit {
    pub(super) is_parsed: bool,
    pub(super) is_any: bool,
    pub(super) cost: usize,
    pub(super) open: usize,
    pub(super) is_second_chance: bool,
}

/// The least wins, compared field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub(super) parsed: usize,
    pub(super) any: usize,
    pub(super) widening: usize,
    pub(super) open: usize,
    pub(super) is_variadic: bool,
    pub(super) fixed: Reverse<usize>,
    /// So that `bigdecimal(10,2)` beats `bigdecimal` for an argument of just that type.
    pub(super) spelled_out: Reverse<usize>,
}

pub(super) fn rank(signature: &Signature, arguments: &[Argument], casts: Casts, second_chance: bool) -> Option<Rank> {
    if !signature.takes(arguments.len()) {
        return None;
    }
    let (fixed, is_variadic) = (Reverse(signature.fixed().len()), signature.rest().is_some());
    let mut rank = Rank { parsed: 0, any: 0, widening: 0, open: 0, is_variadic, fixed, spelled_out: Reverse(0) };
    let mut widened = 0;
    for (position, given) in arguments.iter().enumerate() {
        let parameter = signature.parameter(position)?;
        let fit = argument(given, parameter, casts, second_chance)?;
        rank.parsed += usize::from(fit.is_parsed);
        rank.any += usize::from(fit.is_any);
        rank.widening += fit.cost;
        rank.open += fit.open;
        rank.spelled_out.0 += usize::from(
            is_spelled_out(parameter) && seen_by(parameter, given.ty()).as_ref().unwrap_or(given.ty()) == parameter,
        );
        widened += usize::from(fit.cost > 0);
    }
    rank.widening *= widened;
    Some(rank)
}

fn is_spelled_out(ty: &Type) -> bool {
    matches!(
        ty,
        Type::Interval
            | Type::BigDecimal(Some(_))
            | Type::Time(Some(_))
            | Type::DateTime(Some(_))
            | Type::Duration(Some(_))
    )
}

/// What an argument counts as for a parameter of another type: what it is in an engine that lacks its own.
pub(super) fn seen_by(parameter: &Type, given: &Type) -> Option<Type> {
    match given {
        _ if given == parameter => None,
        Type::Interval => Some(Type::Duration(Some(TimeUnit::Microsecond))),
        Type::Uuid => Some(Type::CharArray),
        Type::KeyedMap(key, value) if **key == Type::Uuid && !matches!(parameter, Type::KeyedMap(..)) => {
            Some(Type::Map(Some(value.clone())))
        }
        _ => None,
    }
}

pub(super) fn argument(given: &Argument, parameter: &Type, casts: Casts, second_chance: bool) -> Option<Fit> {
    match (given.ty(), parameter) {
        (_, Type::Any) => Some(Fit { is_any: true, ..Fit::default() }),
        (from, to) if has_crossed(from, to) => None,
        (Type::ByteArray, to) if !matches!(to, Type::ByteArray | Type::Null) => {
            (casts == Casts::All).then_some(Fit { is_parsed: true, ..Fit::default() })
        }
        (from, to) => widening(from, to, casts).or_else(|| held(given.value().filter(|_| second_chance)?, to, casts)),
    }
}

/// A constant's second chance. It costs more than any widening, and least for the types that most keep its nature.
fn held(value: &Value<'_>, parameter: &Type, casts: Casts) -> Option<Fit> {
    use Kind::*;
    const WHOLE: &[Kind] =
        &[Long, Int, SmallInt, TinyInt, ULong, UInt, USmallInt, UTinyInt, BigInteger, BigDecimal, Double, Float];
    const FRACTION: &[Kind] =
        &[BigDecimal, Double, Float, Long, Int, SmallInt, TinyInt, ULong, UInt, USmallInt, UTinyInt, BigInteger];
    const BEYOND_WIDENING: usize = 16;
    let order = match value.kind() {
        _ if casts == Casts::None || (casts == Casts::Lossless && may_be_rounded(value)) => return None,
        kind if kind.integer_range().is_some() => WHOLE,
        kind if kind.is_number() => FRACTION,
        CharArray => &[Date, DateTime, Time, Duration],
        Tuple | Bag | Map => &[Tuple, Bag, Map],
        _ => return None,
    };
    let place = order.iter().position(|kind| *kind == Kind::of(parameter))?;
    value.borrowed().cast(parameter).ok()?;
    Some(Fit { cost: BEYOND_WIDENING + place, is_second_chance: true, ..Fit::default() })
}

/// A host that reads a long literal as a double has already changed its last digits.
fn may_be_rounded(value: &Value<'_>) -> bool {
    let digits = |x: &f64| format!("{x:e}").chars().take_while(|c| *c != 'e').filter(char::is_ascii_digit).count();
    matches!(value, Value::Double(x) if digits(x) > f64::DIGITS as usize)
}

fn widening(from: &Type, to: &Type, casts: Casts) -> Option<Fit> {
    let (open, dearer) = (Fit { open: 1, ..Fit::default() }, |fit: Fit| Fit { cost: fit.cost + 1, ..fit });
    match (from, to) {
        (Type::Null, _) => Some(Fit::default()),
        _ if same(from, to) => Some(Fit::default()),
        (_, Type::Any) => Some(open),
        (Type::Interval, _) => widening(&seen_by(to, from)?, to, casts),
        _ if let Some(seen) = seen_by(to, from) => widening(&seen, to, casts).map(dearer),
        (Type::Json | Type::Enum(_) | Type::Vector(..), _) => widening(&from.storage(), to, casts).map(dearer),
        // No cast could do this in an engine that lacks the type.
        (Type::CharArray, Type::Json | Type::Enum(_) | Type::Uuid | Type::Interval)
        | (Type::Duration(_), Type::Interval) => Some(dearer(Fit::default())),
        (Type::Bag(_), Type::Vector(number, _)) => match (from.element()?, &**number) {
            // Most engines make lists of doubles or decimals unless they are told otherwise.
            (Type::Double | Type::BigDecimal(_), Type::Float) => {
                (casts == Casts::All).then_some(Fit { cost: 8, ..Fit::default() })
            }
            (given, number) => widening(&given, number, casts).map(dearer),
        },
        (Type::KeyedMap(..), Type::KeyedMap(..)) => widening(&from.storage(), &to.storage(), casts),
        // An empty literal has neither keys nor values of any type.
        (Type::Map(Some(given)), Type::KeyedMap(..)) if **given == Type::Null => Some(dearer(Fit::default())),
        (Type::Map(Some(given)), Type::KeyedMap(..)) => {
            widening(&Type::KeyedMap(Box::new(Type::CharArray), given.clone()), to, casts).map(dearer)
        }
        (Type::Tuple(_), Type::Tuple(to)) if to.fields().is_empty() => Some(open),
        (Type::Tuple(from), Type::Tuple(to)) if from.fields().len() == to.fields().len() => {
            paired(to, from).into_iter().zip(to.fields()).try_fold(Fit::default(), |sum, ((_, from), to)| {
                let field = widening(&from.ty, &to.ty, casts)?;
                Some(Fit { cost: sum.cost + field.cost, open: sum.open + field.open, ..sum })
            })
        }
        (Type::Bag(_), Type::Bag(_)) | (Type::Map(_), Type::Map(_)) => match to.element() {
            Some(element) => widening(&from.element()?, &element, casts),
            None => Some(open),
        },
        (Type::BigDecimal(_), Type::BigDecimal(None))
        | (Type::Time(_), Type::Time(None))
        | (Type::DateTime(_), Type::DateTime(None))
        | (Type::Duration(_), Type::Duration(None)) => Some(Fit::default()),
        _ if casts == Casts::None || (casts == Casts::Lossless && is_lossy(Kind::of(from), Kind::of(to))) => None,
        _ => scalar_cost(from, to).map(|cost| Fit { cost, ..Fit::default() }),
    }
}

fn scalar_cost(from: &Type, to: &Type) -> Option<usize> {
    let step = || ladder(Kind::of(from)).iter().position(|kind| *kind == Kind::of(to)).map(|place| place + 1);
    match (from, to) {
        (_, Type::BigDecimal(Some(to))) => {
            let digits = as_decimal(from)?;
            let whole_digits = |decimal: DecimalType| i16::from(decimal.precision()) - i16::from(decimal.scale());
            (to.scale() >= digits.scale() && whole_digits(*to) >= whole_digits(digits)).then(|| step().unwrap_or(1))
        }
        (Type::Time(Some(from)), Type::Time(Some(to))) | (Type::Duration(Some(from)), Type::Duration(Some(to))) => {
            (from < to).then_some(1)
        }
        (Type::DateTime(Some(from)), Type::DateTime(Some(to))) => {
            (from.unit <= to.unit && from.zone.is_some() == to.zone.is_some()).then_some(1)
        }
        _ => step(),
    }
}

/// The decimal type that holds every value of an exact type.
pub(super) fn as_decimal(ty: &Type) -> Option<DecimalType> {
    match ty {
        Type::BigDecimal(decimal) => *decimal,
        _ => DecimalType::new(Kind::of(ty).integer_range()?.1.ilog10() as u8 + 1, 0),
    }
}

/// What each type widens to, cheapest first.
fn ladder(from: Kind) -> &'static [Kind] {
    use Kind::*;
    const SIGNED: &[Kind] = &[SmallInt, Int, Long, Double, Float, BigInteger, BigDecimal];
    const UNSIGNED: &[Kind] = &[SmallInt, USmallInt, Int, UInt, Long, ULong, Double, Float, BigInteger, BigDecimal];
    match from {
        TinyInt => SIGNED,
        SmallInt => &SIGNED[1..],
        Int => &SIGNED[2..],
        Long => &SIGNED[3..],
        UTinyInt => UNSIGNED,
        USmallInt => &UNSIGNED[2..],
        UInt => &UNSIGNED[4..],
        ULong => &[BigInteger, Double, Float, BigDecimal],
        Float | BigDecimal => &[Double],
        BigInteger => &[BigDecimal, Double],
        Date => &[DateTime],
        _ => &[],
    }
}

fn is_lossy(from: Kind, to: Kind) -> bool {
    let exact_bits = match to {
        Kind::Float => f32::MANTISSA_DIGITS,
        Kind::Double => f64::MANTISSA_DIGITS,
        _ => return false,
    };
    from.integer_range().map_or(from == Kind::BigDecimal, |(_, greatest)| greatest >> exact_bits > 0)
}

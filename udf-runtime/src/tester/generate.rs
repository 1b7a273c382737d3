//! Random types and values.

use std::collections::BTreeSet;

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use fastrand::Rng;
use udf_schema::{DateTimeType, DecimalType, Field, Schema, TimeUnit, Type};

use crate::types::Kind;
use crate::value::{Decimal, Interval, Timestamp, Value, Zone};

pub(super) fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub(super) fn one_in(rng: &mut Rng, odds: usize) -> bool {
    rng.usize(..odds) == 0
}

const UNITS: &[TimeUnit] = &[TimeUnit::Second, TimeUnit::Millisecond, TimeUnit::Microsecond, TimeUnit::Nanosecond];

/// The types that a function of untyped arguments most likely wants.
pub(super) const COMMON: &[Type] = &[Type::Long, Type::Double, Type::CharArray];

const SCALARS: &[Type] = &[
    Type::Boolean,
    Type::TinyInt,
    Type::SmallInt,
    Type::Int,
    Type::Long,
    Type::UTinyInt,
    Type::USmallInt,
    Type::UInt,
    Type::ULong,
    Type::Float,
    Type::Double,
    Type::BigInteger,
    Type::BigDecimal(None),
    Type::CharArray,
    Type::ByteArray,
    Type::Date,
    Type::Time(None),
    Type::DateTime(None),
    Type::Duration(None),
];

/// A type that the parameter takes as it is, with every open part chosen.
pub(super) fn instance(rng: &mut Rng, parameter: &Type) -> Type {
    let fields = |rng: &mut Rng, schema: &Schema| -> Schema {
        if schema.fields().is_empty() {
            return ["a", "B", "c"][..rng.usize(1..=3)].iter().map(|name| Field::named(*name, any(rng))).collect();
        }
        schema.fields().iter().map(|field| Field { name: field.name.clone(), ty: instance(rng, &field.ty) }).collect()
    };
    match parameter {
        Type::Any => any(rng),
        Type::BigDecimal(None) => {
            let (precision, scale) = pick(rng, &[(9, 2), (5, 0), (18, 4), (4, 4), (38, 10), (12, 3), (6, -2)]);
            Type::BigDecimal(DecimalType::new(precision, scale))
        }
        Type::Time(None) => Type::Time(Some(pick(rng, UNITS))),
        Type::Duration(None) => Type::Duration(Some(pick(rng, UNITS))),
        Type::DateTime(None) => {
            let zone = pick(rng, &[None, None, Some("UTC"), Some("Europe/Berlin"), Some("+05:30")]);
            Type::DateTime(Some(DateTimeType { unit: pick(rng, UNITS), zone: zone.map(Into::into) }))
        }
        Type::Tuple(schema) => Type::Tuple(fields(rng, schema)),
        Type::Bag(schema) if schema.fields().is_empty() => Type::bag_of(any(rng)),
        Type::Bag(_) => Type::bag_of(instance(rng, &parameter.element().unwrap_or(Type::Any))),
        Type::Map(_) => Type::map_of(instance(rng, &parameter.element().unwrap_or(Type::Any))),
        other => other.with_inside(|inner| instance(rng, inner)),
    }
}

fn any(rng: &mut Rng) -> Type {
    let open = match rng.usize(..20) {
        0 => Type::Tuple(Schema::default()),
        1 | 2 => Type::Bag(Schema::default()),
        3 => Type::Map(None),
        4..10 => pick(rng, COMMON),
        _ => pick(rng, SCALARS),
    };
    instance(rng, &open)
}

/// The type with some of its scalars swapped for ones that may widen to them.
pub(super) fn narrowed(rng: &mut Rng, ty: &Type) -> Type {
    match (ty, ty.element()) {
        _ if one_in(rng, 16) => Type::Null,
        (Type::Tuple(schema), _) => Type::Tuple(
            schema.fields().iter().map(|field| Field { ty: narrowed(rng, &field.ty), ..field.clone() }).collect(),
        ),
        (Type::Bag(_), Some(element)) => Type::bag_of(narrowed(rng, &element)),
        _ if ty.is_refined() => ty.clone(),
        (_, Some(element)) => Type::map_of(narrowed(rng, &element)),
        (Type::DateTime(_), _) if rng.bool() => Type::Date,
        _ if is_number(ty) && one_in(rng, 8) => Type::ByteArray,
        _ if is_number(ty) => {
            let position = SCALARS.iter().position(|scalar| scalar == ty).filter(|_| *ty != Type::Double);
            let narrower = pick(rng, &SCALARS[1..=position.unwrap_or(12)]);
            instance(rng, &narrower)
        }
        _ => ty.clone(),
    }
}

fn is_number(ty: &Type) -> bool {
    Kind::of(ty).is_number()
}

fn digits(count: u8) -> (i128, i128) {
    let greatest = 10_i128.pow(count.into()) - 1;
    (-greatest, greatest)
}

/// How far from zero values may lie.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Reach {
    /// So few that rows often repeat.
    Small,
    Medium,
    /// The edges of each type.
    Extreme,
}

/// Among them are lengths 0, 12 and 13, on either side of what a view holds inline, and characters of several bytes.
const TEXTS: &[&str] = &[
    "",
    "a",
    "b",
    "A",
    "0",
    "42",
    "-7",
    "1.5",
    " ",
    "a b",
    " a,b  c ",
    "twelve bytes",
    "thirteen byte",
    "é",
    "straße İ 日本語 🐧",
    "it's \"quoted\"\n\\",
    "2025-03-30",
    "ann@example.org",
    "https://example.org/a?b=1",
    r#"{"a":1,"b":[2,"c"]}"#,
];

const DOCUMENTS: &[&str] = &["null", "true", "1", "-2.5", r#""é""#, "[]", "[1, 2]", "{}", r#"{"a":1,"b":[2,"c"]}"#];

/// Midnight UTC before the clocks of Europe went forward, in seconds.
const CLOCK_CHANGE: i64 = 1_743_292_800;

/// Makes values of any complete type.
pub(super) struct Generator<'a> {
    pub(super) rng: &'a mut Rng,
    pub(super) reach: Reach,
    /// Makes finite floats whose sums are exact, so that an aggregate is not blamed for the order of its roundings.
    pub(super) has_exact_sums: bool,
}

impl<'a> Generator<'a> {
    pub(super) fn small(rng: &'a mut Rng) -> Self {
        Self { rng, reach: Reach::Small, has_exact_sums: true }
    }

    /// A value that is null only if its type is.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn value(&mut self, ty: &Type) -> Value<'static> {
        let element = ty.element().unwrap_or(Type::Null);
        match ty {
            Type::Boolean => self.rng.bool().into(),
            Type::Float => (self.float(f32::MAX.into(), f32::MIN_POSITIVE.into(), 2) as f32).into(),
            Type::Double => self.float(f64::MAX, f64::MIN_POSITIVE, 20).into(),
            Type::BigDecimal(Some(decimal)) => {
                let unit = 10_i128.pow(self.rng.u32(..=decimal.scale().clamp(0, 20) as u32));
                Decimal::new(self.whole(digits(decimal.precision()), unit), decimal.scale()).into()
            }
            Type::CharArray => self.text().into(),
            Type::ByteArray if one_in(self.rng, 4) => (0..4).map(|_| self.rng.u8(..)).collect::<Vec<_>>().into(),
            Type::ByteArray => self.text().into_bytes().into(),
            Type::Date => {
                let days = self.near(CLOCK_CHANGE / 86_400, (-719_162, 2_932_896), 1);
                NaiveDate::from_epoch_days(days as i32).into()
            }
            Type::Time(Some(unit)) => {
                let ticks = self.ticks(0, (0, 86_399), *unit);
                (NaiveTime::MIN + span(ticks, *unit)).into()
            }
            Type::Duration(Some(unit)) => span(self.ticks(0, (-9_000_000_000, 9_000_000_000), *unit), *unit).into(),
            Type::DateTime(Some(DateTimeType { unit, zone })) => {
                let ticks = self.ticks(CLOCK_CHANGE, (-9_000_000_000, 9_000_000_000), *unit);
                Timestamp::in_zone(ticks, *unit, Zone::of_column(zone.as_deref()).ok().flatten()).into()
            }
            Type::Tuple(schema) => Value::Tuple(schema.fields().iter().map(|field| self.inner(&field.ty)).collect()),
            Type::Bag(_) => Value::Bag((0..self.rng.usize(..5)).map(|_| self.inner(&element)).collect()),
            Type::Map(_) => {
                let mut keys = ["a", "b", "", "A", "a key of some length", "é"];
                self.rng.shuffle(&mut keys);
                Value::Map(
                    keys[..self.rng.usize(..4)].iter().map(|key| ((*key).into(), self.inner(&element))).collect(),
                )
            }
            Type::KeyedMap(key, value) => {
                let keys: BTreeSet<_> = (0..self.rng.usize(..4)).map(|_| self.value(key)).collect();
                Value::Bag(keys.into_iter().map(|key| Value::Tuple(vec![key, self.inner(value)])).collect())
            }
            Type::Vector(number, length) => {
                // Most functions of two vectors want equal lengths.
                let usual = if one_in(self.rng, 8) { self.rng.usize(..20) } else { 3 };
                Value::Bag((0..length.unwrap_or(usual)).map(|_| self.value(number)).collect())
            }
            Type::Interval => {
                let [months, days] = [(); 2].map(|()| self.whole((i32::MIN.into(), i32::MAX.into()), 1) as i32);
                let nanoseconds = self.ticks(0, (-9_000_000_000, 9_000_000_000), TimeUnit::Microsecond) * 1000;
                Interval { months, days, nanoseconds }.into()
            }
            Type::Uuid => {
                let number = if self.reach == Reach::Small { self.rng.u128(..4) } else { self.rng.u128(..) };
                number.to_be_bytes().to_vec().into()
            }
            Type::Json => pick(self.rng, DOCUMENTS).into(),
            Type::Enum(labels) => pick(self.rng, labels).into(),
            Type::TinyInt
            | Type::SmallInt
            | Type::Int
            | Type::Long
            | Type::UTinyInt
            | Type::USmallInt
            | Type::UInt
            | Type::ULong
            | Type::BigInteger => {
                Kind::of(ty).integer_range().and_then(|range| Value::from(self.whole(range, 1)).cast(ty).ok()).into()
            }
            Type::Null
            | Type::Any
            | Type::BigDecimal(None)
            | Type::Time(None)
            | Type::Duration(None)
            | Type::DateTime(None)
            | _ => Value::Null,
        }
    }

    fn inner(&mut self, ty: &Type) -> Value<'static> {
        if self.reach > Reach::Small && one_in(self.rng, 8) { Value::Null } else { self.value(ty) }
    }

    fn whole(&mut self, (least, greatest): (i128, i128), unit: i128) -> i128 {
        let whole = match self.reach {
            Reach::Extreme if self.rng.bool() => pick(self.rng, &[least, least, greatest, greatest, greatest - 1, -1]),
            Reach::Extreme if self.rng.bool() => self.rng.i128(least..=greatest) >> self.rng.u32(..40),
            Reach::Medium => self.rng.i128(-300..=1000) * unit,
            _ => self.rng.i128(-2..=8) * unit,
        };
        whole.clamp(least, greatest)
    }

    fn near(&mut self, centre: i64, (least, greatest): (i64, i64), step: i64) -> i64 {
        centre + self.whole(((least - centre).into(), (greatest - centre).into()), step.into()) as i64
    }

    fn ticks(&mut self, centre: i64, seconds: (i64, i64), unit: TimeUnit) -> i64 {
        let fraction = if self.reach == Reach::Small { 0 } else { self.rng.i64(..).rem_euclid(unit.per_second()) };
        self.near(centre, seconds, 1200) * unit.per_second() + fraction
    }

    fn float(&mut self, greatest: f64, tiniest: f64, fraction_bits: u32) -> f64 {
        let odd = [f64::INFINITY, f64::NEG_INFINITY, -0.0, greatest, -greatest, tiniest, 2_f64.powi(63)];
        match self.reach {
            Reach::Extreme if one_in(self.rng, 8) => f64::NAN,
            // Infinities are rare here, since one hides what the other rows did to a sum or a maximum.
            Reach::Extreme if self.has_exact_sums && one_in(self.rng, 12) => pick(self.rng, &odd[..2]),
            Reach::Extreme if !self.has_exact_sums && one_in(self.rng, 3) => pick(self.rng, &odd),
            Reach::Small => f64::from(self.rng.i32(-4..=12)) / 2.0,
            _ if self.has_exact_sums => {
                f64::from(self.rng.i32(-100 << fraction_bits..=100 << fraction_bits)) / f64::from(1 << fraction_bits)
            }
            _ => (self.rng.f64() - 0.3) * 10_f64.powi(self.rng.i32(-1..=3)),
        }
    }

    fn text(&mut self) -> String {
        let (texts, parts) = match self.reach {
            Reach::Small if self.rng.bool() => (&TEXTS[..8], 1),
            Reach::Extreme if one_in(self.rng, 4) => return format!("a\0{}", pick(self.rng, TEXTS).repeat(20)),
            Reach::Extreme if one_in(self.rng, 3) => {
                (&["é", "ß", "İ", "日本", "🐧", "e\u{301}"][..], self.rng.usize(1..=3))
            }
            Reach::Medium | Reach::Extreme => (TEXTS, self.rng.usize(1..=2)),
            Reach::Small => (TEXTS, 1),
        };
        (0..parts).map(|_| pick(self.rng, texts)).collect()
    }
}

fn span(ticks: i64, unit: TimeUnit) -> TimeDelta {
    TimeDelta::nanoseconds(ticks * (1_000_000_000 / unit.per_second()))
}

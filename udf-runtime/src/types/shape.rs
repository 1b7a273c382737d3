//! What a Rust type means, in a form that constant evaluation can read.

use udf_schema::{Field, Schema, Type};

/// A type without its parameters or its inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "hidden, and named as in `Type`")]
pub enum Kind {
    Null,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    Long,
    UTinyInt,
    USmallInt,
    UInt,
    ULong,
    Float,
    Double,
    BigInteger,
    BigDecimal,
    CharArray,
    ByteArray,
    Date,
    Time,
    DateTime,
    Duration,
    Tuple,
    Bag,
    Map,
    Any,
}

impl Kind {
    pub(crate) fn of(ty: &Type) -> Kind {
        match ty {
            Type::Null => Kind::Null,
            Type::Boolean => Kind::Boolean,
            Type::TinyInt => Kind::TinyInt,
            Type::SmallInt => Kind::SmallInt,
            Type::Int => Kind::Int,
            Type::Long => Kind::Long,
            Type::UTinyInt => Kind::UTinyInt,
            Type::USmallInt => Kind::USmallInt,
            Type::UInt => Kind::UInt,
            Type::ULong => Kind::ULong,
            Type::Float => Kind::Float,
            Type::Double => Kind::Double,
            Type::BigInteger => Kind::BigInteger,
            Type::BigDecimal(_) => Kind::BigDecimal,
            Type::CharArray => Kind::CharArray,
            Type::ByteArray => Kind::ByteArray,
            Type::Date => Kind::Date,
            Type::Time(_) => Kind::Time,
            Type::DateTime(_) => Kind::DateTime,
            Type::Duration(_) => Kind::Duration,
            Type::Tuple(_) => Kind::Tuple,
            Type::Bag(_) => Kind::Bag,
            Type::Map(_) => Kind::Map,
            _ => Kind::Any,
        }
    }

    /// How the open type of this kind is written.
    pub(crate) const fn text(self) -> &'static str {
        [
            "null",
            "boolean",
            "tinyint",
            "smallint",
            "int",
            "long",
            "utinyint",
            "usmallint",
            "uint",
            "ulong",
            "float",
            "double",
            "biginteger",
            "bigdecimal",
            "chararray",
            "bytearray",
            "date",
            "time",
            "datetime",
            "duration",
            "()",
            "{}",
            "[]",
            "any",
        ][self as usize]
    }

    pub(crate) fn open_type(self) -> Type {
        self.text().parse().expect("a kind's text is a type")
    }

    /// The least and greatest values of an integer kind.
    pub(crate) const fn integer_range(self) -> Option<(i128, i128)> {
        Some(match self {
            Kind::TinyInt => (i8::MIN as i128, i8::MAX as i128),
            Kind::SmallInt => (i16::MIN as i128, i16::MAX as i128),
            Kind::Int => (i32::MIN as i128, i32::MAX as i128),
            Kind::Long => (i64::MIN as i128, i64::MAX as i128),
            Kind::UTinyInt => (0, u8::MAX as i128),
            Kind::USmallInt => (0, u16::MAX as i128),
            Kind::UInt => (0, u32::MAX as i128),
            Kind::ULong => (0, u64::MAX as i128),
            Kind::BigInteger => (1 - 10i128.pow(38), 10i128.pow(38) - 1),
            _ => return None,
        })
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Kind::Float | Kind::Double)
    }

    pub(crate) const fn is_number(self) -> bool {
        self.integer_range().is_some() || self.is_float() || matches!(self, Kind::BigDecimal)
    }

    pub(crate) const fn is_temporal(self) -> bool {
        matches!(self, Kind::Date | Kind::Time | Kind::DateTime | Kind::Duration)
    }
}

/// The meaning of a Rust type.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A scalar, `any` or an open container.
    Plain(Kind),
    /// A datetime with no zone.
    WallClock,
    /// A datetime in UTC.
    Utc,
    /// `Option<T>`
    Nullable(&'static Shape),
    /// The names, which may be none, and the fields.
    Tuple(&'static [&'static str], Shapes),
    /// A bag of these elements.
    Bag(&'static Shape),
    /// A map to these values.
    Map(&'static Shape),
    /// The variadic tail.
    Rest(&'static Shape),
    /// `&Contract` in a constructor, which takes no argument.
    Contract,
}

impl Shape {
    pub(crate) const ANY: Shape = Shape::Plain(Kind::Any);

    /// Without its `Option`s.
    pub(crate) const fn bare(&self) -> &Shape {
        match self {
            Shape::Nullable(inner) => inner.bare(),
            other => other,
        }
    }

    pub(crate) const fn kind(&self) -> Kind {
        match self {
            Shape::Plain(kind) => *kind,
            Shape::WallClock | Shape::Utc => Kind::DateTime,
            Shape::Nullable(inner) | Shape::Rest(inner) => inner.kind(),
            Shape::Tuple(..) => Kind::Tuple,
            Shape::Bag(_) => Kind::Bag,
            Shape::Map(_) => Kind::Map,
            Shape::Contract => Kind::Null,
        }
    }

    /// Whether a null argument reaches the function's body.
    pub(crate) const fn takes_null(&self) -> bool {
        match self {
            Shape::Rest(inner) => inner.takes_null(),
            other => matches!(other, Shape::Nullable(_)),
        }
    }

    /// Whether the Rust type can hold a null that lies inside a container.
    pub(crate) const fn holds_null(&self) -> bool {
        matches!(self, Shape::Nullable(_) | Shape::Plain(Kind::Any))
    }

    /// Whether a null inside a value can make the whole value count as null.
    pub(crate) fn is_strict_inside(&self) -> bool {
        match self {
            Shape::Tuple(_, fields) => fields.iter().any(|field| !field.holds_null()),
            Shape::Bag(inner) | Shape::Map(inner) => !inner.holds_null(),
            Shape::Rest(inner) => inner.is_strict_inside(),
            _ => false,
        }
    }

    /// As a bag's element: a one-field tuple stands for its field. See [`Type::element`].
    pub(crate) const fn as_element(&self) -> &Shape {
        match self.bare() {
            Shape::Tuple(_, Shapes(Some((only, Shapes(None))))) if !matches!(only.kind(), Kind::Tuple) => only,
            _ => self,
        }
    }

    /// The type that a signature shows.
    pub(crate) fn to_type(self) -> Type {
        match self {
            Shape::Nullable(inner) | Shape::Rest(inner) => inner.to_type(),
            Shape::Tuple(names, fields) => {
                let field = |(position, shape): (usize, &Shape)| Field {
                    name: names.get(position).map(|name| (*name).to_owned()),
                    ty: shape.to_type(),
                };
                Type::Tuple(fields.iter().enumerate().map(field).collect::<Schema>())
            }
            Shape::Bag(inner) if inner.kind() != Kind::Any => Type::bag_of(inner.to_type()),
            Shape::Map(inner) if inner.kind() != Kind::Any => Type::map_of(inner.to_type()),
            other => other.kind().open_type(),
        }
    }

    /// Whether every value of `other` is one of `self`: they are equal but where `self` is open.
    pub(crate) const fn admits(&self, other: &Shape) -> bool {
        match (self.bare(), other.bare()) {
            (Shape::Rest(ours), Shape::Rest(theirs)) => ours.admits(theirs),
            (Shape::Rest(_), _) | (_, Shape::Rest(_)) => false,
            (Shape::Plain(Kind::Any), _) => true,
            (Shape::Tuple(_, ours), Shape::Tuple(_, theirs)) => ours.admits(*theirs),
            (Shape::Tuple(..), _) => false,
            (Shape::Bag(ours), Shape::Bag(theirs)) => ours.as_element().admits(theirs.as_element()),
            (Shape::Map(ours), Shape::Map(theirs)) => ours.admits(theirs),
            (ours, theirs) => ours.kind() as u8 == theirs.kind() as u8,
        }
    }

    /// Whether any part of it takes its type from the call.
    pub(crate) const fn has_any(&self) -> bool {
        match self {
            Shape::Nullable(inner) | Shape::Bag(inner) | Shape::Map(inner) | Shape::Rest(inner) => inner.has_any(),
            Shape::Tuple(_, Shapes(Some((first, later)))) => first.has_any() || Shape::Tuple(&[], **later).has_any(),
            other => matches!(other, Shape::Plain(Kind::Any | Kind::Tuple)),
        }
    }

    /// Whether the outermost `Rest` is somewhere inside another type.
    pub(crate) const fn hides_rest(&self) -> bool {
        match self {
            Shape::Nullable(inner) | Shape::Bag(inner) | Shape::Map(inner) | Shape::Rest(inner) => {
                matches!(inner, Shape::Rest(_)) || inner.hides_rest()
            }
            Shape::Tuple(_, fields) => {
                let mut fields = *fields;
                while let Some((field, later)) = fields.0 {
                    if matches!(field, Shape::Rest(_)) || field.hides_rest() {
                        return true;
                    }
                    fields = *later;
                }
                false
            }
            _ => false,
        }
    }
}

/// A linked list, since a generic constant cannot build an array of computed length.
#[derive(Clone, Copy, Debug)]
pub struct Shapes(pub Option<(&'static Shape, &'static Shapes)>);

impl Shapes {
    /// The empty list.
    pub const NONE: Shapes = Shapes(None);

    pub(crate) fn iter(self) -> impl Iterator<Item = &'static Shape> {
        std::iter::successors(self.0, |(_, later)| later.0).map(|(shape, _)| shape)
    }

    const fn admits(mut self, mut other: Shapes) -> bool {
        loop {
            match (self.0, other.0) {
                (None, None) => return true,
                (Some((ours, our_later)), Some((theirs, their_later))) if ours.admits(theirs) => {
                    (self, other) = (*our_later, *their_later);
                }
                _ => return false,
            }
        }
    }

    /// The shape at `position`, not counting `&Contract`.
    pub(crate) const fn slot(mut self, mut position: usize) -> Option<&'static Shape> {
        while let Some((shape, later)) = self.0 {
            if !matches!(shape, Shape::Contract) {
                if position == 0 {
                    return Some(shape);
                }
                position -= 1;
            }
            self = *later;
        }
        None
    }

    /// How many arguments these take.
    pub(crate) const fn slots(self) -> usize {
        let mut count = 0;
        while self.slot(count).is_some() {
            count += 1;
        }
        count
    }
}

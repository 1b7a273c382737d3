//! What a Rust type means, in a form that constant evaluation can read.

use udf_schema::{Field, Kind, Schema, Type};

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
    /// Values of this shape, which stand for a type that says more.
    Refined(&'static Shape, Refinement),
    /// The variadic tail.
    Rest(&'static Shape),
    /// `&Contract` in a constructor, which takes no argument.
    Contract,
}

/// What a type says beyond its [storage](Type::storage).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "hidden, and named as in `Type`")]
pub enum Refinement {
    Json,
    Uuid,
    Enum(&'static [&'static str]),
    Vector(Option<usize>),
    KeyedMap,
}

impl Refinement {
    pub(super) fn of(self, storage: &Type) -> Type {
        let part = |position: usize| Box::new(storage.inside()[position].clone());
        match self {
            Refinement::Json => Type::Json,
            Refinement::Uuid => Type::Uuid,
            Refinement::Enum(labels) => Type::Enum(labels.iter().map(|label| (*label).to_owned()).collect()),
            Refinement::Vector(length) => Type::Vector(part(0), length),
            Refinement::KeyedMap => Type::KeyedMap(part(0), part(1)),
        }
    }

    /// Whether a Rust type with the first can be declared as a type with the second.
    const fn admits(ours: Option<Self>, theirs: Option<Self>) -> bool {
        use Refinement::*;
        match (ours, theirs) {
            (Some(Vector(Some(ours))), Some(Vector(Some(theirs)))) => ours == theirs,
            (Some(Vector(_)), Some(Vector(None))) | (Some(Enum(_)), Some(Enum(_))) => true,
            (Some(Json), Some(Json)) | (Some(Uuid), Some(Uuid)) | (Some(KeyedMap), Some(KeyedMap)) => true,
            // Bytes would not be read as a UUID's text.
            (ours, theirs) => theirs.is_none() && !matches!(ours, Some(Uuid)),
        }
    }
}

impl Shape {
    pub(crate) const ANY: Shape = Shape::Plain(Kind::Any);

    /// Without its `Option`s and its refinement.
    pub(crate) const fn bare(&self) -> &Shape {
        match self {
            Shape::Nullable(inner) | Shape::Refined(inner, _) => inner.bare(),
            other => other,
        }
    }

    pub(crate) const fn refinement(&self) -> Option<Refinement> {
        match self {
            Shape::Nullable(inner) => inner.refinement(),
            Shape::Refined(_, refinement) => Some(*refinement),
            _ => None,
        }
    }

    /// Whether any part of it is a slice of numbers.
    pub(crate) const fn has_slice(&self) -> bool {
        match self {
            Shape::Refined(_, Refinement::Vector(None)) => true,
            Shape::Nullable(inner)
            | Shape::Bag(inner)
            | Shape::Map(inner)
            | Shape::Rest(inner)
            | Shape::Refined(inner, _) => inner.has_slice(),
            Shape::Tuple(_, fields) => fields.has_slice(),
            _ => false,
        }
    }

    pub(crate) const fn kind(&self) -> Kind {
        match self {
            Shape::Plain(kind) => *kind,
            Shape::WallClock | Shape::Utc => Kind::DateTime,
            Shape::Nullable(inner) | Shape::Rest(inner) | Shape::Refined(inner, _) => inner.kind(),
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
            Shape::Rest(inner) | Shape::Refined(inner, _) => inner.is_strict_inside(),
            _ => false,
        }
    }

    /// Whether it is a container, or a tail of them.
    pub(crate) const fn has_inside(&self) -> bool {
        matches!(self.kind(), Kind::Tuple | Kind::Bag | Kind::Map)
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
            Shape::Refined(storage, refinement) => refinement.of(&storage.to_type()),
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
            _ if !Refinement::admits(self.refinement(), other.refinement()) => false,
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
            Shape::Nullable(inner)
            | Shape::Bag(inner)
            | Shape::Map(inner)
            | Shape::Rest(inner)
            | Shape::Refined(inner, _) => inner.has_any(),
            Shape::Tuple(_, Shapes(Some((first, later)))) => first.has_any() || Shape::Tuple(&[], **later).has_any(),
            other => matches!(other, Shape::Plain(Kind::Any | Kind::Tuple)),
        }
    }

    /// Whether the outermost `Rest` is somewhere inside another type.
    pub(crate) const fn hides_rest(&self) -> bool {
        match self {
            Shape::Nullable(inner)
            | Shape::Bag(inner)
            | Shape::Map(inner)
            | Shape::Rest(inner)
            | Shape::Refined(inner, _) => matches!(inner, Shape::Rest(_)) || inner.hides_rest(),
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

    /// The shape of each argument in turn. A variadic tail repeats without end, and `&Contract` takes none.
    pub(crate) fn of_arguments(self) -> impl Iterator<Item = &'static Shape> {
        let rest = self.iter().last().filter(|shape| matches!(shape, Shape::Rest(_)));
        self.iter().filter(|shape| !matches!(shape, Shape::Contract)).chain(rest.into_iter().cycle())
    }

    pub(crate) const fn has_inside(self) -> bool {
        matches!(self.0, Some((first, later)) if first.has_inside() || later.has_inside())
    }

    pub(crate) const fn has_slice(self) -> bool {
        matches!(self.0, Some((first, later)) if first.has_slice() || later.has_slice())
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

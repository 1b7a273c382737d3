//! What the catalogue says of a type, looked up once for each call in a query.

use udf_runtime::{DecimalType, Error, Field, MAX_DEPTH, Type};

use crate::builtin::Builtin;
use crate::protocol::{Datum, Oid};
use crate::server::{self, Split};

const UNKNOWN: Oid = 705;
const CHAR: Oid = 1042;
const VARCHAR: Oid = 1043;
const RECORD: Oid = 2249;

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Builtin(Builtin),
    /// A `numeric` with a precision that a decimal of ours has.
    Decimal(DecimalType),
    /// `char(n)`, whose spaces at the end mean nothing.
    Padded,
    /// A literal that was given no type.
    Literal,
    /// An enum, an address or another kind of string, which goes by its text.
    Printed(Oid),
    Array(Oid, Box<Shape>),
    Row(Row),
    /// A `record`, whose fields only a value tells, as the latest had them.
    Record(Option<Row>),
    Domain(Oid, Box<Shape>),
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(super) identity: (Oid, i32),
    pub(super) types: Vec<Oid>,
    pub(super) fields: Vec<(Option<String>, Shape)>,
}

impl Shape {
    pub(crate) fn of(ty: Oid, modifier: i32) -> Result<Self, Error> {
        Self::at_depth(ty, modifier, 0)
    }

    fn at_depth(ty: Oid, modifier: i32, depth: usize) -> Result<Self, Error> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        match Builtin::all().find(|builtin| builtin.oid() == ty) {
            Some(Builtin::Numeric) if let Some(decimal) = decimal(modifier) => return Ok(Self::Decimal(decimal)),
            Some(builtin) => return Ok(Self::Builtin(builtin)),
            None => {}
        }
        let (base, name) = server::describe(ty, modifier)?;
        Ok(match (ty, base.category) {
            _ if base.ty != ty => Self::Domain(ty, Self::at_depth(base.ty, base.modifier, depth)?.into()),
            (UNKNOWN, _) => Self::Literal,
            (CHAR, _) => Self::Padded,
            (VARCHAR, _) => Self::Builtin(Builtin::Text),
            (RECORD, _) if modifier < 0 => Self::Record(None),
            (RECORD, _) | (_, b'C') => Self::Row(Row::of((ty, modifier), depth)?),
            _ if base.element != 0 => {
                Self::Array(base.element, Self::at_depth(base.element, modifier, depth + 1)?.into())
            }
            (_, b'E' | b'I' | b'S') => Self::Printed(ty),
            _ => return Err(Error::planning(format!("no function takes the type {name}; cast it, as to text"))),
        })
    }

    /// What its values are to a function. A record that has only been null is null.
    pub(crate) fn ty(&self, zone: &str) -> Type {
        match self {
            Self::Builtin(builtin) => builtin.ty(zone),
            Self::Decimal(decimal) => Type::BigDecimal(Some(*decimal)),
            Self::Padded | Self::Literal | Self::Printed(_) => Type::CharArray,
            Self::Array(_, element) => Type::bag_of(element.ty(zone)),
            Self::Row(row) | Self::Record(Some(row)) => Type::Tuple(
                row.fields.iter().map(|(name, shape)| Field { name: name.clone(), ty: shape.ty(zone) }).collect(),
            ),
            Self::Record(None) => Type::Null,
            Self::Domain(_, base) => base.ty(zone),
        }
    }

    /// The scalar type, past any domain.
    pub(crate) fn builtin(&self) -> Option<Builtin> {
        match self {
            Self::Builtin(builtin) => Some(*builtin),
            Self::Decimal(_) => Some(Builtin::Numeric),
            Self::Domain(_, base) => base.builtin(),
            _ => None,
        }
    }

    fn has(&self, is_wanted: fn(&Self) -> bool) -> bool {
        is_wanted(self)
            || match self {
                Self::Array(_, inner) | Self::Domain(_, inner) => inner.has(is_wanted),
                Self::Row(row) | Self::Record(Some(row)) => row.fields.iter().any(|(_, shape)| shape.has(is_wanted)),
                _ => false,
            }
    }

    pub(crate) fn has_record(&self) -> bool {
        self.has(|shape| matches!(shape, Self::Record(_)))
    }

    pub(crate) fn has_zone(&self) -> bool {
        self.has(|shape| matches!(shape, Self::Builtin(Builtin::Timestamptz)))
    }

    /// Takes the fields of its records from a value, and says whether they have changed.
    ///
    /// # Safety
    /// The value is of this type.
    pub(crate) unsafe fn learn(&mut self, value: Datum, depth: usize) -> Result<bool, Error> {
        let mut has_changed = false;
        // SAFETY: each part is of the type that its array or row has there.
        unsafe {
            match self {
                Self::Array(_, element) if element.has_record() => {
                    for part in Split::array(value)?.parts().filter(|part| !part.is_null) {
                        has_changed |= element.learn(part.value, depth + 1)?;
                    }
                }
                Self::Record(known) => {
                    let split = Split::row(value)?;
                    let row = match known.take().filter(|row| row.identity == split.identity()) {
                        Some(row) => known.insert(row),
                        None => {
                            has_changed = true;
                            known.insert(Row::of(split.identity(), depth)?)
                        }
                    };
                    for ((_, field), part) in row.fields.iter_mut().zip(split.parts()) {
                        has_changed |= !part.is_null && field.learn(part.value, depth + 1)?;
                    }
                }
                _ => {}
            }
        }
        Ok(has_changed)
    }

    /// Whether a result of this type can be written here. Text and `jsonb` spell whatever has no type of its own.
    pub(crate) fn holds(&self, ty: &Type) -> bool {
        match (self, ty) {
            (_, Type::Null) | (Self::Builtin(Builtin::Text | Builtin::Jsonb), _) => true,
            (Self::Builtin(Builtin::Json), _) => *ty == Type::Json,
            // Where nothing is lost, as for a small parameter that was given an `integer`.
            (Self::Builtin(wide @ (Builtin::Integer | Builtin::BigInt | Builtin::Numeric)), _) => {
                Builtin::holding(ty).is_some_and(|narrow| (Builtin::SmallInt..=*wide).contains(&narrow))
            }
            (Self::Builtin(builtin), _) => Builtin::holding(ty) == Some(*builtin),
            (Self::Decimal(_), _) => Self::Builtin(Builtin::Numeric).holds(ty),
            (Self::Padded | Self::Printed(_), Type::CharArray | Type::Enum(_)) => true,
            (Self::Array(_, element), Type::Bag(_) | Type::Vector(..)) => {
                ty.element().is_some_and(|ty| element.holds(&ty))
            }
            (Self::Row(row), Type::Tuple(schema)) => {
                row.fields.len() == schema.fields().len()
                    && row.fields.iter().zip(schema.fields()).all(|((_, shape), field)| shape.holds(&field.ty))
            }
            (Self::Domain(_, base), _) => base.holds(ty),
            _ => false,
        }
    }
}

impl Row {
    fn of(identity: (Oid, i32), depth: usize) -> Result<Self, Error> {
        let fields = server::fields(identity.0, identity.1)?;
        // Those are the names that `ROW(..)` makes up.
        let is_unnamed = identity.0 == RECORD && fields.iter().zip(1..).all(|(field, n)| field.0 == format!("f{n}"));
        let field = |(name, ty, modifier): (String, Oid, i32)| {
            Ok(((!is_unnamed).then_some(name), Shape::at_depth(ty, modifier, depth + 1)?))
        };
        let types = fields.iter().map(|field| field.1).collect();
        Ok(Self { identity, types, fields: fields.into_iter().map(field).collect::<Result<_, Error>>()? })
    }
}

fn too_deep() -> Error {
    Error::planning(format!("its type nests more than {MAX_DEPTH} deep"))
}

fn decimal(modifier: i32) -> Option<DecimalType> {
    let packed = u32::try_from(modifier.checked_sub(4)?).ok()?;
    // The scale has 11 bits and a sign.
    let scale = ((packed << 21) as i32) >> 21;
    DecimalType::new((packed >> 16).try_into().ok()?, scale.try_into().ok()?)
}

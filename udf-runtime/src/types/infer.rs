//! Completes the type of a result or a state from the call's arguments.

use udf_schema::{DateTimeType, DecimalType, Field, TimeUnit, Type};

use super::{Kind, Refinement, Shape, Shapes, has_crossed};
use crate::error::Error;

/// The scale of a decimal that nothing else gives one to.
const DEFAULT_SCALE: i8 = 18;

/// `ty` with a default for each open part; what is unknown is `null`.
pub(crate) fn closed(ty: &Type) -> Type {
    Sources::default().close(ty)
}

/// What the arguments of a call can lend to an open type.
#[derive(Default)]
pub(crate) struct Sources {
    any: Option<Type>,
    tuple: Option<Type>,
    /// Two open arguments that have one name for fields in different places.
    crossed: Option<(Type, Type)>,
    scale: Option<i8>,
    datetime: Option<DateTimeType>,
    finest: Option<TimeUnit>,
}

impl Sources {
    pub(crate) fn new(parameters: Shapes, arguments: &[Type]) -> Self {
        let mut sources = Self::default();
        for (shape, ty) in parameters.of_arguments().zip(arguments) {
            sources.gather(shape, ty);
        }
        sources
    }

    fn gather(&mut self, shape: &Shape, ty: &Type) {
        match (shape.bare(), ty) {
            (_, Type::Null) => {}
            (Shape::Rest(inner), _) => self.gather(inner, ty),
            (Shape::Plain(kind @ (Kind::Any | Kind::Tuple)), _) => {
                let first = if *kind == Kind::Any { &mut self.any } else { &mut self.tuple };
                let first = first.get_or_insert_with(|| ty.clone());
                if has_crossed(ty, first) {
                    self.crossed = Some((first.clone(), ty.clone()));
                }
            }
            (Shape::Tuple(_, shapes), Type::Tuple(schema)) => {
                shapes.iter().zip(schema.fields()).for_each(|(shape, field)| self.gather(shape, &field.ty));
            }
            (Shape::Bag(inner), _) => ty.element().iter().for_each(|ty| self.gather(inner.as_element(), ty)),
            (Shape::Map(inner), _) => ty.element().iter().for_each(|ty| self.gather(inner, ty)),
            (_, Type::BigDecimal(Some(decimal))) => self.scale = self.scale.max(Some(decimal.scale())),
            (_, Type::DateTime(Some(at))) => {
                self.finest = self.finest.max(Some(at.unit));
                self.datetime.get_or_insert_with(|| at.clone());
            }
            (_, Type::Duration(unit)) => self.finest = self.finest.max(*unit),
            _ => {}
        }
    }

    /// Refuses a result that takes its type from one open argument, where another's values would land under wrong names.
    pub(crate) fn check_names(&self, result: &Shape) -> Result<(), Error> {
        match &self.crossed {
            Some((first, other)) if result.has_any() => Err(Error::planning(format!(
                "its result has the type {first}, where a field of {other} would get another's name; \
                 give both the same fields"
            ))),
            _ => Ok(()),
        }
    }

    fn unit(&self) -> TimeUnit {
        self.finest.map_or(TimeUnit::Microsecond, |unit| unit.max(TimeUnit::Microsecond))
    }

    fn close(&self, ty: &Type) -> Type {
        let any = || self.any.clone().unwrap_or(Type::Null);
        match ty {
            Type::Any => any(),
            Type::BigDecimal(None) => Type::BigDecimal(DecimalType::new(38, self.scale.unwrap_or(DEFAULT_SCALE))),
            Type::Time(None) => Type::Time(Some(TimeUnit::Nanosecond)),
            Type::Duration(None) => Type::Duration(Some(self.unit())),
            Type::DateTime(None) => {
                let zone = self.datetime.as_ref().and_then(|at| at.zone.clone());
                Type::DateTime(Some(DateTimeType { unit: self.unit(), zone }))
            }
            Type::Tuple(schema) if schema.fields().is_empty() => self.tuple.clone().unwrap_or_else(|| ty.clone()),
            Type::Bag(schema) if schema.fields().is_empty() => Type::bag_of(any()),
            Type::Map(None) => Type::map_of(any()),
            other => other.with_inside(|inner| self.close(inner)),
        }
    }

    /// The full type of a Rust value of `shape`, keeping what `declared` says.
    ///
    /// `None` when they disagree, or when the value is `Any` and nothing says what it will be.
    pub(crate) fn complete(&self, shape: &Shape, declared: Option<&Type>) -> Option<Type> {
        let declared = declared.filter(|ty| **ty != Type::Any);
        let kind = shape.kind();
        let is_whole_decimal = kind == Kind::BigDecimal && declared == Some(&Type::BigInteger);
        if declared.is_some_and(|ty| kind != Kind::Any && Kind::of(ty) != kind && !is_whole_decimal) {
            return None;
        }
        match (declared, shape.refinement()) {
            (None, Some(refinement)) => return Some(refinement.of(&self.complete(shape.bare(), None)?)),
            (Some(map @ Type::KeyedMap(..)), _) if kind != Kind::Any => {
                return Some(Refinement::KeyedMap.of(&self.complete(shape.bare(), Some(&map.storage()))?));
            }
            (Some(vector @ Type::Vector(..)), _) => {
                return self.complete(shape, Some(&vector.storage())).and(Some(vector.clone()));
            }
            _ => {}
        }
        let zoned =
            |zone: Option<&str>| Type::DateTime(Some(DateTimeType { unit: self.unit(), zone: zone.map(Into::into) }));
        Some(match (shape.bare(), declared) {
            (Shape::Tuple(names, shapes), _) => {
                let declared = match declared {
                    Some(Type::Tuple(schema)) => schema.fields(),
                    _ => &[],
                };
                if !declared.is_empty() && declared.len() != shapes.slots() {
                    return None;
                }
                let field = |(position, shape): (usize, &Shape)| {
                    let given = declared.get(position);
                    let own_name = || names.get(position).map(|name| (*name).to_owned());
                    let name = given.and_then(|field| field.name.clone()).or_else(own_name);
                    Some(Field { name, ty: self.complete(shape, given.map(|field| &field.ty))? })
                };
                Type::Tuple(shapes.iter().enumerate().map(field).collect::<Option<_>>()?)
            }
            (Shape::Bag(inner), Some(Type::Bag(schema))) if !schema.fields().is_empty() => match schema.fields() {
                [only] if inner.kind() != Kind::Tuple => {
                    Type::Bag(Field { name: only.name.clone(), ty: self.complete(inner, Some(&only.ty))? }.into())
                }
                _ => Type::bag_of(self.complete(inner, Some(&Type::Tuple(schema.clone())))?),
            },
            (Shape::Bag(inner), _) => Type::bag_of(self.complete(inner, None)?),
            (Shape::Map(inner), _) => Type::map_of(self.complete(inner, declared.and_then(Type::element).as_ref())?),
            (Shape::WallClock, None | Some(Type::DateTime(None))) => zoned(None),
            (Shape::Utc, None | Some(Type::DateTime(None))) => zoned(Some("UTC")),
            (_, Some(ty)) => self.close(ty),
            (_, None) => self.close(&kind.open_type()),
        })
    }
}

/// Whether nothing is left open in an output, where a tuple of no fields is complete.
pub(crate) fn is_complete(ty: &Type) -> bool {
    closed(ty) == *ty && !is_unknown(ty)
}

/// Whether there is an open part that has no sensible default.
pub(crate) fn is_unknown(ty: &Type) -> bool {
    match ty {
        Type::Any => true,
        Type::Bag(_) | Type::Map(_) if ty.element().is_none() => true,
        _ => ty.inside().into_iter().any(is_unknown),
    }
}

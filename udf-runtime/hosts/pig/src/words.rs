//! The text that the two halves exchange: words with a space between them. `Shape.java` has the grammar of types.

use std::collections::HashSet;
use std::str::{FromStr, Split};

use udf_runtime::{Field, Result, Schema, Type};

use crate::types::{self, SCALARS};

/// Stands for a name or a zone that is absent.
const NONE: &str = "-";

pub(crate) struct Words<'a>(Split<'a, char>);

impl<'a> Words<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self(text.split(' '))
    }

    pub(crate) fn word(&mut self) -> Result<&'a str> {
        Ok(self.0.next().ok_or("the request is cut short")?)
    }

    fn number<T: FromStr>(&mut self) -> Result<T> {
        Ok(self.word()?.parse().map_err(|_| "the request lacks a number")?)
    }

    /// A count, and then that many of something.
    pub(crate) fn list<T>(&mut self, one: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number::<usize>()?).map(|_| one(self)).collect()
    }

    /// Any text, in hexadecimal.
    pub(crate) fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8(hex::decode(self.word()?)?)?)
    }

    pub(crate) fn field(&mut self) -> Result<Field> {
        let name = Some(self.text()?).filter(|name| !name.is_empty());
        Ok(Field { name, ty: self.ty()? })
    }

    fn ty(&mut self) -> Result<Type> {
        Ok(match self.word()? {
            "NULL" => Type::Null,
            "bigdecimal" => types::decimal(self.number()?).ok_or("a decimal has more than 38 places")?,
            "datetime" => types::datetime(Some(self.word()?.into())),
            "tuple" => Type::Tuple(self.list(Self::field)?.into_iter().collect()),
            "bag" => Type::Bag(self.list(Self::field)?.into_iter().collect()),
            "map" => Type::map_of(self.list(Self::field)?.pop().ok_or("a map lacks its values")?.ty),
            word => SCALARS.into_iter().find(|ty| types::name(ty) == word).ok_or("the request has an unknown type")?,
        })
    }
}

/// A field whose type is one of Pig's.
pub(crate) fn field(name: Option<&str>, ty: &Type) -> String {
    let details = match ty {
        Type::BigDecimal(decimal) => format!(" {}", decimal.map_or(0, |decimal| decimal.scale())),
        Type::DateTime(at) => format!(" {}", at.as_ref().and_then(|at| at.zone.as_deref()).unwrap_or(NONE)),
        Type::Tuple(schema) | Type::Bag(schema) => fields(schema),
        Type::Map(_) => format!(" 1 {}", field(None, &ty.element().unwrap_or(Type::Null))),
        _ => String::new(),
    };
    format!("{} {}{details}", hex::encode(name.unwrap_or_default()), types::name(ty))
}

/// Pig refuses a schema that has a name twice.
fn fields(schema: &Schema) -> String {
    let mut seen = HashSet::new();
    let each = schema.fields().iter().map(|it| field(it.name.as_deref().filter(|name| seen.insert(*name)), &it.ty));
    each.fold(format!(" {}", schema.fields().len()), |all, one| all + " " + &one)
}

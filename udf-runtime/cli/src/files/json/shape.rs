//! The one type that holds all the JSON values seen at a place, found without keeping any of them.

use std::collections::HashMap;
use std::fmt;

use datafusion::arrow::datatypes::{DataType, Field};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

const MAX_KEYS: usize = 10_000;

#[derive(Default)]
pub enum Shape {
    #[default]
    Null,
    Boolean,
    /// `is_wide` is whether a double would round one of them.
    Long {
        is_wide: bool,
    },
    BigInteger,
    Double,
    Text,
    /// Scalars of several kinds, which are read as text.
    Mixed,
    List(Box<Shape>),
    Object(Object),
}

#[derive(Default)]
pub struct Object {
    pub fields: Vec<(String, Shape)>,
    positions: HashMap<String, usize>,
}

impl Shape {
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Null => DataType::Null,
            Self::Boolean => DataType::Boolean,
            Self::Long { .. } => DataType::Int64,
            Self::BigInteger => DataType::Decimal128(38, 0),
            Self::Double => DataType::Float64,
            Self::Text | Self::Mixed => DataType::Utf8,
            Self::List(element) => DataType::new_list(element.data_type(), true),
            Self::Object(object) => DataType::Struct(
                object.fields.iter().map(|(name, shape)| Field::new(name, shape.data_type(), true)).collect(),
            ),
        }
    }

    pub fn is_mixed(&self) -> bool {
        match self {
            Self::List(element) => element.is_mixed(),
            Self::Object(object) => object.fields.iter().any(|(_, shape)| shape.is_mixed()),
            shape => matches!(shape, Self::Mixed),
        }
    }

    fn add_scalar<E: de::Error>(&mut self, other: Self) -> Result<(), E> {
        *self = match (&*self, other) {
            (Self::List(_) | Self::Object(_), _) => return Err(self.conflict("a single value")),
            (Self::Null, other) => other,
            (Self::Boolean, Self::Boolean) | (Self::Text, Self::Text) => return Ok(()),
            (Self::Long { is_wide: a }, Self::Long { is_wide: b }) => Self::Long { is_wide: *a || b },
            (Self::Long { .. } | Self::BigInteger, Self::Long { .. } | Self::BigInteger) => Self::BigInteger,
            (Self::Long { is_wide: false } | Self::Double, Self::Long { is_wide: false } | Self::Double) => {
                Self::Double
            }
            _ => Self::Mixed,
        };
        Ok(())
    }

    fn conflict<E: de::Error>(&self, found: &str) -> E {
        let earlier = match self {
            Self::List(_) => "an array",
            Self::Object(_) => "an object",
            _ => "a single value",
        };
        E::custom(format_args!("one key holds {earlier} earlier, but {found}"))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Shape {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Shape {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<(), E> {
        self.add_scalar(Shape::Boolean)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.add_scalar(Shape::Long { is_wide: value.unsigned_abs() > 1 << 53 })
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        match value.try_into() {
            Ok(value) => self.visit_i64(value),
            Err(_) => self.add_scalar(Shape::BigInteger),
        }
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<(), E> {
        self.add_scalar(Shape::Double)
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        self.add_scalar(Shape::Text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        if matches!(self, Shape::Null) {
            *self = Shape::List(Box::default());
        }
        let Shape::List(element) = self else { return Err(self.conflict("an array")) };
        while elements.next_element_seed(&mut **element)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        if matches!(self, Shape::Null) {
            *self = Shape::Object(Object::default());
        }
        let Shape::Object(object) = self else { return Err(self.conflict("an object")) };
        object.add(entries)
    }
}

impl Object {
    pub fn add<'de, A: MapAccess<'de>>(&mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some(position) = entries.next_key_seed(FieldPosition(self))? {
            entries.next_value_seed(&mut self.fields[position].1)?;
        }
        Ok(())
    }
}

/// Finds a key's place in an object, or makes one.
struct FieldPosition<'a>(&'a mut Object);

impl<'de> DeserializeSeed<'de> for FieldPosition<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for FieldPosition<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<usize, E> {
        let Object { fields, positions } = self.0;
        if let Some(position) = positions.get(key) {
            return Ok(*position);
        }
        if fields.len() == MAX_KEYS {
            return Err(E::custom(format_args!("an object has more than {MAX_KEYS} different keys")));
        }
        positions.insert(key.to_owned(), fields.len());
        fields.push((key.to_owned(), Shape::Null));
        Ok(fields.len() - 1)
    }
}

//! The canonical text of a type, which parses back.

use std::fmt::{self, Display, Formatter, Write};

use crate::lexer::first_word;
use crate::types::{BareWords, KEYWORDS, is_pig_scalar};
use crate::{DateTimeType, Field, Schema, Signature, Type};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_type(f, self, BareWords::AreTypes)
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_field(f, self, BareWords::AreNames)
    }
}

impl Display for Schema {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_fields(f, "", self, "", BareWords::AreNames)
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (position, ty) in self.fixed().iter().chain(self.rest()).enumerate() {
            write!(f, "{}{ty}", if position == 0 { "" } else { "," })?;
        }
        f.write_str(if self.rest().is_some() { "..." } else { "" })
    }
}

fn keyword(ty: &Type) -> Option<&'static str> {
    KEYWORDS.iter().find(|(_, known)| known == ty && !ty.is_container()).map(|(name, _)| *name)
}

fn write_type(f: &mut Formatter<'_>, ty: &Type, bare_words: BareWords) -> fmt::Result {
    match ty {
        Type::BigDecimal(Some(decimal)) => {
            write!(f, "bigdecimal({},{})", decimal.precision(), decimal.scale())
        }
        Type::Time(Some(unit)) => write!(f, "time({})", unit.symbol()),
        Type::Duration(Some(unit)) => write!(f, "duration({})", unit.symbol()),
        Type::DateTime(Some(DateTimeType { unit, zone })) => match zone {
            Some(zone) => write!(f, "datetime({},'{}')", unit.symbol(), zone.replace('\'', "''")),
            None => write!(f, "datetime({})", unit.symbol()),
        },
        Type::Tuple(schema) => write_fields(f, "(", schema, ")", bare_words),
        Type::Bag(schema) if schema.fields().is_empty() => f.write_str("{}"),
        Type::Bag(schema) => write_fields(f, "{(", schema, ")}", bare_words),
        Type::Map(value) => {
            f.write_char('[')?;
            if let Some(value) = value {
                write_type(f, value, bare_words)?;
            }
            f.write_char(']')
        }
        Type::KeyedMap(key, value) => {
            f.write_char('[')?;
            write_type(f, key, bare_words)?;
            f.write_char('#')?;
            write_type(f, value, bare_words)?;
            f.write_char(']')
        }
        Type::Vector(number, Some(length)) => write!(f, "{number}[{length}]"),
        Type::Vector(number, None) => write!(f, "{number}[]"),
        Type::Enum(labels) => {
            let quoted: Vec<_> = labels.iter().map(|label| format!("'{}'", label.replace('\'', "''"))).collect();
            write!(f, "enum({})", quoted.join(","))
        }
        _ => f.write_str(keyword(ty).ok_or(fmt::Error)?),
    }
}

fn write_fields(f: &mut Formatter<'_>, open: &str, schema: &Schema, close: &str, bare_words: BareWords) -> fmt::Result {
    f.write_str(open)?;
    for (position, field) in schema.fields().iter().enumerate() {
        if position > 0 {
            f.write_char(',')?;
        }
        write_field(f, field, bare_words)?;
    }
    f.write_str(close)
}

fn write_field(f: &mut Formatter<'_>, field: &Field, bare_words: BareWords) -> fmt::Result {
    let reads_as_name = || keyword(&field.ty).is_some_and(|word| !is_pig_scalar(word));
    match &field.name {
        Some(name) if !name.is_empty() && first_word(name) == name => {
            write!(f, "{name}:")?;
        }
        Some(name) => write!(f, "`{}`:", name.replace('`', "``"))?,
        None if bare_words == BareWords::AreNames && reads_as_name() => f.write_char(':')?,
        None => {}
    }
    write_type(f, &field.ty, bare_words)
}

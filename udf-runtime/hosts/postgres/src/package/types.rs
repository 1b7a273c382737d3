//! The types that results are declared with.

use sha2::{Digest, Sha256};
use udf_runtime::{Field, FunctionKind, Schema, Type};

use super::quote::{MOST_NAME_BYTES, column_names, identifier, literal};
use crate::builtin::Builtin;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum SqlType {
    Builtin(Builtin),
    Array(Box<SqlType>),
    Composite(Vec<(String, SqlType)>),
    Enum(Vec<String>),
    /// Whatever the call's polymorphic argument is, or holds.
    Element,
}

pub(super) const TEXT: SqlType = SqlType::Builtin(Builtin::Text);
const JSONB: SqlType = SqlType::Builtin(Builtin::Jsonb);

/// A scalar's or an aggregate's one result, or a table function's columns.
pub(super) type Columns = Vec<(String, SqlType)>;

/// `None` if the output leaves the choice open.
pub(super) fn columns(kind: FunctionKind, output: &Field, function: &str) -> Option<Columns> {
    match (kind, &output.ty) {
        (FunctionKind::Table, Type::Tuple(schema)) => fields(schema),
        (FunctionKind::Table, only) => {
            let name = column_names([output.name.as_deref().or(Some(function))].into_iter()).remove(0);
            Some(vec![(name, SqlType::of(only)?)])
        }
        (_, only) => Some(vec![(String::new(), SqlType::of(only)?)]),
    }
}

fn fields(schema: &Schema) -> Option<Columns> {
    let names = column_names(schema.fields().iter().map(|field| field.name.as_deref()));
    let fields = names.into_iter().zip(schema.fields()).map(|(name, field)| Some((name, SqlType::of(&field.ty)?)));
    fields.collect::<Option<Columns>>().filter(|fields| !fields.is_empty())
}

/// Eight hexadecimal digits, the same in every release.
pub(super) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..4])
}

impl SqlType {
    fn of(ty: &Type) -> Option<Self> {
        let is_label = |label: &String| (1..=MOST_NAME_BYTES).contains(&label.len()) && !label.contains('\0');
        Some(match ty {
            Type::Null => TEXT,
            Type::Enum(labels) if labels.iter().all(is_label) => Self::Enum(labels.clone()),
            Type::Map(_) | Type::KeyedMap(..) => JSONB,
            Type::Tuple(schema) => Self::Composite(fields(schema)?),
            Type::Bag(_) | Type::Vector(..) => match ty.element()? {
                // The rows of an array of two dimensions must all have one length.
                Type::Bag(_) | Type::Vector(..) | Type::Map(_) | Type::KeyedMap(..) => JSONB,
                element => Self::Array(Self::of(&element)?.into()),
            },
            scalar => Self::Builtin(Builtin::holding(scalar)?),
        })
    }

    /// A type that spells the values of either.
    pub(super) fn spelling(&self, other: &Self) -> Self {
        let is_container = |ty: &Self| matches!(ty, Self::Array(_) | Self::Composite(_)) || *ty == JSONB;
        match self == other {
            true => self.clone(),
            false if is_container(self) && is_container(other) => JSONB,
            false => TEXT,
        }
    }

    pub(super) fn is_polymorphic(&self) -> bool {
        *self == Self::Element || *self == Self::Array(Self::Element.into())
    }

    /// `schema` holds the types that we make.
    pub(super) fn name(&self, schema: &str) -> String {
        match self {
            Self::Builtin(builtin) => builtin.name().to_owned(),
            Self::Element => "anyelement".to_owned(),
            Self::Array(element) if **element == Self::Element => "anyarray".to_owned(),
            Self::Array(element) => format!("{}[]", element.name(schema)),
            Self::Composite(fields) => self.own_name(fields.iter().map(|field| &field.0), schema),
            Self::Enum(labels) => self.own_name(labels.iter(), schema),
        }
    }

    /// It comes from the contents, so an upgrade never changes a type that a table's column may have.
    fn own_name<'a>(&self, words: impl Iterator<Item = &'a String>, schema: &str) -> String {
        let words = words.map(|word| word.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), ""));
        let mut start = words.take(4).collect::<Vec<_>>().join("_");
        start.truncate(40);
        let hash = digest(&self.definition(schema).unwrap_or_default());
        format!("{}.{}", identifier(schema), identifier(&format!("{start}_{hash}")))
    }

    /// What follows its name in `CREATE TYPE`.
    pub(super) fn definition(&self, schema: &str) -> Option<String> {
        let field = |(name, ty): &(String, Self)| format!("{} {}", identifier(name), ty.name(schema));
        match self {
            Self::Composite(fields) => Some(format!("AS ({})", Vec::from_iter(fields.iter().map(field)).join(", "))),
            Self::Enum(labels) => {
                Some(format!("AS ENUM ({})", Vec::from_iter(labels.iter().map(|label| literal(label))).join(", ")))
            }
            _ => None,
        }
    }

    /// Adds the types to make for this one, each after those that it holds.
    pub(super) fn collect_own(&self, own: &mut Vec<Self>) {
        match self {
            Self::Array(element) => element.collect_own(own),
            Self::Composite(fields) => fields.iter().for_each(|(_, ty)| ty.collect_own(own)),
            _ => {}
        }
        if matches!(self, Self::Composite(_) | Self::Enum(_)) && !own.contains(self) {
            own.push(self.clone());
        }
    }
}

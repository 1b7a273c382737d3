//! The type that an argument has once it has been cast to its parameter.

use udf_schema::{Field, Schema, Type};

use super::Argument;
use super::fit::{as_decimal, seen_by};
use crate::types::{Kind, closed, paired};
use crate::value::Value;

/// Each parameter, with what it leaves open taken from its argument.
pub(super) fn concrete<'a>(arguments: impl Iterator<Item = (&'a Argument, &'a Type)>) -> Vec<Type> {
    let mut orders = FieldOrders::default();
    let ty = |(argument, parameter)| {
        orders.settled = orders.seen.len();
        completed(argument, parameter, &mut orders)
    };
    arguments.map(ty).collect()
}

/// The tuples that a call's open parameters have taken so far.
///
/// Values carry no names, and a function may compare two or return either. So a later tuple with the same names in
/// another order is put in the order of the first.
#[derive(Default)]
struct FieldOrders {
    seen: Vec<Schema>,
    /// How many are from earlier arguments.
    settled: usize,
}

impl FieldOrders {
    fn aligned(&mut self, ty: &Type) -> Type {
        match ty {
            Type::Tuple(schema) => Type::Tuple(self.fields(schema)),
            Type::Bag(schema) => Type::Bag(self.fields(schema)),
            _ if let Some(seen) = seen_by(&Type::Any, ty) => self.aligned(&seen),
            other => other.with_inside(|inner| self.aligned(inner)),
        }
    }

    fn fields(&mut self, schema: &Schema) -> Schema {
        let is_reordered = |order: &Vec<(usize, &Field)>| !order.is_sorted_by_key(|(position, _)| *position);
        let earlier = self.seen[..self.settled].iter().filter(|first| first.fields().len() == schema.fields().len());
        let order = earlier.map(|first| paired(first, schema)).find(is_reordered);
        let fields: Vec<&Field> =
            order.map_or_else(|| schema.fields().iter().collect(), |order| order.iter().map(|pair| pair.1).collect());
        let field = |field: &Field| Field { name: field.name.clone(), ty: self.aligned(&field.ty) };
        let aligned: Schema = fields.into_iter().map(field).collect();
        self.seen.push(aligned.clone());
        aligned
    }
}

fn completed(argument: &Argument, parameter: &Type, orders: &mut FieldOrders) -> Type {
    let is_spelled_by_value = matches!(
        (argument.ty(), parameter),
        (Type::Float | Type::Double, Type::BigDecimal(None))
            | (Type::CharArray, Type::DateTime(None) | Type::Duration(None))
    );
    let spelled =
        argument.value().filter(|_| is_spelled_by_value).and_then(|value| value.borrowed().cast(parameter).ok());
    closed(
        &spelled
            .as_ref()
            .filter(|value| !value.is_null())
            .map_or_else(|| filled(argument.ty(), parameter, orders), Value::ty),
    )
}

fn filled(from: &Type, to: &Type, orders: &mut FieldOrders) -> Type {
    match (from, to) {
        (_, Type::Any) => orders.aligned(from),
        _ if let Some(seen) = seen_by(to, from) => filled(&seen, to, orders),
        (Type::Vector(..), Type::Bag(_)) => filled(&from.storage(), to, orders),
        (Type::KeyedMap(..) | Type::Map(Some(_)), Type::KeyedMap(key, value)) => {
            let (given_key, given) = match from.inside()[..] {
                [key, value] => (key, value),
                ref only => (&Type::CharArray, only[0]),
            };
            Type::KeyedMap(Box::new(filled(given_key, key, orders)), Box::new(filled(given, value, orders)))
        }
        (Type::Tuple(given), Type::Tuple(wanted)) if !wanted.fields().is_empty() => {
            let field = |((_, from), to): ((usize, &Field), &Field)| Field {
                name: to.name.clone().or_else(|| from.name.clone()),
                ty: filled(&from.ty, &to.ty, orders),
            };
            Type::Tuple(paired(wanted, given).into_iter().zip(wanted.fields()).map(field).collect())
        }
        (Type::Bag(_), Type::Bag(_)) | (Type::Map(_), Type::Map(_)) => match (from.element(), to.element()) {
            (Some(given), Some(wanted)) if matches!(to, Type::Bag(_)) => Type::bag_of(filled(&given, &wanted, orders)),
            (Some(given), Some(wanted)) => Type::map_of(filled(&given, &wanted, orders)),
            (None, _) => to.clone(),
            (_, None) => orders.aligned(from),
        },
        // Pig reads the inside of an untyped container as untyped text.
        (Type::ByteArray, Type::Bag(_)) if to.element().is_none() => Type::bag_of(Type::ByteArray),
        (Type::ByteArray, Type::Map(None)) => Type::map_of(Type::ByteArray),
        (_, Type::BigDecimal(None)) => Type::BigDecimal(as_decimal(from)),
        (_, Type::Tuple(_) | Type::Time(None) | Type::DateTime(None) | Type::Duration(None))
            if Kind::of(from) == Kind::of(to) =>
        {
            orders.aligned(from)
        }
        _ => to.clone(),
    }
}

//! Types as Arrow and the compiler see them.

mod arrow;
mod infer;
mod shape;

pub(crate) use arrow::logical_unit;
pub use arrow::{from_arrow, to_arrow};
pub(crate) use infer::{Sources, closed, is_complete, is_unknown};
pub use shape::{Refinement, Shape, Shapes};
pub use udf_schema::Kind;
use udf_schema::{Field, Schema, Type};

/// For each of the `wanted` fields, which of the equally many `given` names is its source.
///
/// Fields pair by position, unless the same names stand in another order: that is never meant as a swap.
pub(crate) fn field_order(wanted: &Schema, given: &[Option<&str>]) -> Vec<usize> {
    let same_place = |(field, name): (&Field, &Option<&str>)| field.name.as_deref() == *name;
    let by_name = || {
        let find = |wanted: &str| {
            let exact = given.iter().position(|name| *name == Some(wanted));
            exact.or_else(|| given.iter().position(|name| name.is_some_and(|name| name.eq_ignore_ascii_case(wanted))))
        };
        let order: Vec<usize> =
            wanted.fields().iter().map(|field| find(field.name.as_deref()?)).collect::<Option<_>>()?;
        let distinct: std::collections::HashSet<_> = order.iter().collect();
        (distinct.len() == order.len()).then_some(order)
    };
    let reordered = if wanted.fields().iter().zip(given).all(same_place) { None } else { by_name() };
    reordered.unwrap_or_else(|| (0..given.len()).collect())
}

/// The `given` types in the order of the `wanted` fields, each with its position.
pub(crate) fn paired<'a>(wanted: &Schema, given: &'a Schema) -> Vec<(usize, &'a Field)> {
    let names: Vec<_> = given.fields().iter().map(|field| field.name.as_deref()).collect();
    field_order(wanted, &names).into_iter().map(|position| (position, &given.fields()[position])).collect()
}

/// Whether `from` and `to` have the same structure, with `leaves` true of each pair of other types inside.
pub(crate) fn alike(from: &Type, to: &Type, leaves: &impl Fn(&Type, &Type) -> bool) -> bool {
    match (from, to) {
        (Type::Tuple(from), Type::Tuple(to)) | (Type::Bag(from), Type::Bag(to)) => {
            from.fields().len() == to.fields().len()
                && paired(to, from)
                    .into_iter()
                    .zip(to.fields())
                    .enumerate()
                    .all(|(place, ((position, from), to))| place == position && alike(&from.ty, &to.ty, leaves))
        }
        (Type::Map(Some(from)), Type::Map(Some(to))) => alike(from, to, leaves),
        (Type::KeyedMap(..), Type::KeyedMap(..)) => alike(&from.storage(), &to.storage(), leaves),
        _ => leaves(from, to),
    }
}

/// Whether values of `from` are values of `to` as they stand. Field names may differ.
pub(crate) fn same(from: &Type, to: &Type) -> bool {
    let is_whole = |ty: &Type| match ty {
        Type::BigDecimal(Some(decimal)) => (decimal.precision(), decimal.scale()) == (38, 0),
        other => *other == Type::BigInteger,
    };
    alike(from, to, &|from, to| from == to || (is_whole(from) && is_whole(to)))
}

/// Whether pairing the fields would put one under another's name, as `(lng,lat)` for `(lat,lon)`.
fn is_crossed(from: &Schema, to: &Schema) -> bool {
    let is_named = |field: &Field, name: &str| field.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name));
    from.fields().len() == to.fields().len()
        && paired(to, from).into_iter().zip(to.fields()).any(|((_, given), wanted)| {
            let is_elsewhere = |name| !is_named(wanted, name) && to.fields().iter().any(|other| is_named(other, name));
            given.name.as_deref().is_some_and(is_elsewhere)
        })
}

/// Whether the fields of any tuple inside are crossed.
pub(crate) fn has_crossed(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Tuple(from), Type::Tuple(to)) | (Type::Bag(from), Type::Bag(to)) => {
            is_crossed(from, to)
                || (from.fields().len() == to.fields().len()
                    && paired(to, from)
                        .into_iter()
                        .zip(to.fields())
                        .any(|((_, from), to)| has_crossed(&from.ty, &to.ty)))
        }
        (Type::Map(Some(from)), Type::Map(Some(to))) => has_crossed(from, to),
        (Type::KeyedMap(..), Type::KeyedMap(..)) => has_crossed(&from.storage(), &to.storage()),
        _ => false,
    }
}

//! Makes a failing input small.

use chrono::TimeDelta;
use udf_schema::Type;

use super::compare::is_identical;
use super::subject::Row;
use super::trial::Fault;
use crate::value::Value;

/// Bounds the time that one failure takes.
const MOST_ATTEMPTS: usize = 400;

/// Drops rows, and simplifies the values of these types, for as long as the rest still fails.
pub(super) fn shrink(
    mut failing: (Vec<Row>, Fault),
    types: &[&Type],
    test: impl Fn(&[Row]) -> Option<Fault>,
) -> (Vec<Row>, Fault) {
    let mut attempts = 0..MOST_ATTEMPTS;
    loop {
        let mut candidates = smaller(&failing.0, types).into_iter().zip(&mut attempts);
        match candidates.find_map(|(rows, _)| test(&rows).map(|fault| (rows, fault))) {
            Some(smaller) => failing = smaller,
            None => return failing,
        }
    }
}

fn smaller(rows: &[Row], types: &[&Type]) -> Vec<Vec<Row>> {
    let mut candidates = shorter(rows);
    for (index, row) in rows.iter().enumerate() {
        candidates
            .extend(with_one_simpler(row, types.iter().copied()).into_iter().map(|row| replaced(rows, index, row)));
    }
    candidates
}

/// Each half, and then all but each item.
fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let (front, back) = items.split_at(items.len() / 2);
    let halves = [front.to_vec(), back.to_vec()].into_iter().filter(|_| items.len() > 2);
    halves.chain((0..items.len().min(16)).map(|gap| [&items[..gap], &items[gap + 1..]].concat())).collect()
}

fn replaced<T: Clone>(items: &[T], index: usize, item: T) -> Vec<T> {
    [&items[..index], &[item], &items[index + 1..]].concat()
}

fn with_one_simpler<'a>(values: &[Value<'static>], types: impl Iterator<Item = &'a Type>) -> Vec<Row> {
    let each = |(index, (value, ty))| simpler(value, ty).into_iter().map(move |value| replaced(values, index, value));
    values.iter().zip(types).enumerate().flat_map(each).collect()
}

fn simpler(value: &Value<'static>, ty: &Type) -> Vec<Value<'static>> {
    let element = ty.element().unwrap_or(Type::Null);
    match (value, ty) {
        (_, Type::Json | Type::Enum(_) | Type::Uuid) => Vec::new(),
        (Value::Bag(numbers), Type::Vector(_, Some(_))) => {
            with_one_simpler(numbers, std::iter::repeat_n(&element, 16)).into_iter().map(Value::Bag).collect()
        }
        (Value::CharArray(text), _) => {
            let characters: Vec<char> = text.chars().collect();
            shorter(&characters).into_iter().map(|kept| String::from_iter(kept).into()).collect()
        }
        (Value::ByteArray(bytes), _) => shorter(bytes).into_iter().map(Value::from).collect(),
        (Value::Tuple(fields), Type::Tuple(schema)) => {
            let types = schema.fields().iter().map(|field| &field.ty);
            with_one_simpler(fields, types).into_iter().map(Value::Tuple).collect()
        }
        (Value::Bag(elements), _) => {
            let simplified = with_one_simpler(elements, std::iter::repeat(&element));
            shorter(elements).into_iter().chain(simplified).map(Value::Bag).collect()
        }
        (Value::Map(entries), _) => {
            let (keys, values): (Vec<_>, Row) = entries.iter().cloned().unzip();
            let simplified = with_one_simpler(&values, std::iter::repeat(&element));
            let simplified = simplified.into_iter().map(|values| keys.iter().cloned().zip(values).collect());
            shorter(entries).into_iter().chain(simplified).map(Value::Map).collect()
        }
        (Value::Duration(span), _) if !span.is_zero() => vec![TimeDelta::zero().into()],
        _ => simpler_numbers(value, ty),
    }
}

/// Each step is towards the start of 0, 1, -1, 2, or drops a fraction or a digit, so that shrinking ends.
fn simpler_numbers(value: &Value<'static>, ty: &Type) -> Vec<Value<'static>> {
    let Some(near) = value.as_f64() else { return Vec::new() };
    let simplest = [0.0, 1.0, -1.0, 2.0];
    let rank = simplest.iter().position(|simple| *simple == near);
    let rounder = [near.trunc(), (near / 10.0).trunc()].into_iter().filter(|x| rank.is_none() && x.abs() < 1e15);
    let candidates = simplest[..rank.unwrap_or(simplest.len())].iter().copied().chain(rounder);
    candidates.filter_map(|x| Value::from(x + 0.0).cast(ty).ok()).filter(|other| !is_identical(other, value)).collect()
}

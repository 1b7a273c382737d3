//! Pig trusts a result to fit its schema, so its scripts return numbers as `chararray` and digits as `int`.

use udf_runtime::{Type, Value};

use crate::wire::Item;

/// Gives such parts the schema's type, where Pig would store the same text for them.
pub(crate) fn retype(item: &mut Item<'_>, ty: &Type) {
    match (&mut *item, ty) {
        (Item::Plain(Value::CharArray(text)), Type::Int | Type::Long | Type::Float | Type::Double) => {
            let number = match ty {
                Type::Int | Type::Long => text.parse().ok().map(Value::Long),
                _ => text.parse().ok().map(Value::Double),
            };
            if let Some(number) = number.filter(|number| stored(number).as_deref() == Some(text)) {
                *item = Item::Plain(number);
            }
        }
        (Item::Plain(value), Type::CharArray) => {
            if let Some(text) = stored(value) {
                *value = text.into();
            }
        }
        (Item::Tuple(parts) | Item::List(parts), Type::Tuple(schema)) => {
            parts.iter_mut().zip(schema.fields()).for_each(|(part, field)| retype(part, &field.ty));
        }
        // One row with no bag around it. Its values could not be rows themselves.
        (Item::Tuple(parts), Type::Bag(schema))
            if parts.len() > 1
                && parts.len() == schema.fields().len()
                && parts.iter().all(|part| matches!(part, Item::Plain(_)))
                && !parts.iter().all(|part| matches!(part, Item::Plain(Value::Null))) =>
        {
            *item = Item::List(vec![Item::Tuple(std::mem::take(parts))]);
            retype(item, ty);
        }
        (Item::Tuple(rows) | Item::List(rows), Type::Bag(schema)) => {
            let row = Type::Tuple(schema.clone());
            rows.iter_mut().for_each(|item| retype(item, &row));
        }
        (Item::Plain(_), Type::Tuple(schema)) if let [only] = schema.fields() => retype(item, &only.ty),
        (Item::Map(entries), Type::Map(Some(element))) => {
            entries.iter_mut().for_each(|(_, value)| retype(value, element));
        }
        _ => {}
    }
}

/// Java's text for a number or a boolean.
fn stored(value: &Value<'_>) -> Option<String> {
    match *value {
        Value::Boolean(truth) => Some(truth.to_string()),
        Value::Double(x) if x == 0.0 || (1e-3..1e7).contains(&x.abs()) => Some(format!("{x:?}")),
        Value::Double(x) if x.is_finite() => {
            let text = format!("{x:E}");
            Some(if text.contains('.') { text } else { text.replace('E', ".0E") })
        }
        Value::Double(x) => Some(x.to_string().replace("inf", "Infinity")),
        Value::Int(_) | Value::Long(_) => value.as_integer().map(|whole| whole.to_string()),
        _ => None,
    }
}

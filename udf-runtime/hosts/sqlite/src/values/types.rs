//! The type of a value whose parameter leaves part of it open.

use udf_runtime::{DecimalType, Error, Field, Type, Value};

pub(crate) fn is_closed(ty: &Type) -> bool {
    match ty {
        Type::Any | Type::BigDecimal(None) | Type::Time(None) | Type::DateTime(None) | Type::Duration(None) => false,
        Type::Tuple(schema) => !schema.fields().is_empty() && schema.fields().iter().all(|field| is_closed(&field.ty)),
        Type::Bag(_) | Type::Map(_) => ty.element().is_some_and(|element| is_closed(&element)),
        _ => true,
    }
}

/// `parameter`, completed from the value. With `is_roomy`, a decimal gets every digit, for values still to come.
pub(crate) fn type_of(value: &Value<'_>, parameter: &Type, is_roomy: bool) -> Result<Type, Error> {
    match value {
        _ if is_closed(parameter) => Ok(parameter.clone()),
        Value::BigDecimal(_) if !is_roomy => Ok(value.ty()),
        _ => common_type(vec![value], parameter),
    }
}

fn common_type(mut values: Vec<&Value<'_>>, parameter: &Type) -> Result<Type, Error> {
    if is_closed(parameter) {
        return Ok(parameter.clone());
    }
    values.retain(|value| !value.is_null());
    let Some(widest) = values.iter().copied().max_by_key(|value| width(value)) else { return Ok(Type::Null) };
    let inside = || parameter.element().unwrap_or(Type::Any);
    Ok(match widest {
        Value::Bag(_) => Type::bag_of(common_type(values.into_iter().flat_map(children).collect(), &inside())?),
        Value::Map(_) => Type::map_of(common_type(values.into_iter().flat_map(children).collect(), &inside())?),
        Value::Tuple(first) => {
            let declared = if let Type::Tuple(schema) = parameter { schema.fields() } else { &[] };
            let field = |position: usize| {
                let Field { name, ty } = declared.get(position).cloned().unwrap_or_else(|| Type::Any.into());
                let column = values.iter().filter_map(|tuple| children(tuple).nth(position));
                Ok(Field { name, ty: common_type(column.collect(), &ty)? })
            };
            Type::Tuple((0..first.len()).map(field).collect::<Result<_, Error>>()?)
        }
        Value::BigDecimal(decimal) => {
            let roomy = DecimalType::new(DecimalType::MAX_PRECISION, decimal.scale());
            Type::BigDecimal(Some(roomy.ok_or_else(|| Error::bad_row("a decimal has more than 38 places"))?))
        }
        scalar => scalar.ty(),
    })
}

/// Among values of one kind, the type of the widest holds the others.
fn width(value: &Value<'_>) -> i64 {
    match value {
        Value::BigInteger(_) => 1,
        Value::Double(_) => 2,
        Value::BigDecimal(decimal) => decimal.scale().into(),
        Value::DateTime(at) => at.unit().per_second(),
        Value::Duration(span) => (span.subsec_nanos() % 1000 != 0).into(),
        _ => 0,
    }
}

fn children<'v, 'a>(value: &'v Value<'a>) -> impl Iterator<Item = &'v Value<'a>> {
    let (elements, entries) = match value {
        Value::Tuple(elements) | Value::Bag(elements) => (elements.as_slice(), &[][..]),
        Value::Map(entries) => (&[][..], entries.as_slice()),
        _ => (&[][..], &[][..]),
    };
    elements.iter().chain(entries.iter().map(|(_, value)| value))
}

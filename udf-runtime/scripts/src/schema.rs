//! Schemas as scripts see them and as they leave them.

use udf_runtime::{DateTimeType, DecimalType, Field, Schema, TimeUnit, Type};

use crate::wire::Request;

/// The digits after the point of a `bigdecimal` result, where the arguments leave room for them.
const ROOMY_SCALE: i8 = 18;

/// Writes each field as its name, its type's text or kind of container, and the fields inside.
pub(crate) fn write_fields(request: &mut Request, fields: &[Field]) {
    request.list(fields.len());
    for Field { name, ty } in fields {
        request.list(3).optional_text(name.as_deref());
        match ty {
            Type::Tuple(schema) => write_fields(request.text("tuple"), schema.fields()),
            Type::Bag(schema) => write_fields(request.text("bag"), &[Type::Tuple(schema.clone()).into()]),
            Type::Map(_) => write_fields(request.text("map"), ty.element().map(Field::from).as_slice()),
            scalar => _ = request.text(&scalar.to_string()).null(),
        }
    }
}

/// Fills in what an output's type leaves open, as Pig's schemas often do, from the call's arguments.
pub(crate) fn close(ty: &Type, arguments: &[Type]) -> Result<Type, String> {
    let fields = |schema: &Schema| {
        let closed = |field: &Field| Ok(Field { name: field.name.clone(), ty: close(&field.ty, arguments)? });
        schema.fields().iter().map(closed).collect::<Result<Schema, String>>()
    };
    let first = |is_wanted: fn(&Type) -> bool| within(arguments).into_iter().find(|ty| is_wanted(ty)).cloned();
    Ok(match ty {
        Type::Any => first(|ty| *ty != Type::Null).unwrap_or(Type::ByteArray),
        Type::BigDecimal(None) => Type::BigDecimal(DecimalType::new(DecimalType::MAX_PRECISION, scale(arguments))),
        Type::Time(None) => Type::Time(Some(TimeUnit::Nanosecond)),
        Type::Duration(None) => Type::Duration(Some(finest_unit(arguments))),
        Type::DateTime(None) => {
            let zone = match first(|ty| matches!(ty, Type::DateTime(_))) {
                Some(Type::DateTime(Some(at))) => at.zone,
                _ => Some("UTC".into()),
            };
            Type::DateTime(Some(DateTimeType { unit: finest_unit(arguments), zone }))
        }
        Type::Tuple(schema) if schema.fields().is_empty() => first(|ty| matches!(ty, Type::Tuple(_)))
            .ok_or("the output's tuple has no fields; list them, as in `t:(name:chararray,n:long)`")?,
        Type::Bag(schema) if schema.fields().is_empty() => {
            first(|ty| matches!(ty, Type::Bag(_))).unwrap_or_else(|| Type::bag_of(Type::ByteArray))
        }
        Type::Tuple(schema) => Type::Tuple(fields(schema)?),
        Type::Bag(schema) => Type::Bag(fields(schema)?),
        Type::Map(None) => Type::map_of(Type::ByteArray),
        Type::Map(Some(value)) => Type::map_of(close(value, arguments)?),
        Type::KeyedMap(key, value) => Type::map_from(close(key, arguments)?, close(value, arguments)?),
        closed => closed.clone(),
    })
}

/// The types and all that they contain, outermost first.
fn within(types: &[Type]) -> Vec<&Type> {
    let mut all: Vec<&Type> = types.iter().collect();
    let mut next = 0;
    while let Some(ty) = all.get(next) {
        all.extend(ty.inside());
        next += 1;
    }
    all
}

/// A script's decimals grow as they are multiplied, so the result gets more scale than the arguments where it can.
fn scale(arguments: &[Type]) -> i8 {
    let (mut least, mut room) = (0, ROOMY_SCALE);
    for ty in within(arguments) {
        if let Type::BigDecimal(Some(decimal)) = ty {
            least = least.max(decimal.scale());
            room = room.min((DecimalType::MAX_PRECISION - decimal.precision()).cast_signed() + decimal.scale());
        }
    }
    least.max(room)
}

fn finest_unit(arguments: &[Type]) -> TimeUnit {
    let unit = |ty: &Type| match ty {
        Type::DateTime(Some(at)) => Some(at.unit),
        Type::Duration(unit) => *unit,
        _ => None,
    };
    within(arguments).into_iter().filter_map(unit).fold(TimeUnit::Microsecond, Ord::max)
}

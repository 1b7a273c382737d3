//! The tester's samples as JSON, for `udf_hosts/compare.py`. They keep to values that Python and every engine can hold.

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};
use udf_runtime::arrow::schema::DataType;
use udf_runtime::chrono::{Datelike, Timelike};
use udf_runtime::host::is_closed;
use udf_runtime::tester::{Case, Sample};
use udf_runtime::{Argument, FunctionKind, TimeUnit, Type, Value, to_arrow};

/// Whether every engine has these columns' types, and a literal for each constant.
pub fn is_portable(arguments: &[Argument]) -> bool {
    let is_rare = |ty: &Type| match ty {
        Type::Null => true,
        Type::DateTime(Some(at)) => {
            at.unit != TimeUnit::Microsecond || at.zone.as_deref().is_some_and(|zone| zone != "UTC")
        }
        Type::Time(Some(unit)) | Type::Duration(Some(unit)) => *unit != TimeUnit::Microsecond,
        Type::BigDecimal(Some(decimal)) => !(0..=decimal.precision() as i8).contains(&decimal.scale()),
        // A bag of these is a bag of the field.
        Type::Tuple(schema) => schema.fields().len() < 2,
        _ => false,
    };
    arguments
        .iter()
        .all(|argument| argument.value().map_or_else(|| !argument.ty().has(&is_rare), |value| literal(value).is_some()))
}

fn literal(value: &Value<'_>) -> Option<Json> {
    match value {
        Value::Boolean(flag) => Some(json!(flag)),
        Value::CharArray(text) => (!text.contains(char::is_control)).then(|| json!(text)),
        Value::Float(_) | Value::Double(_) => serde_json::Number::from_f64(value.as_f64()?).map(Json::from),
        Value::Bag(items) if items.iter().all(|item| item.as_f64().is_some()) && !items.is_empty() => {
            items.iter().map(literal).collect()
        }
        Value::BigDecimal(_) => None,
        // Every engine reads these from text.
        Value::Date(date) => Some(json!(date.to_string())),
        Value::Duration(span) => Some(json!(format!("{} microseconds", span.num_microseconds()?))),
        whole => whole.to_string().parse::<i64>().ok().map(Json::from),
    }
}

/// `library` is the crate's name.
pub fn sample(library: &str, sample: &Sample) -> Result<Json> {
    let (function, overload) = (sample.call.function(), sample.call.overload());
    let columns: Vec<&Type> = sample.arguments.iter().filter(|it| it.value().is_none()).map(Argument::ty).collect();
    let answer = if function.kind() == FunctionKind::Table {
        Type::bag_of(sample.output.clone())
    } else {
        sample.output.clone()
    };
    let case = |Case { rows, shown, answer: given }: &Case| {
        let row =
            |row: &Vec<Value<'_>>| row.iter().zip(&columns).map(|(it, ty)| value(it, ty)).collect::<Option<Json>>();
        let mut case = json!({ "rows": rows.iter().map(row).collect::<Option<Json>>()?, "shown": shown });
        match given {
            Ok(given) => (case["answer"], case["expected"]) = (value(given, &answer)?, given.to_string().into()),
            Err(error) => case["error"] = error.to_string().into(),
        }
        Some(case)
    };
    let signature = overload.signature();
    let is_open =
        signature.fixed().iter().chain(signature.rest()).any(|ty| !is_closed(ty) && ty.has(&|ty| *ty == Type::Any));
    Ok(json!({
        "function": if function.namespace() == library { function.name().to_owned() } else { function.to_string() },
        "spelled": sample.spelled,
        "is_aggregate": function.kind() == FunctionKind::Aggregate,
        "is_ordered": function.is_ordered(),
        "types_matter": is_open || function.overloads().iter().filter(|other| !other.is_shortened()).count() > 1,
        "tolerance": sample.tolerance,
        "types": columns.iter().map(|ty| described(ty)).collect::<Result<Json>>()?,
        "constants": sample.arguments.iter().filter_map(Argument::value).map(literal).collect::<Vec<_>>(),
        "answer": described(&answer)?,
        "columns": sample.columns,
        "cases": sample.cases.iter().filter_map(case).collect::<Json>(),
    }))
}

/// The name of a function of pyarrow that makes the type, and its arguments. What an engine may lack is text.
fn described(ty: &Type) -> Result<Json> {
    let element = || described(&ty.element().context("its type is open")?);
    Ok(match (ty, to_arrow(ty)?) {
        (Type::Json, _) => json!(["json"]),
        (Type::Interval, _) => json!(["interval"]),
        (Type::Uuid | Type::CharArray | Type::Enum(_), _) => json!(["string"]),
        (Type::KeyedMap(key, item), _) => json!(["map_", described(key)?, described(item)?]),
        (Type::Map(_), _) => json!(["map_", ["string"], element()?]),
        (Type::Bag(_) | Type::Vector(..), _) => json!(["list_", element()?]),
        (Type::Tuple(schema), DataType::Struct(names)) => {
            let fields =
                names.iter().zip(schema.fields()).map(|(it, field)| Ok(json!([it.name(), described(&field.ty)?])));
            json!(["struct", fields.collect::<Result<Json>>()?])
        }
        (_, DataType::Decimal128(precision, scale)) => json!(["decimal128", precision, scale]),
        (_, DataType::Timestamp(_, zone)) => json!(["timestamp", "us", zone.as_deref()]),
        (Type::Time(_), _) => json!(["time64", "us"]),
        (Type::Duration(_), _) => json!(["duration", "us"]),
        (Type::Boolean, _) => json!(["bool_"]),
        (_, plain) => json!([plain.to_string().to_lowercase()]),
    })
}

/// Times are counts of microseconds, and numbers that JSON may change are text.
fn value(given: &Value<'_>, ty: &Type) -> Option<Json> {
    let all = |values: &[Value<'_>], types: &[&Type]| {
        values.iter().zip(types.iter().cycle()).map(|(it, ty)| value(it, ty)).collect()
    };
    let is_usual = |year: i32| (1900..=2200).contains(&year);
    let micros = |nanos: i64| (nanos % 1000 == 0).then(|| json!(nanos / 1000));
    match (given, ty) {
        (Value::Null, _) => Some(Json::Null),
        (Value::Boolean(flag), _) => Some(json!(flag)),
        (Value::Interval(span), _) => micros(span.nanoseconds).map(|_| json!(span.to_string())),
        (Value::ByteArray(bytes), Type::Uuid) => udf_runtime::host::uuid_text(bytes).ok().map(Json::from),
        (Value::ByteArray(bytes), _) => Some(json!(bytes)),
        (Value::CharArray(text), _) => Some(json!(text)),
        (Value::Float(_) | Value::Double(_), _) => Some(json!(format!("{:?}", given.as_f64()?))),
        (Value::BigDecimal(decimal), _) => Some(json!(decimal.to_string())),
        (Value::Date(date), _) => is_usual(date.year()).then(|| json!(date.to_epoch_days())),
        (Value::Time(time), _) => {
            micros(i64::from(time.num_seconds_from_midnight()) * 1_000_000_000 + i64::from(time.nanosecond()))
        }
        (Value::DateTime(at), _) => micros(at.ticks(TimeUnit::Nanosecond).ok().filter(|_| is_usual(at.year()))?),
        (Value::Duration(span), _) => micros(span.num_nanoseconds()?),
        (Value::Tuple(values), _) => all(values, &ty.inside()),
        (Value::Bag(entries), Type::KeyedMap(..)) => all(entries, &[&ty.storage().element()?]),
        (Value::Bag(items), _) => all(items, &[&ty.element()?]),
        (Value::Map(entries), _) => {
            entries.iter().map(|(key, item)| Some(json!([key, value(item, &ty.element()?)?]))).collect()
        }
        (whole, _) => Some(json!(whole.to_string())),
    }
}

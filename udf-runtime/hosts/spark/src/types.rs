//! Spark's types, in their JSON form, to and from Arrow's.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use udf_runtime::arrow::schema::{DataType, Field, IntervalUnit, TimeUnit};
use udf_runtime::{Type, to_arrow};

/// The settings of a session that bear on types.
pub(crate) struct Session {
    /// The zone in which a `TIMESTAMP` is read.
    pub(crate) zone: Arc<str>,
    pub(crate) has_nanosecond_timestamps: bool,
    /// Spark 3 has no VARIANT, and gets JSON as text.
    pub(crate) has_variant: bool,
}

const PLAIN: [(&str, DataType); 11] = [
    ("void", DataType::Null),
    ("boolean", DataType::Boolean),
    ("byte", DataType::Int8),
    ("short", DataType::Int16),
    ("integer", DataType::Int32),
    ("long", DataType::Int64),
    ("float", DataType::Float32),
    ("double", DataType::Float64),
    ("string", DataType::Utf8),
    ("binary", DataType::Binary),
    ("date", DataType::Date32),
];

impl Session {
    /// The type of an argument.
    pub(crate) fn argument(&self, spark: &Json) -> Result<DataType, String> {
        if let Some(name) = spark.as_str() {
            return self.scalar(name).ok_or_else(|| unsupported(name));
        }
        Ok(match spark["type"].as_str() {
            Some("array") => DataType::new_list(self.argument(&spark["elementType"])?, true),
            Some("struct") => {
                let field = |field: &Json| {
                    Ok(Field::new(field["name"].as_str().unwrap_or_default(), self.argument(&field["type"])?, true))
                };
                let fields = spark["fields"].as_array().into_iter().flatten().map(field);
                DataType::Struct(fields.collect::<Result<_, String>>()?)
            }
            Some("map") => {
                let key = Field::new("key", self.argument(&spark["keyType"])?, false);
                let value = Field::new("value", self.argument(&spark["valueType"])?, true);
                DataType::Map(Arc::new(Field::new_struct("entries", vec![key, value], false)), false)
            }
            Some("udt") => self.argument(&spark["sqlType"])?,
            _ => return Err(unsupported(&spark.to_string())),
        })
    }

    fn scalar(&self, name: &str) -> Option<DataType> {
        let (word, details) = name.trim_end_matches(')').split_once(['(', ' ']).unwrap_or((name, ""));
        let unit = || Some(if details.parse::<u8>().ok()? > 6 { TimeUnit::Nanosecond } else { TimeUnit::Microsecond });
        Some(match (word, details) {
            ("decimal", _) => {
                let (precision, scale) = details.split_once(',')?;
                DataType::Decimal128(precision.parse().ok()?, scale.parse().ok()?)
            }
            // Java passes a VARIANT as its JSON.
            ("char" | "varchar" | "variant", _) => DataType::Utf8,
            ("time", _) => DataType::Time64(unit()?),
            ("timestamp", "") => DataType::Timestamp(TimeUnit::Microsecond, Some(self.zone.clone())),
            ("timestamp_ntz", "") => DataType::Timestamp(TimeUnit::Microsecond, None),
            ("timestamp_ltz", _) => DataType::Timestamp(unit()?, Some(self.zone.clone())),
            ("timestamp_ntz", _) => DataType::Timestamp(unit()?, None),
            ("interval", fields) if ["day", "hour", "minute", "second"].iter().any(|day| fields.starts_with(day)) => {
                DataType::Duration(TimeUnit::Microsecond)
            }
            ("interval", _) => DataType::Interval(IntervalUnit::MonthDayNano),
            _ => PLAIN.into_iter().find(|(plain, _)| *plain == word)?.1,
        })
    }

    /// The nearest type that Spark has to that of a result.
    pub(crate) fn result(&self, ty: &Type) -> Result<Json, String> {
        let arrow = &to_arrow(ty).map_err(|error| error.to_string())?;
        let element = || self.result(&ty.element().unwrap_or(Type::Null));
        Ok(match arrow {
            _ if *ty == Type::Json && self.has_variant => json!("variant"),
            _ if *ty == Type::Uuid => json!("string"),
            DataType::Interval(_) => json!("interval"),
            DataType::UInt8 => json!("short"),
            DataType::UInt16 => json!("integer"),
            DataType::UInt32 => json!("long"),
            DataType::UInt64 => json!("decimal(20,0)"),
            DataType::Decimal128(precision, scale) => match precision + scale.min(&0).unsigned_abs() {
                digits @ ..=38 => json!(format!("decimal({digits},{})", scale.max(&0))),
                digits => return Err(format!("Spark's decimals have at most 38 digits, and this needs {digits}")),
            },
            DataType::Time64(TimeUnit::Nanosecond) => json!("time(9)"),
            DataType::Time32(_) | DataType::Time64(_) => json!("time(6)"),
            DataType::Timestamp(TimeUnit::Nanosecond, zone) if self.has_nanosecond_timestamps => {
                json!(if zone.is_some() { "timestamp_ltz(9)" } else { "timestamp_ntz(9)" })
            }
            DataType::Timestamp(_, zone) => json!(if zone.is_some() { "timestamp" } else { "timestamp_ntz" }),
            DataType::Duration(_) => json!("interval day to second"),
            DataType::List(_) | DataType::FixedSizeList(..) => {
                json!({ "type": "array", "elementType": element()?, "containsNull": true })
            }
            DataType::Struct(fields) => {
                let field = |(field, ty): (&Arc<Field>, &Type)| {
                    Ok(json!({ "name": field.name(), "type": self.result(ty)?, "nullable": true, "metadata": {} }))
                };
                json!({ "type": "struct", "fields": fields.iter().zip(ty.inside()).map(field).collect::<Result<Json, String>>()? })
            }
            DataType::Map(..) => {
                let (key, value) = match ty {
                    Type::KeyedMap(key, value) => (self.result(key)?, self.result(value)?),
                    _ => (json!("string"), element()?),
                };
                json!({ "type": "map", "keyType": key, "valueType": value, "valueContainsNull": true })
            }
            _ => match PLAIN.into_iter().find(|(_, plain)| plain == arrow) {
                Some((name, _)) => json!(name),
                None => return Err(format!("Spark has no type for {arrow}")),
            },
        })
    }
}

/// The type to cast an argument to, so that it reaches a parameter.
pub(crate) fn sql_name(parameter: &Type) -> Option<String> {
    // Only a whole argument reaches an unsigned parameter, from a signed type.
    let inner =
        |ty: &Type| sql_name(ty).filter(|_| !matches!(ty, Type::UTinyInt | Type::USmallInt | Type::UInt | Type::ULong));
    Some(match parameter {
        Type::Boolean => "BOOLEAN".into(),
        Type::TinyInt => "TINYINT".into(),
        Type::SmallInt | Type::UTinyInt => "SMALLINT".into(),
        Type::Int | Type::USmallInt => "INT".into(),
        Type::Long | Type::UInt => "BIGINT".into(),
        Type::ULong => "DECIMAL(20,0)".into(),
        Type::Float => "FLOAT".into(),
        Type::Double => "DOUBLE".into(),
        Type::BigInteger => "DECIMAL(38,0)".into(),
        Type::BigDecimal(None) => "DECIMAL(38,9)".into(),
        Type::BigDecimal(Some(ty)) if ty.scale() >= 0 => format!("DECIMAL({},{})", ty.precision(), ty.scale()),
        Type::CharArray | Type::Json | Type::Enum(_) | Type::Uuid => "STRING".into(),
        Type::ByteArray => "BINARY".into(),
        Type::Date => "DATE".into(),
        Type::Time(_) => "TIME".into(),
        Type::DateTime(Some(at)) if at.zone.is_none() => "TIMESTAMP_NTZ".into(),
        Type::DateTime(_) => "TIMESTAMP_LTZ".into(),
        Type::Duration(_) => "INTERVAL DAY TO SECOND".into(),
        Type::Interval => "INTERVAL".into(),
        Type::KeyedMap(key, value) => format!("MAP<{}, {}>", inner(key)?, inner(value)?),
        Type::Bag(_) | Type::Vector(..) => format!("ARRAY<{}>", inner(&parameter.element()?)?),
        Type::Map(_) => format!("MAP<STRING, {}>", inner(&parameter.element()?)?),
        Type::Tuple(schema) if !schema.fields().is_empty() => {
            let field = |(position, field): (usize, &udf_runtime::Field)| {
                let name = field.name.clone().unwrap_or_else(|| format!("col{}", position + 1));
                Some(format!("`{}`: {}", name.replace('`', "``"), inner(&field.ty)?))
            };
            format!("STRUCT<{}>", schema.fields().iter().enumerate().map(field).collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => return None,
    })
}

fn unsupported(name: &str) -> String {
    format!("the Spark type {} is not supported; cast it to another type", name.to_uppercase())
}

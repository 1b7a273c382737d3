//! DuckDB's types, and the Arrow types that hold their values.

use std::sync::Arc;

use udf_runtime::arrow::array::{ArrayRef, StringViewArray};
use udf_runtime::arrow::schema::{DataType, Field, Fields, IntervalUnit, TimeUnit};
use udf_runtime::host::zone_name;
use udf_runtime::{Error, MAX_DEPTH, Type, from_arrow, to_arrow};

use crate::Result;

/// A type with no parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Plain {
    Null,
    Boolean,
    TinyInt,
    SmallInt,
    Integer,
    BigInt,
    UTinyInt,
    USmallInt,
    UInteger,
    UBigInt,
    HugeInt,
    Float,
    Double,
    Varchar,
    Blob,
    Date,
    Time,
    TimeNs,
    TimestampS,
    TimestampMs,
    Timestamp,
    TimestampNs,
    TimestampTz,
    TimestampTzNs,
    Interval,
    Uuid,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Plain(Plain),
    /// Precision and scale.
    Decimal(u8, u8),
    /// Only a result has this type. An argument of it counts as text.
    Json,
    /// The labels.
    Enum(ArrayRef),
    List(Box<SqlType>),
    Array(Box<SqlType>, usize),
    /// The names are in the Arrow type.
    Struct(Vec<SqlType>),
    /// A list of this struct of a key and a value.
    Map(Box<SqlType>),
}

#[derive(Clone, Debug)]
pub(crate) struct SqlType {
    pub(crate) form: Form,
    pub(crate) arrow: DataType,
}

impl SqlType {
    /// A `TIMESTAMPTZ` has no zone of its own, so `zone` gives the session's.
    pub(crate) fn plain(plain: Plain, zone: impl FnOnce() -> Option<String>) -> Self {
        let zoned = |unit| {
            let zone = zone().unwrap_or_else(|| "UTC".to_owned());
            DataType::Timestamp(unit, Some(zone_name(&zone).unwrap_or(&zone).into()))
        };
        let arrow = match plain {
            Plain::Null => DataType::Null,
            Plain::Boolean => DataType::Boolean,
            Plain::TinyInt => DataType::Int8,
            Plain::SmallInt => DataType::Int16,
            Plain::Integer => DataType::Int32,
            Plain::BigInt => DataType::Int64,
            Plain::UTinyInt => DataType::UInt8,
            Plain::USmallInt => DataType::UInt16,
            Plain::UInteger => DataType::UInt32,
            Plain::UBigInt => DataType::UInt64,
            Plain::HugeInt => DataType::Decimal128(38, 0),
            Plain::Float => DataType::Float32,
            Plain::Double => DataType::Float64,
            Plain::Varchar => DataType::Utf8View,
            Plain::Blob => DataType::BinaryView,
            Plain::Date => DataType::Date32,
            Plain::Time => DataType::Time64(TimeUnit::Microsecond),
            Plain::TimeNs => DataType::Time64(TimeUnit::Nanosecond),
            Plain::TimestampS => DataType::Timestamp(TimeUnit::Second, None),
            Plain::TimestampMs => DataType::Timestamp(TimeUnit::Millisecond, None),
            Plain::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, None),
            Plain::TimestampNs => DataType::Timestamp(TimeUnit::Nanosecond, None),
            Plain::TimestampTz => zoned(TimeUnit::Microsecond),
            Plain::TimestampTzNs => zoned(TimeUnit::Nanosecond),
            Plain::Interval => DataType::Interval(IntervalUnit::MonthDayNano),
            Plain::Uuid => DataType::FixedSizeBinary(16),
        };
        Self { form: Form::Plain(plain), arrow }
    }

    pub(crate) fn decimal(precision: u8, scale: u8) -> Self {
        Self { form: Form::Decimal(precision, scale), arrow: DataType::Decimal128(precision, scale as i8) }
    }

    pub(crate) fn enumeration(labels: Vec<String>) -> Self {
        Self { form: Form::Enum(Arc::new(StringViewArray::from(labels))), arrow: DataType::Utf8View }
    }

    pub(crate) fn list(item: Self) -> Self {
        Self { arrow: DataType::new_list(item.arrow.clone(), true), form: Form::List(Box::new(item)) }
    }

    pub(crate) fn array(item: Self, size: usize) -> Self {
        Self { arrow: DataType::new_list(item.arrow.clone(), true), form: Form::Array(Box::new(item), size) }
    }

    pub(crate) fn structure(fields: Vec<(String, Self)>) -> Self {
        let arrow = fields.iter().map(|(name, ty)| Field::new(name, ty.arrow.clone(), true)).collect();
        Self { arrow: DataType::Struct(arrow), form: Form::Struct(fields.into_iter().map(|(_, ty)| ty).collect()) }
    }

    pub(crate) fn map(key: Self, value: Self) -> Self {
        // The keys of an empty literal have no type.
        let key = if key.arrow.is_null() { Self::plain(Plain::Varchar, || None) } else { key };
        let pair = vec![Field::new("key", key.arrow.clone(), false), Field::new("value", value.arrow.clone(), true)];
        let entry = Self { arrow: DataType::Struct(pair.into()), form: Form::Struct(vec![key, value]) };
        let arrow = DataType::Map(Arc::new(Field::new("entries", entry.arrow.clone(), false)), false);
        Self { arrow, form: Form::Map(Box::new(entry)) }
    }

    /// The type of an argument. Arrow's type says it all, but that 16 bytes are a UUID.
    pub(crate) fn logical(&self) -> Result<Type> {
        let logical = from_arrow(&self.arrow)?;
        let inside = || self.children().iter().map(Self::logical).collect::<Result<Vec<_>>>();
        Ok(match &self.form {
            _ if !self.has(Plain::Uuid) => logical,
            Form::List(item) | Form::Array(item, _) => Type::bag_of(item.logical()?),
            Form::Map(entry) => Type::map_from(entry.children()[0].logical()?, entry.children()[1].logical()?),
            Form::Struct(_) => {
                let mut types = inside()?.into_iter();
                logical.with_inside(|_| types.next().unwrap_or(Type::Null))
            }
            _ => Type::Uuid,
        })
    }

    pub(crate) fn has(&self, wanted: Plain) -> bool {
        matches!(self.form, Form::Plain(plain) if plain == wanted) || self.children().iter().any(|ty| ty.has(wanted))
    }

    /// The type that DuckDB gives to results of `ty`.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(crate) fn of_result(ty: &Type) -> Result<Self> {
        use udf_runtime::TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};

        let open = || Error::planning("its result's type depends on the call");
        let element = || Self::of_result(&ty.element().ok_or_else(open)?);
        let plain = match ty {
            Type::Null | Type::Int => Plain::Integer,
            Type::Boolean => Plain::Boolean,
            Type::TinyInt => Plain::TinyInt,
            Type::SmallInt => Plain::SmallInt,
            Type::Long => Plain::BigInt,
            Type::UTinyInt => Plain::UTinyInt,
            Type::USmallInt => Plain::USmallInt,
            Type::UInt => Plain::UInteger,
            Type::ULong => Plain::UBigInt,
            Type::BigInteger => Plain::HugeInt,
            Type::Float => Plain::Float,
            Type::Double => Plain::Double,
            Type::CharArray => Plain::Varchar,
            Type::ByteArray => Plain::Blob,
            Type::Date => Plain::Date,
            Type::Time(Some(Nanosecond)) => Plain::TimeNs,
            Type::Time(Some(_)) => Plain::Time,
            Type::Duration(Some(_)) | Type::Interval => Plain::Interval,
            Type::Uuid => Plain::Uuid,
            Type::Json => return Ok(Self { form: Form::Json, arrow: DataType::Utf8View }),
            Type::Enum(labels) => return Ok(Self::enumeration(labels.clone())),
            Type::DateTime(Some(at)) => {
                let plain = match (at.unit, &at.zone) {
                    (Nanosecond, Some(_)) => Plain::TimestampTzNs,
                    (_, Some(_)) => Plain::TimestampTz,
                    (Second, None) => Plain::TimestampS,
                    (Millisecond, None) => Plain::TimestampMs,
                    (Microsecond, None) => Plain::Timestamp,
                    (Nanosecond, None) => Plain::TimestampNs,
                };
                return Ok(Self::plain(plain, || at.zone.as_deref().map(str::to_owned)));
            }
            Type::BigDecimal(Some(decimal)) => {
                return match u8::try_from(decimal.scale()) {
                    Ok(scale) if scale <= decimal.precision() => Ok(Self::decimal(decimal.precision(), scale)),
                    _ => {
                        Err(Error::planning(format!("DuckDB has no type for {ty}: a scale is from 0 to the precision")))
                    }
                };
            }
            Type::Tuple(schema) if !schema.fields().is_empty() => {
                let types = schema.fields().iter().map(|field| Self::of_result(&field.ty));
                let types = types.collect::<Result<Vec<_>>>()?;
                let names = fields_of(&to_arrow(ty)?);
                return Ok(Self::structure(names.iter().map(|field| field.name().clone()).zip(types).collect()));
            }
            Type::Bag(_) | Type::Vector(_, None) => return Ok(Self::list(element()?)),
            Type::Vector(_, Some(length)) => return Ok(Self::array(element()?, *length)),
            Type::Map(_) => return Ok(Self::map(Self::plain(Plain::Varchar, || None), element()?)),
            Type::KeyedMap(key, value) => return Ok(Self::map(Self::of_result(key)?, Self::of_result(value)?)),
            Type::Any
            | Type::BigDecimal(None)
            | Type::Time(None)
            | Type::DateTime(None)
            | Type::Duration(None)
            | Type::Tuple(_)
            | _ => return Err(open()),
        };
        Ok(Self::plain(plain, || None))
    }

    /// The types directly inside this one.
    pub(crate) fn children(&self) -> &[SqlType] {
        match &self.form {
            Form::List(item) | Form::Array(item, _) | Form::Map(item) => std::slice::from_ref(item),
            Form::Struct(fields) => fields,
            Form::Plain(_) | Form::Decimal(..) | Form::Json | Form::Enum(_) => &[],
        }
    }

    pub(crate) fn is_nested(&self) -> bool {
        self.arrow.is_nested()
    }

    /// A struct's fields, and none for any other type.
    pub(crate) fn fields(&self) -> Fields {
        fields_of(&self.arrow)
    }
}

/// Types are equal when DuckDB cannot tell them apart, so zones do not count.
impl PartialEq for SqlType {
    fn eq(&self, other: &Self) -> bool {
        let names = |ty: &Self| ty.fields().iter().map(|field| field.name().clone()).collect::<Vec<_>>();
        let is_alike = match (&self.form, &other.form) {
            (Form::Plain(ours), Form::Plain(theirs)) => ours == theirs,
            (Form::Decimal(..), Form::Decimal(..)) => self.arrow == other.arrow,
            (Form::Enum(ours), Form::Enum(theirs)) => ours == theirs,
            (Form::Array(_, ours), Form::Array(_, theirs)) => ours == theirs,
            (Form::Struct(_), Form::Struct(_)) => names(self) == names(other),
            (Form::List(_), Form::List(_)) | (Form::Map(_), Form::Map(_)) | (Form::Json, Form::Json) => true,
            _ => false,
        };
        is_alike && self.children() == other.children()
    }
}

/// A parameter's type as a cast spells it, with a usual choice for what it leaves open.
pub(crate) fn spelled(ty: &Type) -> Option<String> {
    let field = |field: &udf_runtime::Field| {
        // DuckDB casts a struct by its fields' names.
        Some(format!("\"{}\" {}", field.name.as_ref()?.replace('"', "\"\""), spelled(&field.ty)?))
    };
    let name = match ty {
        Type::KeyedMap(key, value) => return Some(format!("MAP({}, {})", spelled(key)?, spelled(value)?)),
        Type::Json | Type::Enum(_) => "VARCHAR",
        Type::Bag(_) | Type::Vector(..) => return Some(format!("{}[]", spelled(&ty.element()?)?)),
        Type::Map(_) => return Some(format!("MAP(VARCHAR, {})", spelled(&ty.element()?)?)),
        Type::Tuple(schema) if !schema.fields().is_empty() => {
            return Some(format!(
                "STRUCT({})",
                schema.fields().iter().map(field).collect::<Option<Vec<_>>>()?.join(", ")
            ));
        }
        Type::BigDecimal(None) => "DECIMAL(38,9)",
        Type::Time(None) => "TIME",
        Type::DateTime(None) => "TIMESTAMP",
        Type::Duration(None) => "INTERVAL",
        _ => match SqlType::of_result(ty).ok()?.form {
            Form::Decimal(precision, scale) => return Some(format!("DECIMAL({precision},{scale})")),
            Form::Plain(Plain::TimeNs) => "TIME_NS",
            Form::Plain(Plain::TimestampS) => "TIMESTAMP_S",
            Form::Plain(Plain::TimestampMs) => "TIMESTAMP_MS",
            Form::Plain(Plain::TimestampNs) => "TIMESTAMP_NS",
            Form::Plain(Plain::TimestampTzNs) => "TIMESTAMPTZ_NS",
            Form::Plain(named_as_in_sql) => return Some(format!("{named_as_in_sql:?}").to_uppercase()),
            _ => return None,
        },
    };
    Some(name.to_owned())
}

fn fields_of(arrow: &DataType) -> Fields {
    match arrow {
        DataType::Struct(fields) => fields.clone(),
        _ => Fields::empty(),
    }
}

/// Bounds the walk over an argument's type. The runtime then applies its own limit, where a list of structs is one level.
pub(crate) fn deeper(depth: usize) -> Result<usize> {
    if depth > 2 * MAX_DEPTH {
        return Err(Error::planning(format!("types nest at most {MAX_DEPTH} deep")));
    }
    Ok(depth + 1)
}

pub(crate) fn unsupported(name: &str) -> Error {
    Error::planning(format!("the DuckDB type {name} is not supported; cast it to VARCHAR or another type"))
}

//! The types that Polars has and functions lack, and the other way round.

use std::collections::HashMap;
use std::sync::Arc;

use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::arrow::schema::{DataType, Field, FieldRef};
use udf_runtime::{Error, MAX_DEPTH, Type};

/// The Arrow type of a series.
pub(crate) fn input(field: &FFI_ArrowSchema) -> Result<DataType, Error> {
    check_input(field, 0)
        .map_err(|why| Error::planning(format!("the column {:?} {why}", field.name().unwrap_or_default())))?;
    Ok(DataType::try_from(field)?)
}

/// The Arrow type of an array of any library.
pub(crate) fn imported(field: &FFI_ArrowSchema) -> Result<DataType, Error> {
    fn is_shallow(field: &FFI_ArrowSchema, depth: usize) -> bool {
        depth <= 2 * MAX_DEPTH && field.children().chain(field.dictionary()).all(|child| is_shallow(child, depth + 1))
    }
    if !is_shallow(field, 0) {
        return Err(Error::planning(format!("types nest at most {MAX_DEPTH} deep")));
    }
    Ok(DataType::try_from(field)?)
}

fn check_input(field: &FFI_ArrowSchema, depth: usize) -> Result<(), String> {
    let unsupported = |name: &str, remedy: &str| Err(format!("holds {name}, which functions do not take; {remedy}"));
    match field.format() {
        // A bag of tuples, and a map, are two levels in Arrow.
        _ if depth > 2 * MAX_DEPTH => Err(format!("nests too deeply: types nest at most {MAX_DEPTH} deep")),
        "_pli128" => unsupported("Int128", "cast it to Int64 or Decimal(38, 0)"),
        "_plu128" => unsupported("UInt128", "cast it to UInt64 or Decimal(38, 0)"),
        "e" => unsupported("Float16", "cast it to Float32"),
        // Polars has no binary type of fixed size: these are the addresses of Python objects.
        format if format.starts_with("w:") => unsupported("Object", "convert it to a Polars type"),
        _ => field.children().try_for_each(|child| check_input(child, depth + 1)),
    }
}

/// Refuses a result that Polars cannot hold.
pub(crate) fn check_output(ty: &Type) -> Result<(), Error> {
    match ty {
        Type::BigDecimal(Some(decimal)) if decimal.scale() < 0 => {
            Err(Error::planning(format!("it returns {ty}, and a Decimal in Polars cannot have a negative scale")))
        }
        _ => ty.inside().into_iter().try_for_each(check_output),
    }
}

/// The field of a result that is otherwise as `plain` says, with each enum in it as Polars writes its own.
pub(crate) fn with_enums(plain: &Field, ty: &Type) -> Field {
    let inner = |field: &FieldRef, ty: &Type| Arc::new(with_enums(field, ty));
    let data_type = match (plain.data_type(), ty) {
        (_, Type::Enum(labels)) => {
            let labels: String = labels.iter().map(|label| format!("{};{label}", label.len())).collect();
            let dictionary = DataType::Dictionary(DataType::UInt32.into(), DataType::Utf8.into());
            return plain
                .clone()
                .with_data_type(dictionary)
                .with_metadata(HashMap::from([("_PL_ENUM_VALUES2".to_owned(), labels)]));
        }
        (DataType::Struct(fields), Type::Tuple(_)) => {
            DataType::Struct(fields.iter().zip(ty.inside()).map(|(field, ty)| inner(field, ty)).collect())
        }
        (DataType::List(item), _) => DataType::List(inner(item, &ty.element().unwrap_or(Type::Null))),
        (DataType::Map(entry, is_sorted), _) => {
            let pair = [Type::CharArray].into_iter().chain(ty.inside().last().copied().cloned()).collect();
            DataType::Map(inner(entry, &Type::Tuple(pair)), *is_sorted)
        }
        (other, _) => other.clone(),
    };
    plain.clone().with_data_type(data_type)
}

/// What to cast to. Polars casts no text to some types, and has another method for each.
pub(crate) fn cast_target(ty: &Type) -> Option<String> {
    let method = match ty {
        Type::Boolean => "==",
        Type::Date => "str.to_date",
        Type::Time(_) => "str.to_time",
        Type::DateTime(_) => "str.to_datetime",
        _ => return name(ty),
    };
    Some(format!("{} (text needs `{method}`)", name(ty)?))
}

/// A type as `cast` takes it. A struct has none, since its cast would need the names of the column's own fields.
fn name(ty: &Type) -> Option<String> {
    let name = match ty {
        Type::Boolean => "Boolean",
        Type::TinyInt => "Int8",
        Type::SmallInt => "Int16",
        Type::Int => "Int32",
        Type::Long => "Int64",
        Type::UTinyInt => "UInt8",
        Type::USmallInt => "UInt16",
        Type::UInt => "UInt32",
        Type::ULong => "UInt64",
        Type::Float => "Float32",
        Type::Double => "Float64",
        Type::BigInteger => "Decimal(38, 0)",
        Type::BigDecimal(None) => "Decimal(38, 9)",
        Type::BigDecimal(Some(decimal)) => &format!("Decimal({}, {})", decimal.precision(), decimal.scale()),
        Type::CharArray | Type::Json | Type::Enum(_) | Type::Uuid | Type::Interval => "String",
        Type::ByteArray => "Binary",
        Type::Date => "Date",
        Type::Time(_) => "Time",
        Type::DateTime(_) => "Datetime",
        Type::Duration(_) => "Duration",
        Type::KeyedMap(key, value) => &format!("Map({}, {})", name(key)?, name(value)?),
        Type::Bag(_) | Type::Vector(..) => &format!("List({})", name(&ty.element()?)?),
        Type::Map(_) => &format!("Map(pl.String, {})", name(&ty.element()?)?),
        _ => return None,
    };
    Some(format!("pl.{name}"))
}

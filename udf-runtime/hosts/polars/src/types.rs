//! The types that Polars has and functions lack, and the other way round.

use udf_runtime::arrow::schema::DataType;
use udf_runtime::arrow::schema::ffi::FFI_ArrowSchema;
use udf_runtime::{Error, MAX_DEPTH, Type};

/// The Arrow type of a series.
pub(crate) fn input(field: &FFI_ArrowSchema) -> Result<DataType, Error> {
    check_input(field, 0)
        .map_err(|why| Error::planning(format!("the column {:?} {why}", field.name().unwrap_or_default())))?;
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
pub(crate) fn check_output(ty: &Type) -> Result<(), String> {
    match ty {
        Type::BigDecimal(Some(decimal)) if decimal.scale() < 0 => {
            Err(format!("it returns {ty}, and a Decimal in Polars cannot have a negative scale"))
        }
        Type::Tuple(schema) | Type::Bag(schema) => schema.fields().iter().try_for_each(|field| check_output(&field.ty)),
        Type::Map(Some(value)) => check_output(value),
        _ => Ok(()),
    }
}

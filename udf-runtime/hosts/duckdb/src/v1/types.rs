//! Types, constants and settings of the v1 interface.

use std::ffi::CString;
use std::ptr::null_mut;

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::new_null_array;
use udf_runtime::{Error, Input};

use super::api::*;
use crate::Result;
use crate::sql_type::{Form, Plain, SqlType, deeper, unsupported};
use crate::vector::Reader;

pub(super) const PLAIN: [(Plain, DUCKDB_TYPE); 26] = [
    (Plain::Null, DUCKDB_TYPE_DUCKDB_TYPE_SQLNULL),
    (Plain::Boolean, DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN),
    (Plain::TinyInt, DUCKDB_TYPE_DUCKDB_TYPE_TINYINT),
    (Plain::SmallInt, DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT),
    (Plain::Integer, DUCKDB_TYPE_DUCKDB_TYPE_INTEGER),
    (Plain::BigInt, DUCKDB_TYPE_DUCKDB_TYPE_BIGINT),
    (Plain::UTinyInt, DUCKDB_TYPE_DUCKDB_TYPE_UTINYINT),
    (Plain::USmallInt, DUCKDB_TYPE_DUCKDB_TYPE_USMALLINT),
    (Plain::UInteger, DUCKDB_TYPE_DUCKDB_TYPE_UINTEGER),
    (Plain::UBigInt, DUCKDB_TYPE_DUCKDB_TYPE_UBIGINT),
    (Plain::HugeInt, DUCKDB_TYPE_DUCKDB_TYPE_HUGEINT),
    (Plain::Float, DUCKDB_TYPE_DUCKDB_TYPE_FLOAT),
    (Plain::Double, DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE),
    (Plain::Varchar, DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR),
    (Plain::Blob, DUCKDB_TYPE_DUCKDB_TYPE_BLOB),
    (Plain::Date, DUCKDB_TYPE_DUCKDB_TYPE_DATE),
    (Plain::Time, DUCKDB_TYPE_DUCKDB_TYPE_TIME),
    (Plain::TimeNs, DUCKDB_TYPE_DUCKDB_TYPE_TIME_NS),
    (Plain::TimestampS, DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_S),
    (Plain::TimestampMs, DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_MS),
    (Plain::Timestamp, DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP),
    (Plain::TimestampNs, DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_NS),
    (Plain::TimestampTz, DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ),
    (Plain::TimestampTzNs, DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ_NS),
    (Plain::Interval, DUCKDB_TYPE_DUCKDB_TYPE_INTERVAL),
    (Plain::Uuid, DUCKDB_TYPE_DUCKDB_TYPE_UUID),
];

pub(super) struct LogicalType(Owned<_duckdb_logical_type>);

impl LogicalType {
    /// The handle must be ours.
    pub(super) unsafe fn own(handle: duckdb_logical_type) -> Self {
        // SAFETY: nothing else will destroy the type.
        Self(unsafe { Owned::new(handle, duckdb_destroy_logical_type) })
    }

    pub(super) fn handle(&self) -> duckdb_logical_type {
        self.0.0
    }

    /// `ANY` for none.
    pub(super) fn plain(plain: Option<Plain>) -> Self {
        let id = plain.map_or(DUCKDB_TYPE_DUCKDB_TYPE_ANY, |plain| PLAIN[plain as usize].1);
        // SAFETY: a new type is ours.
        unsafe { Self::own(duckdb_create_logical_type(id)) }
    }

    /// For the type of a result.
    pub(super) fn of(ty: &SqlType) -> Result<Self> {
        let types = |types: &[SqlType]| types.iter().map(Self::of).collect::<Result<Vec<_>>>();
        // SAFETY: the parts are live while DuckDB copies them, and a new type is ours.
        unsafe {
            Ok(Self::own(match &ty.form {
                Form::Plain(plain) => return Ok(Self::plain(Some(*plain))),
                Form::Decimal(precision, scale) => duckdb_create_decimal_type(*precision, *scale),
                Form::List(item) => duckdb_create_list_type(Self::of(item)?.handle()),
                Form::Map(entry) => {
                    let pair = types(entry.children())?;
                    duckdb_create_map_type(pair[0].handle(), pair[1].handle())
                }
                Form::Struct(children) => {
                    let types = types(children)?;
                    let names: Vec<CString> = ty.fields().iter().map(|field| c_string(field.name())).collect();
                    let mut handles: Vec<_> = types.iter().map(Self::handle).collect();
                    let mut pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
                    duckdb_create_struct_type(handles.as_mut_ptr(), pointers.as_mut_ptr(), types.len() as u64)
                }
                Form::Array(item, size) => duckdb_create_array_type(Self::of(item)?.handle(), *size as u64),
                Form::Enum(labels) => {
                    let labels: Vec<CString> = labels.as_string_view().iter().flatten().map(c_string).collect();
                    let mut pointers: Vec<_> = labels.iter().map(|label| label.as_ptr()).collect();
                    duckdb_create_enum_type(pointers.as_mut_ptr(), labels.len() as u64)
                }
                Form::Json => {
                    let text = Self::plain(Some(Plain::Varchar));
                    duckdb_logical_type_set_alias(text.handle(), c"JSON".as_ptr());
                    return Ok(text);
                }
            }))
        }
    }

    /// Whether this is the type of a `?` that has no value yet.
    pub(super) fn is_unknown(&self) -> bool {
        // SAFETY: the type is live.
        unsafe { duckdb_get_type_id(self.handle()) == DUCKDB_TYPE_DUCKDB_TYPE_INVALID }
    }

    pub(super) fn sql_type(&self, zone: &dyn Fn() -> Option<String>, depth: usize) -> Result<SqlType> {
        let ty = self.handle();
        // SAFETY: the type is live, each accessor is for its id, and what they return is ours.
        unsafe {
            let inner = |handle| Self::own(handle).sql_type(zone, deeper(depth)?);
            let field = |position: u64| {
                let name = taken_string(duckdb_struct_type_child_name(ty, position));
                Ok((name, inner(duckdb_struct_type_child_type(ty, position))?))
            };
            let label = |position: u32| taken_string(duckdb_enum_dictionary_value(ty, position.into()));
            Ok(match duckdb_get_type_id(ty) {
                DUCKDB_TYPE_DUCKDB_TYPE_DECIMAL => SqlType::decimal(duckdb_decimal_width(ty), duckdb_decimal_scale(ty)),
                DUCKDB_TYPE_DUCKDB_TYPE_ENUM => {
                    SqlType::enumeration((0..duckdb_enum_dictionary_size(ty)).map(label).collect())
                }
                DUCKDB_TYPE_DUCKDB_TYPE_LIST => SqlType::list(inner(duckdb_list_type_child_type(ty))?),
                DUCKDB_TYPE_DUCKDB_TYPE_ARRAY => {
                    SqlType::array(inner(duckdb_array_type_child_type(ty))?, duckdb_array_type_array_size(ty) as usize)
                }
                DUCKDB_TYPE_DUCKDB_TYPE_STRUCT => {
                    SqlType::structure((0..duckdb_struct_type_child_count(ty)).map(field).collect::<Result<_>>()?)
                }
                DUCKDB_TYPE_DUCKDB_TYPE_MAP => {
                    SqlType::map(inner(duckdb_map_type_key_type(ty))?, inner(duckdb_map_type_value_type(ty))?)
                }
                id => match PLAIN.iter().find(|(_, known)| *known == id) {
                    Some((plain, _)) => SqlType::plain(*plain, zone),
                    None => return Err(unsupported(&name_of(id))),
                },
            })
        }
    }
}

/// This interface cannot print a type.
fn name_of(id: DUCKDB_TYPE) -> String {
    match id {
        DUCKDB_TYPE_DUCKDB_TYPE_BIGNUM => "BIGNUM",
        DUCKDB_TYPE_DUCKDB_TYPE_BIT => "BIT",
        DUCKDB_TYPE_DUCKDB_TYPE_GEOMETRY => "GEOMETRY",
        DUCKDB_TYPE_DUCKDB_TYPE_TIME_TZ => "TIME WITH TIME ZONE",
        DUCKDB_TYPE_DUCKDB_TYPE_UHUGEINT => "UHUGEINT",
        DUCKDB_TYPE_DUCKDB_TYPE_UNION => "UNION",
        DUCKDB_TYPE_DUCKDB_TYPE_VARIANT => "VARIANT",
        _ => return format!("number {id}"),
    }
    .to_owned()
}

/// The value must be live and of the type `ty`.
pub(super) unsafe fn constant(value: duckdb_value, ty: &SqlType) -> Result<Input> {
    // SAFETY: the value is live and owns its type. Only a flat vector can be read, hence the copy.
    unsafe {
        if duckdb_is_null_value(value) {
            return Ok(Input::Constant(new_null_array(&ty.arrow, 1)));
        }
        let vector = || Owned::new(duckdb_create_vector(duckdb_get_value_type(value), 1), duckdb_destroy_vector);
        let (repeated, flat) = (vector(), vector());
        if repeated.0.is_null() || flat.0.is_null() {
            return Err(Error::execution("DuckDB could not make a vector of it"));
        }
        duckdb_vector_reference_value(repeated.0, value);
        let first = duckdb_create_selection_vector(1);
        duckdb_selection_vector_get_data_ptr(first).write(0);
        duckdb_vector_copy_sel(repeated.0, flat.0, first, 1, 0, 0);
        duckdb_destroy_selection_vector(first);
        Ok(Input::Constant(Reader::COPYING.array(flat.0, ty, 0..1)?))
    }
}

/// The client context of the bind that is running.
pub(super) struct Context(pub(super) Owned<_duckdb_client_context>);

impl Context {
    /// `get` must be the accessor for this live `info`.
    pub(super) unsafe fn new(
        info: duckdb_bind_info,
        get: unsafe fn(duckdb_bind_info, *mut duckdb_client_context),
    ) -> Self {
        // SAFETY: the bind is running, and the context's wrapper is ours.
        unsafe {
            let mut context = Owned::new(null_mut(), duckdb_destroy_client_context);
            get(info, &mut context.0);
            Self(context)
        }
    }

    pub(super) fn zone(&self) -> Option<String> {
        // SAFETY: the context is live, and the value is ours.
        unsafe {
            let zone = duckdb_client_context_get_config_option(self.0.0, c"TimeZone".as_ptr(), null_mut());
            let zone = Owned::new(zone, duckdb_destroy_value);
            (!zone.0.is_null() && !duckdb_is_null_value(zone.0)).then(|| taken_string(duckdb_get_varchar(zone.0)))
        }
    }
}

//! Types, constants and settings, as a callback of the v2 interface sees them.

use std::ptr::{null, null_mut};

use DUCKDB_V2_LOGICAL_TYPE_ID::*;
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::new_null_array;
use udf_runtime::host::{Placing, Planned, place};
use udf_runtime::{ErrorKind, Function, Input};

use super::api::*;
use crate::Result;
use crate::call::{Arguments, Constant, ExpressionCall, Naming};
use crate::sql_type::{Form, Plain, SqlType, deeper, unsupported};
use crate::vector::Reader;

pub(super) type LogicalType = Owned<duckdb_v2_logical_type_handle>;
type Value = Owned<duckdb_v2_value_handle>;

const PLAIN: [(Plain, DUCKDB_V2_LOGICAL_TYPE_ID); 26] = [
    (Plain::Null, DUCKDB_V2_LOGICAL_TYPE_ID_SQLNULL),
    (Plain::Boolean, DUCKDB_V2_LOGICAL_TYPE_ID_BOOLEAN),
    (Plain::TinyInt, DUCKDB_V2_LOGICAL_TYPE_ID_TINYINT),
    (Plain::SmallInt, DUCKDB_V2_LOGICAL_TYPE_ID_SMALLINT),
    (Plain::Integer, DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER),
    (Plain::BigInt, DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT),
    (Plain::UTinyInt, DUCKDB_V2_LOGICAL_TYPE_ID_UTINYINT),
    (Plain::USmallInt, DUCKDB_V2_LOGICAL_TYPE_ID_USMALLINT),
    (Plain::UInteger, DUCKDB_V2_LOGICAL_TYPE_ID_UINTEGER),
    (Plain::UBigInt, DUCKDB_V2_LOGICAL_TYPE_ID_UBIGINT),
    (Plain::HugeInt, DUCKDB_V2_LOGICAL_TYPE_ID_HUGEINT),
    (Plain::Float, DUCKDB_V2_LOGICAL_TYPE_ID_FLOAT),
    (Plain::Double, DUCKDB_V2_LOGICAL_TYPE_ID_DOUBLE),
    (Plain::Varchar, DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR),
    (Plain::Blob, DUCKDB_V2_LOGICAL_TYPE_ID_BLOB),
    (Plain::Date, DUCKDB_V2_LOGICAL_TYPE_ID_DATE),
    (Plain::Time, DUCKDB_V2_LOGICAL_TYPE_ID_TIME),
    (Plain::TimeNs, DUCKDB_V2_LOGICAL_TYPE_ID_TIME_NS),
    (Plain::TimestampS, DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_SEC),
    (Plain::TimestampMs, DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_MS),
    (Plain::Timestamp, DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP),
    (Plain::TimestampNs, DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_NS),
    (Plain::TimestampTz, DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ),
    (Plain::TimestampTzNs, DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ_NS),
    (Plain::Interval, DUCKDB_V2_LOGICAL_TYPE_ID_INTERVAL),
    (Plain::Uuid, DUCKDB_V2_LOGICAL_TYPE_ID_UUID),
];

/// The client context of the callback that is running.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) handle: duckdb_v2_context_handle,
    pub(super) factory: duckdb_v2_factory_handle,
}

impl Context {
    /// The result must not outlive the callback that was given the handle.
    pub(super) unsafe fn new(handle: duckdb_v2_context_handle) -> Result<Self> {
        // SAFETY: the handle is live during its callback.
        Ok(Self { handle, factory: unsafe { get!(duckdb_v2_context_get_factory(handle))? } })
    }

    /// The value of a setting that is text.
    pub(super) fn setting(self, name: &str) -> Result<String> {
        // SAFETY: the context is live.
        unsafe {
            let (config, mut value) = (get!(duckdb_v2_context_get_config(self.handle))?, Owned(null_mut()));
            get!(duckdb_v2_config_get_option_value(config, &text(name), &mut value.0))?;
            Ok(string(get!(duckdb_v2_value_get_varchar(value.0))?))
        }
    }

    /// Plans the call that `info`, which must be live, describes.
    pub(super) unsafe fn expression_call(
        self,
        info: duckdb_v2_function_bind_info_handle,
        bind: impl Fn(&Arguments) -> Result<Planned>,
    ) -> Result<ExpressionCall> {
        // SAFETY: the call is being bound, and has an argument for each type.
        unsafe {
            let (function, types, naming) = self.signature(info)?;
            let evaluate = |position: usize| self.evaluate(info, naming.source(position), &types[position]);
            let call = ExpressionCall::new(&function, &types, evaluate, bind)?;
            Ok(ExpressionCall { naming, ..call })
        }
    }

    /// As [`expression_call`](Self::expression_call), for a FROM clause.
    pub(super) unsafe fn table_arguments(self, info: duckdb_v2_function_bind_info_handle) -> Result<Arguments> {
        // SAFETY: the call is being bound, and has an argument for each type.
        unsafe {
            let (function, types, naming) = self.signature(info)?;
            Arguments::new(&function, &types, |position| self.evaluate(info, naming.source(position), &types[position]))
        }
    }

    /// The function to resolve, and the types of its arguments once they are in their places.
    unsafe fn signature(self, info: duckdb_v2_function_bind_info_handle) -> Result<(Function, Vec<SqlType>, Naming)> {
        // SAFETY: the call is being bound. Every function is registered with itself as its user data.
        unsafe {
            let function: &Function = borrowed(get!(duckdb_v2_function_bind_get_user_data(info))?)?;
            let (mut unnamed, mut our_own, mut named) = (0, 0, 0);
            call!(duckdb_v2_function_bind_get_arg_count(info, null_mut(), &mut unnamed, &mut our_own, &mut named))?;
            let given: Vec<u64> = (0..unnamed).chain((0..named).map(|at| unnamed + our_own + at)).collect();
            let ty = |(position, index): (usize, &u64)| match self
                .sql_type(&own!(duckdb_v2_function_bind_get_arg_type(info, *index))?, 0)
            {
                Err(error) if error != unresolved_parameter() => Err(error.of_argument(function, position)),
                outcome => outcome,
            };
            let types = given.iter().enumerate().map(ty).collect::<Result<Vec<_>>>()?;
            if named == 0 {
                return Ok((function.clone(), types, Naming::default()));
            }
            let name = |index: &u64| {
                let name = string(get!(duckdb_v2_function_bind_get_arg_name(info, *index))?);
                Ok(Some(name).filter(|_| *index >= unnamed))
            };
            let names = given.iter().map(name).collect::<Result<Vec<_>>>()?;
            let as_given = Arguments::new(function, &types, |at| self.evaluate(info, given[at] as usize, &types[at]))?;
            let Placing { function, order, .. } =
                place(function, &Vec::from_iter(names.iter().map(Option::as_deref)), &as_given.known)?;
            let types = order.iter().map(|at| types[*at].clone()).collect();
            Ok((function, types, Naming { names, order: order.iter().map(|at| given[*at] as usize).collect() }))
        }
    }

    unsafe fn evaluate(
        self,
        info: duckdb_v2_function_bind_info_handle,
        position: usize,
        ty: &SqlType,
    ) -> Result<Constant> {
        // SAFETY: the call is being bound, and has this argument.
        unsafe {
            let logical = own!(duckdb_v2_function_bind_get_arg_type(info, position as u64))?;
            match own!(duckdb_v2_function_bind_get_arg_value(info, position as u64)) {
                Ok(value) => Ok(Some(self.constant(&value, &logical, ty))),
                Err(error) if error == unresolved_parameter() => Err(error),
                Err(error) if error.kind() == ErrorKind::Planning => Ok(None),
                Err(error) => Ok(Some(Err(error))),
            }
        }
    }

    fn constant(self, value: &Value, logical: &LogicalType, ty: &SqlType) -> Result<Input> {
        // SAFETY: the handles are live, and DuckDB checks that the value is of the vector's type.
        unsafe {
            if get!(duckdb_v2_value_is_null(value.0))? {
                return Ok(Input::Constant(new_null_array(&ty.arrow, 1)));
            }
            let chunk = own!(duckdb_v2_data_chunk_create(self.factory, &logical.0, 1))?;
            let vector = get!(duckdb_v2_data_chunk_get_vector(chunk.0, 0))?;
            call!(duckdb_v2_vector_make_constant(vector, value.0, 1))?;
            Ok(Input::Constant(Reader::COPYING.array(vector, ty, 0..1)?))
        }
    }

    fn sql_type(self, logical: &LogicalType, depth: usize) -> Result<SqlType> {
        // SAFETY: the type is live, and DuckDB checks each parameter's position and type.
        unsafe {
            // As a number, since DuckDB has ids that the enum lacks.
            let mut id = 0u32;
            call!(duckdb_v2_logical_type_get_id(logical.0, (&raw mut id).cast()))?;
            let is = |known: DUCKDB_V2_LOGICAL_TYPE_ID| known as u32 == id;
            if let Some((plain, _)) = PLAIN.iter().find(|(_, known)| is(*known)) {
                return Ok(SqlType::plain(*plain, || self.setting("TimeZone").ok()));
            }
            let parameter = |position: u64| -> Result<(String, Value)> {
                let mut name = text("");
                let value = own!(duckdb_v2_logical_type_get_param(logical.0, position, &mut name))?;
                Ok((string(name), value))
            };
            let field = |position: u64| -> Result<(String, SqlType)> {
                let (name, value) = parameter(position)?;
                Ok((name, self.sql_type(&own!(duckdb_v2_value_get_type(value.0))?, deeper(depth)?)?))
            };
            let digits = |position: u64| get!(duckdb_v2_value_get_utinyint(parameter(position)?.1.0));
            let label = |position: u64| -> Result<String> {
                let (_, value) = parameter(position)?;
                Ok(string(get!(duckdb_v2_value_get_varchar(value.0))?))
            };
            let positions = 0..get!(duckdb_v2_logical_type_get_param_count(logical.0))?;
            if is(DUCKDB_V2_LOGICAL_TYPE_ID_DECIMAL) {
                Ok(SqlType::decimal(digits(0)?, digits(1)?))
            } else if is(DUCKDB_V2_LOGICAL_TYPE_ID_ENUM) {
                Ok(SqlType::enumeration(positions.map(label).collect::<Result<_>>()?))
            } else if is(DUCKDB_V2_LOGICAL_TYPE_ID_LIST) {
                Ok(SqlType::list(field(0)?.1))
            } else if is(DUCKDB_V2_LOGICAL_TYPE_ID_ARRAY) {
                Ok(SqlType::array(field(0)?.1, get!(duckdb_v2_value_get_bigint(parameter(1)?.1.0))? as usize))
            } else if is(DUCKDB_V2_LOGICAL_TYPE_ID_STRUCT) || is(DUCKDB_V2_LOGICAL_TYPE_ID_TUPLE) {
                Ok(SqlType::structure(positions.map(field).collect::<Result<_>>()?))
            } else if is(DUCKDB_V2_LOGICAL_TYPE_ID_MAP) {
                Ok(SqlType::map(field(0)?.1, field(1)?.1))
            } else if is(DUCKDB_V2_LOGICAL_TYPE_ID_UNKNOWN) {
                Err(unresolved_parameter())
            } else {
                Err(unsupported(&string(get!(duckdb_v2_logical_type_get_name(logical.0))?)))
            }
        }
    }

    pub(super) fn any(self) -> Result<LogicalType> {
        self.create(DUCKDB_V2_LOGICAL_TYPE_ID_ANY, &[], None)
    }

    /// For the type of a result.
    pub(super) fn logical_type(self, ty: &SqlType) -> Result<LogicalType> {
        // SAFETY: the factory and the types are live.
        let types = |types: &[SqlType]| unsafe {
            let value = |ty| own!(duckdb_v2_value_create_type(self.factory, self.logical_type(ty)?.0));
            types.iter().map(value).collect::<Result<Vec<_>>>()
        };
        // SAFETY: the factory is live.
        let digits = |count: u8| unsafe { own!(duckdb_v2_value_create_utinyint(self.factory, count)) };
        match &ty.form {
            Form::Plain(plain) => self.create(PLAIN[*plain as usize].1, &[], None),
            Form::Decimal(precision, scale) => {
                self.create(DUCKDB_V2_LOGICAL_TYPE_ID_DECIMAL, &[digits(*precision)?, digits(*scale)?], None)
            }
            Form::List(_) => self.create(DUCKDB_V2_LOGICAL_TYPE_ID_LIST, &types(ty.children())?, None),
            Form::Map(entry) => self.create(DUCKDB_V2_LOGICAL_TYPE_ID_MAP, &types(entry.children())?, None),
            Form::Struct(children) => {
                let fields = ty.fields();
                let names: Vec<_> = fields.iter().map(|field| text(field.name())).collect();
                self.create(DUCKDB_V2_LOGICAL_TYPE_ID_STRUCT, &types(children)?, Some(&names))
            }
            Form::Array(_, size) => {
                let mut parameters = types(ty.children())?;
                // SAFETY: the factory is live.
                parameters.push(unsafe { own!(duckdb_v2_value_create_bigint(self.factory, *size as i64)) }?);
                self.create(DUCKDB_V2_LOGICAL_TYPE_ID_ARRAY, &parameters, None)
            }
            Form::Enum(labels) => {
                // SAFETY: the factory is live, and DuckDB copies the text.
                let value = |label| unsafe { own!(duckdb_v2_value_create_varchar(self.factory, &text(label))) };
                let labels = labels.as_string_view().iter().flatten().map(value).collect::<Result<Vec<_>>>()?;
                self.create(DUCKDB_V2_LOGICAL_TYPE_ID_ENUM, &labels, None)
            }
            Form::Json => {
                let varchar = self.create(DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR, &[], None)?;
                // SAFETY: the factory and the type are live.
                unsafe { own!(duckdb_v2_factory_create_type_with_alias(self.factory, varchar.0, &text("JSON"))) }
            }
        }
    }

    fn create(
        self,
        id: DUCKDB_V2_LOGICAL_TYPE_ID,
        parameters: &[Value],
        names: Option<&[duckdb_v2_str]>,
    ) -> Result<LogicalType> {
        let (values, names) =
            (Vec::from_iter(parameters.iter().map(|value| value.0)), names.map_or(null(), <[_]>::as_ptr));
        // SAFETY: the handles are live, and there is a name for each value or for none.
        unsafe {
            own!(duckdb_v2_factory_create_type_from_id(self.factory, id, names, values.as_ptr(), values.len() as u64))
        }
    }
}

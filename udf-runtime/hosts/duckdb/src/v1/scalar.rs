//! Scalar functions, and the bag form of table functions.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use udf_runtime::host::{declared, drop_box};
use udf_runtime::{Error, Input};

use super::Loader;
use super::api::*;
use super::plan::Registered;
use super::types::{Context, LogicalType, constant};
use crate::Result;
use crate::call::{Arguments, ExpressionCall};
use crate::sql_type::SqlType;

/// It is empty while an argument is a `?` of unknown type, for which DuckDB binds again.
type BindData = Option<Arc<ExpressionCall>>;

pub(super) fn register(loader: &Loader, overloads: Vec<Registered>, name: &str) -> Result<()> {
    let name = c_string(name);
    // SAFETY: the handles are live, and the callbacks expect this extra info.
    unsafe {
        let set = Owned::new(duckdb_create_scalar_function_set(name.as_ptr()), duckdb_destroy_scalar_function_set);
        for overload in overloads {
            let scalar = Owned::new(duckdb_create_scalar_function(), duckdb_destroy_scalar_function);
            duckdb_scalar_function_set_name(scalar.0, name.as_ptr());
            for parameter in &overload.parameters {
                duckdb_scalar_function_add_parameter(scalar.0, LogicalType::plain(*parameter).handle());
            }
            if overload.is_variadic {
                duckdb_scalar_function_set_varargs(scalar.0, LogicalType::plain(None).handle());
            }
            if overload.function.is_volatile() {
                duckdb_scalar_function_set_volatile(scalar.0);
            }
            duckdb_scalar_function_set_return_type(scalar.0, LogicalType::of(&overload.result)?.handle());
            duckdb_scalar_function_set_special_handling(scalar.0);
            duckdb_scalar_function_set_bind(scalar.0, Some(bind));
            duckdb_scalar_function_set_function(scalar.0, Some(execute));
            let overload = Box::into_raw(Box::new(overload)).cast();
            duckdb_scalar_function_set_extra_info(scalar.0, overload, Some(drop_box::<Registered>));
            check(duckdb_add_scalar_function_to_set(set.0, scalar.0), REFUSED)?;
        }
        check(duckdb_register_scalar_function_set(loader.connection(), set.0), REFUSED)
    }
}

unsafe extern "C" fn bind(info: duckdb_bind_info) {
    // SAFETY: DuckDB's handles are live during the callback.
    unsafe {
        callback(
            |message| duckdb_scalar_function_bind_set_error(info, message),
            || {
                let bound: BindData = bind_call(info)?.map(Arc::new);
                duckdb_scalar_function_set_bind_data(
                    info,
                    Box::into_raw(Box::new(bound)).cast(),
                    Some(drop_box::<BindData>),
                );
                duckdb_scalar_function_set_bind_data_copy(info, Some(copy));
                Ok(())
            },
        );
    }
}

unsafe extern "C" fn copy(bound: *mut c_void) -> *mut c_void {
    // SAFETY: DuckDB passes the bind data that it was given.
    Box::into_raw(Box::new(unsafe { &*bound.cast::<BindData>() }.clone())).cast()
}

unsafe fn bind_call(info: duckdb_bind_info) -> Result<Option<ExpressionCall>> {
    // SAFETY: the call is being bound, and the expressions and types that DuckDB returns are ours.
    unsafe {
        let overload = &*duckdb_scalar_function_bind_get_extra_info(info).cast::<Registered>();
        let context = Context::new(info, duckdb_scalar_function_get_client_context);
        let (mut types, mut expressions) = (Vec::new(), Vec::new());
        for position in 0..duckdb_scalar_function_bind_get_argument_count(info) as usize {
            let refuse = |error: Error| error.of_argument(&overload.function, position);
            let argument = duckdb_scalar_function_bind_get_argument(info, position as u64);
            let argument = Owned::new(argument, duckdb_destroy_expression);
            if argument.0.is_null() {
                return Err(refuse(Error::execution("the v1 interface cannot see it; compute it in an inner query")));
            }
            let logical = LogicalType::own(duckdb_expression_return_type(argument.0));
            let declared = overload.parameters.get(position).copied().flatten();
            let declared = declared.map(|plain| SqlType::plain(plain, || context.zone()));
            if declared.is_none() && logical.is_unknown() {
                return Ok(None);
            }
            let seen = logical.sql_type(&|| context.zone(), 0);
            // DuckDB 1.5 casts to a declared type only after the bind.
            let cast = declared.filter(|ty| seen.as_ref() != Ok(ty));
            expressions.push((cast.is_none() && duckdb_expression_is_foldable(argument.0)).then_some(argument));
            types.push(cast.map_or_else(|| seen.map_err(refuse), Ok)?);
        }
        let evaluate = |position: usize| {
            Ok(expressions[position].as_ref().map(|expression| fold(&context, expression.0, &types[position])))
        };
        let call = ExpressionCall::new(&overload.function, &types, evaluate, Arguments::bind)?;
        declared::confirm(&overload.function, call.result == overload.result)?;
        Ok(Some(call))
    }
}

unsafe fn fold(context: &Context, expression: duckdb_expression, ty: &SqlType) -> Result<Input> {
    // SAFETY: the expression is live and foldable, and the value and the error are ours.
    unsafe {
        let mut value = Owned::new(null_mut(), duckdb_destroy_value);
        let error =
            Owned::new(duckdb_expression_fold(context.0.0, expression, &mut value.0), duckdb_destroy_error_data);
        if value.0.is_null() {
            return Err(Error::execution(string(duckdb_error_data_message(error.0))));
        }
        constant(value.0, ty)
    }
}

unsafe extern "C" fn execute(info: duckdb_function_info, input: duckdb_data_chunk, result: duckdb_vector) {
    // SAFETY: DuckDB's handles are live during the callback, and its vectors are of the types that were bound.
    unsafe {
        callback(
            |message| duckdb_scalar_function_set_error(info, message),
            || {
                let Some(Some(call)) = duckdb_scalar_function_get_bind_data(info).cast::<BindData>().as_ref() else {
                    let overload = &*duckdb_scalar_function_get_extra_info(info).cast::<Registered>();
                    return Err(
                        Error::execution("an argument's type is not known; cast it").of_function(&overload.function)
                    );
                };
                let argument = |position: usize| Ok(duckdb_data_chunk_get_vector(input, position as u64));
                call.run(argument, duckdb_data_chunk_get_size(input) as usize, result)
            },
        );
    }
}

//! Aggregates. This interface has no bind for them, so a call is resolved from its first rows.

use std::ops::Range;
use std::sync::Arc;

use udf_runtime::arrow::array::{ArrayRef, new_null_array};
use udf_runtime::host::{Calls, Planned, allow_null_for_no_rows, declared, drop_box};
use udf_runtime::{Argument, Error, Groups, Input, Type, Value, from_arrow, to_arrow};

use super::Loader;
use super::api::*;
use super::plan::{Registered, logical};
use super::types::LogicalType;
use crate::Result;
use crate::sql_type::SqlType;
use crate::states::State;
use crate::states::pool::{self, Place, Pool, not_constant};
use crate::vector::{Reader, in_parts, write};

/// The arguments' types, and the values of those that may be constant parameters.
type SeenArguments = (Vec<Type>, Vec<Value<'static>>);

struct Aggregate {
    overload: Registered,
    pools: Calls<SeenArguments, Arc<Pool>>,
}

/// In DuckDB 1.5 an aggregate is registered only to say this.
pub(super) fn check_release() -> Result<()> {
    // SAFETY: the version is a static string.
    let release = unsafe { string(duckdb_library_version()) };
    let why = format!("it needs DuckDB 2.0 or later, since {release} crashes on an extension's aggregates in windows");
    if release.starts_with("v1.") { Err(Error::planning(why)) } else { Ok(()) }
}

pub(super) fn register(loader: &Loader, overloads: Vec<Registered>, name: &str) -> Result<()> {
    let name = c_string(name);
    let size = if check_release().is_ok() { size } else { refuse };
    // SAFETY: the handles are live, and the callbacks expect this extra info.
    unsafe {
        let set =
            Owned::new(duckdb_create_aggregate_function_set(name.as_ptr()), duckdb_destroy_aggregate_function_set);
        for overload in overloads {
            let aggregate = Owned::new(duckdb_create_aggregate_function(), duckdb_destroy_aggregate_function);
            duckdb_aggregate_function_set_name(aggregate.0, name.as_ptr());
            for parameter in &overload.parameters {
                duckdb_aggregate_function_add_parameter(aggregate.0, LogicalType::plain(*parameter).handle());
            }
            duckdb_aggregate_function_set_return_type(aggregate.0, LogicalType::of(&overload.result)?.handle());
            duckdb_aggregate_function_set_special_handling(aggregate.0);
            duckdb_aggregate_function_set_functions(
                aggregate.0,
                Some(size),
                Some(initialize),
                Some(update),
                Some(combine),
                Some(finalize),
            );
            duckdb_aggregate_function_set_destructor(aggregate.0, Some(destroy));
            let extra = Box::into_raw(Box::new(Aggregate { overload, pools: Calls::default() })).cast();
            duckdb_aggregate_function_set_extra_info(aggregate.0, extra, Some(drop_box::<Aggregate>));
            check(duckdb_add_aggregate_function_to_set(set.0, aggregate.0), REFUSED)?;
        }
        check(duckdb_register_aggregate_function_set(loader.connection(), set.0), REFUSED)
    }
}

impl Aggregate {
    /// The bound call for a chunk that has rows.
    fn pool(&self, columns: &[ArrayRef]) -> Result<Arc<Pool>> {
        let function = &self.overload.function;
        let fitting = function.overloads().iter().filter(|overload| overload.signature().takes(columns.len()));
        let first_constant = columns.len() - fitting.map(|overload| overload.constant_count()).max().unwrap_or(0);
        let types = columns.iter().map(|column| from_arrow(column.data_type())).collect::<Result<_>>();
        let first = |column: &ArrayRef| Ok(Value::from_array(&column.slice(0, 1))?.remove(0));
        let values = columns[first_constant..].iter().map(first).collect::<Result<_>>();
        let seen = types.and_then(|types| Ok((types, values?))).map_err(|error| error.of_function(function))?;
        let pool = self.bound(seen)?;
        let rest = columns[0].len() - 1;
        let varies = |position: &usize| columns[*position].slice(0, rest) != columns[*position].slice(1, rest);
        match (pool.aggregate.resolved().contract().row_arguments().len()..columns.len()).find(varies) {
            Some(position) => Err(not_constant(&pool.aggregate, position)),
            None => Ok(pool),
        }
    }

    fn bound(&self, seen: SeenArguments) -> Result<Arc<Pool>> {
        let function = &self.overload.function;
        if function.is_volatile() {
            // A query's states keep their pool, so one that only the cache holds is an earlier query's.
            self.pools.forget(|_, pool| Arc::strong_count(pool) == 1);
        }
        self.pools.get(seen, |(types, values)| {
            let argument = |(position, ty): (usize, &Type)| match position.checked_sub(types.len() - values.len()) {
                Some(constant) => Argument::constant(ty.clone(), values[constant].borrowed()),
                None => Argument::column(ty.clone()),
            };
            let planned = Planned::new(function, &Vec::from_iter(types.iter().enumerate().map(argument)))?;
            let result = SqlType::of_result(planned.result()).map_err(|error| error.of_function(function))?;
            declared::confirm(function, result == self.overload.result)?;
            Ok(Pool::new(planned.aggregate()?.combinable()?))
        })
    }

    /// The result of no rows, which bring no constants.
    fn empty(&self) -> Result<ArrayRef> {
        let types = self.overload.parameters.iter().map(|plain| plain.map_or(Ok(Type::Null), logical));
        let types = types.collect::<Result<Vec<_>>>()?;
        let call = self.overload.function.resolve(&Vec::from_iter(types.iter().cloned().map(Argument::column)))?;
        if call.missing_constant().is_some() {
            allow_null_for_no_rows(call.function(), call.overload())?;
            return Ok(new_null_array(&to_arrow(&call.planned_output()?.ty)?, 1));
        }
        self.bound((types, Vec::new()))?.aggregate.states(1)?.finish(Groups::One(0))
    }
}

/// Runs a callback's body. `info` must be that callback's.
unsafe fn with_aggregate(info: duckdb_function_info, body: impl FnOnce(&Aggregate) -> Result<()>) {
    // SAFETY: the callback is running, and its extra info is an `Aggregate`.
    unsafe {
        let report = |message| duckdb_aggregate_function_set_error(info, message);
        callback(report, || body(&*duckdb_aggregate_function_get_extra_info(info).cast()));
    }
}

unsafe extern "C" fn size(_: duckdb_function_info) -> u64 {
    size_of::<Place>() as u64
}

/// Stands for `size`, which DuckDB asks before it makes any state.
unsafe extern "C" fn refuse(info: duckdb_function_info) -> u64 {
    // SAFETY: the handle is live during the callback.
    unsafe {
        with_aggregate(info, |aggregate| check_release().map_err(|why| why.of_function(&aggregate.overload.function)));
        size(info)
    }
}

unsafe extern "C" fn initialize(_: duckdb_function_info, state: duckdb_aggregate_state) {
    // SAFETY: the state is live during the callback.
    unsafe { State(state.cast()).clear() }
}

unsafe extern "C" fn update(info: duckdb_function_info, input: duckdb_data_chunk, states: *mut duckdb_aggregate_state) {
    // SAFETY: DuckDB's handles and states are live during the callback, and each vector is read as its own type.
    unsafe {
        with_aggregate(info, |aggregate| {
            let (function, states) =
                (&aggregate.overload.function, State::all(states, duckdb_data_chunk_get_size(input)));
            if states.is_empty() {
                return Ok(());
            }
            in_parts(0..states.len(), &mut |part: Range<usize>| {
                let column = |position: u64| {
                    let vector = duckdb_data_chunk_get_vector(input, position);
                    let ty = LogicalType::own(duckdb_vector_get_column_type(vector)).sql_type(&|| None, 0);
                    let ty = ty.map_err(|error| error.of_argument(function, position as usize))?;
                    Ok(Reader::COPYING.input(vector, &ty, part.clone(), function)?.array().clone())
                };
                let columns = (0..duckdb_data_chunk_get_column_count(input)).map(column).collect::<Result<Vec<_>>>()?;
                aggregate.pool(&columns)?.update(&states[part], &Vec::from_iter(columns.into_iter().map(Input::Column)))
            })
        });
    }
}

unsafe extern "C" fn combine(
    info: duckdb_function_info,
    sources: *mut duckdb_aggregate_state,
    targets: *mut duckdb_aggregate_state,
    count: u64,
) {
    // SAFETY: DuckDB's handles and states are live during the callback.
    unsafe { with_aggregate(info, |_| pool::combine(State::all(sources, count), State::all(targets, count))) }
}

unsafe extern "C" fn finalize(
    info: duckdb_function_info,
    states: *mut duckdb_aggregate_state,
    result: duckdb_vector,
    count: u64,
    start: u64,
) {
    // SAFETY: DuckDB's handles and states are live during the callback, and each bound call's result type was checked.
    unsafe {
        with_aggregate(info, |aggregate| {
            if count == 0 {
                return Ok(());
            }
            let Registered { function, result: ty, .. } = &aggregate.overload;
            let array = pool::finish(State::all(states, count), || aggregate.empty())?;
            write(result, ty, &array, start as usize).map_err(|error| error.of_function(function))
        });
    }
}

unsafe extern "C" fn destroy(states: *mut duckdb_aggregate_state, count: u64) {
    // SAFETY: the states are live during the callback.
    let body = || unsafe { pool::destroy(State::all(states, count)) };
    callback(drop, || {
        body();
        Ok(())
    });
}

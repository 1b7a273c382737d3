//! DataFusion's types and values as the resolver and the kernels take them.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{
    DataType, DurationMicrosecondType, IntervalMonthDayNano, IntervalMonthDayNanoType, IntervalUnit, TimeUnit,
};
use datafusion::common::{ScalarValue, exec_datafusion_err};
use datafusion::error::Result;
use udf_runtime::{Argument, Call, Function, Input, from_arrow};

use crate::host_error;

/// What planning knows of each argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arguments(pub(crate) Vec<(DataType, Option<ScalarValue>)>);

impl Arguments {
    pub(crate) fn resolve(&self, function: &Function) -> Result<Call> {
        let argument = |(position, (data_type, constant)): (usize, &(DataType, Option<ScalarValue>))| {
            let described = match (constant, data_type) {
                (Some(constant), _) => Argument::of(&Input::Constant(readable(constant.to_array()?)?)),
                (None, DataType::Interval(_)) => {
                    from_arrow(&DataType::Duration(TimeUnit::Microsecond)).map(Argument::column)
                }
                (None, _) => from_arrow(data_type).map(Argument::column),
            };
            described.map_err(|error| host_error(error.in_argument(function, position)))
        };
        function.resolve(&self.0.iter().enumerate().map(argument).collect::<Result<Vec<_>>>()?).map_err(host_error)
    }
}

/// SQL has no literal for a duration, so an interval stands for one, with 24 hours to its day.
pub(crate) fn readable(array: ArrayRef) -> Result<ArrayRef> {
    if !matches!(array.data_type(), DataType::Interval(_)) {
        return Ok(array);
    }
    let microseconds = |IntervalMonthDayNano { months, days, nanoseconds }| {
        let total = i64::from(days).checked_mul(86_400_000_000).and_then(|whole| whole.checked_add(nanoseconds / 1000));
        total.filter(|_| months == 0 && nanoseconds % 1000 == 0).ok_or_else(|| {
            exec_datafusion_err!(
                "an interval is a duration only if it is whole microseconds and has no months or years"
            )
        })
    };
    let intervals = cast(&array, &DataType::Interval(IntervalUnit::MonthDayNano))?;
    Ok(Arc::new(
        intervals
            .as_primitive::<IntervalMonthDayNanoType>()
            .try_unary::<_, DurationMicrosecondType, _>(microseconds)?,
    ))
}

/// The array as the type that the plan promised before its constants were folded.
pub(crate) fn as_planned(array: ArrayRef, planned: &DataType) -> Result<ArrayRef> {
    match (array.data_type(), planned) {
        (made, _) if made == planned => Ok(array),
        (DataType::Null, _) | (DataType::Utf8 | DataType::Utf8View, DataType::Utf8 | DataType::Utf8View) => {
            Ok(cast(&array, planned)?)
        }
        (made, _) => Err(exec_datafusion_err!(
            "the result was planned as {planned} but is {made}; write constant arguments as literals"
        )),
    }
}

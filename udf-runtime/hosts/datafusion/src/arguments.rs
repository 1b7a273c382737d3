//! DataFusion's types and values as the resolver and the kernels take them.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{
    DataType, DurationMicrosecondType, IntervalMonthDayNano, IntervalMonthDayNanoType, IntervalUnit,
};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use udf_runtime::chrono::TimeDelta;
use udf_runtime::host::duration_of;
use udf_runtime::{Argument, Call, Error, Function, Input, TimeUnit, Type, from_arrow};

use crate::host_error;

/// What planning knows of each argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arguments(pub(crate) Vec<(DataType, Option<ScalarValue>)>);

impl Arguments {
    pub(crate) fn resolve(&self, function: &Function) -> Result<Call> {
        let refuse = |error: &Error, position| host_error(error.in_argument(function, position));
        let (mut arguments, mut unreadable) = (Vec::new(), Vec::new());
        for (position, (data_type, constant)) in self.0.iter().enumerate() {
            let argument = match constant.as_ref().map(ScalarValue::to_array).transpose()?.map(readable) {
                Some(Ok(array)) => Argument::of(&Input::Constant(array)),
                // For a row parameter this is each row's error, which `try_` catches.
                Some(Err(error)) => {
                    unreadable.push((position, error));
                    column(data_type)
                }
                None => column(data_type),
            };
            arguments.push(argument.map_err(|error| refuse(&error, position))?);
        }
        let call = function.resolve(&arguments).map_err(host_error)?;
        match unreadable.iter().find(|(position, _)| call.missing_constant() == Some(*position)) {
            Some((position, error)) => Err(refuse(error, *position)),
            None => Ok(call),
        }
    }
}

fn column(data_type: &DataType) -> Result<Argument, Error> {
    match data_type {
        DataType::Interval(_) => Ok(Type::Duration(Some(TimeUnit::Microsecond)).into()),
        _ => from_arrow(data_type).map(Argument::column),
    }
}

/// SQL has no literal for a duration, so an interval stands for one.
pub(crate) fn readable(array: ArrayRef) -> Result<ArrayRef, Error> {
    if !matches!(array.data_type(), DataType::Interval(_)) {
        return Ok(array);
    }
    let microseconds = |IntervalMonthDayNano { months, days, nanoseconds }| {
        let whole = duration_of(months, days, TimeDelta::nanoseconds(nanoseconds))?.num_microseconds();
        let exact = whole.filter(|_| nanoseconds % 1000 == 0);
        exact.ok_or_else(|| Error::bad_row("the interval is not a whole number of microseconds that a long holds"))
    };
    let intervals = cast(&array, &DataType::Interval(IntervalUnit::MonthDayNano))?;
    let intervals = intervals.as_primitive::<IntervalMonthDayNanoType>();
    Ok(Arc::new(intervals.try_unary::<_, DurationMicrosecondType, _>(microseconds)?))
}

/// A type as DataFusion's `CAST` takes it.
pub(crate) fn sql_type(ty: &Type) -> Option<String> {
    let name = match ty {
        Type::Boolean => "BOOLEAN",
        Type::TinyInt => "TINYINT",
        Type::SmallInt => "SMALLINT",
        Type::Int => "INT",
        Type::Long => "BIGINT",
        Type::UTinyInt => "TINYINT UNSIGNED",
        Type::USmallInt => "SMALLINT UNSIGNED",
        Type::UInt => "INT UNSIGNED",
        Type::ULong => "BIGINT UNSIGNED",
        Type::Float => "REAL",
        Type::Double => "DOUBLE",
        Type::BigInteger => "DECIMAL(38, 0)",
        Type::BigDecimal(None) => "DECIMAL(38, 10)",
        Type::CharArray => "VARCHAR",
        Type::ByteArray => "BYTEA",
        Type::Date => "DATE",
        Type::Time(_) => "TIME",
        Type::DateTime(_) => "TIMESTAMP",
        Type::Duration(_) => "INTERVAL",
        Type::BigDecimal(Some(decimal)) => {
            return Some(format!("DECIMAL({}, {})", decimal.precision(), decimal.scale()));
        }
        Type::Bag(_) => return Some(format!("{}[]", sql_type(&ty.element()?)?)),
        Type::Map(_) => return Some(format!("MAP(VARCHAR, {})", sql_type(&ty.element()?)?)),
        // DataFusion casts fields by their names.
        Type::Tuple(schema) if !schema.fields().is_empty() => {
            let field = |field: &udf_runtime::Field| {
                Some(format!("\"{}\" {}", field.name.as_ref()?.replace('"', "\"\""), sql_type(&field.ty)?))
            };
            let fields = schema.fields().iter().map(field).collect::<Option<Vec<_>>>()?;
            return Some(format!("STRUCT<{}>", fields.join(", ")));
        }
        _ => return None,
    };
    Some(name.to_owned())
}

/// The value of an expression that is constant.
pub(crate) fn folded(expression: &Expr) -> Option<ScalarValue> {
    if expression.any_column_refs() {
        return None;
    }
    let simplifier = ExprSimplifier::new(SimplifyContext::builder().build());
    let coerced = simplifier.coerce(expression.clone().unalias_nested().data, &DFSchema::empty()).ok()?;
    simplifier.simplify(coerced).ok()?.as_literal().cloned()
}

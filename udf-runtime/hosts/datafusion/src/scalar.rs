//! Scalar functions, and the bag form of table functions.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::simplify::{ExprSimplifyResult, SimplifyContext};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
};
use udf_runtime::Input;
use udf_runtime::host::call_reading;

use crate::analyzer::is_hoisted;
use crate::arguments::{Arguments, readable};
use crate::callee::Callee;
use crate::host_error;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScalarFunction(pub(crate) Callee);

impl ScalarFunction {
    /// What DataFusion's function calls, if it is one of ours.
    pub(crate) fn callee(function: &ScalarUDF) -> Option<&Callee> {
        (function.inner().as_ref() as &dyn Any).downcast_ref::<Self>().map(|ours| &ours.0)
    }
}

impl ScalarUDFImpl for ScalarFunction {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn aliases(&self) -> &[String] {
        &self.0.aliases
    }

    fn signature(&self) -> &Signature {
        &self.0.signature
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
        Ok(types.to_vec())
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        let arguments = types.iter().map(|data_type| (data_type.clone(), None));
        Ok(self.0.plan(Arguments(arguments.collect()))?.data_type().clone())
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        let constant = |position: usize| call.scalar_arguments.get(position).copied().flatten().cloned();
        let arguments =
            call.arg_fields.iter().enumerate().map(|(position, field)| (field.data_type().clone(), constant(position)));
        let planned = self.0.plan(Arguments(arguments.collect()))?;
        Ok(Arc::new(Field::new(self.name(), planned.data_type().clone(), true)))
    }

    /// By now constants are folded, so a column where one is needed is refused before any row is read.
    fn simplify(&self, expressions: Vec<Expr>, context: &SimplifyContext) -> Result<ExprSimplifyResult> {
        if self.0.function.overloads().iter().any(|overload| overload.constant_count() > 0) {
            let argument =
                |expression: &Expr| Ok((context.get_data_type(expression)?, expression.as_literal().cloned()));
            let planned = self.0.plan(Arguments(expressions.iter().map(argument).collect::<Result<_>>()?))?;
            let is_column = |position: usize| !expressions[position].column_refs().into_iter().all(is_hoisted);
            if planned.call().missing_constant().is_some_and(is_column) {
                planned.scalar().map_err(host_error)?;
            }
        }
        Ok(ExprSimplifyResult::Original(expressions))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let (mut arguments, mut inputs) = (Vec::with_capacity(call.args.len()), Vec::with_capacity(call.args.len()));
        for value in call.args {
            let data_type = value.data_type();
            let (input, constant) = match value {
                ColumnarValue::Array(column) => (Input::Column(column), None),
                ColumnarValue::Scalar(constant) => (Input::Constant(constant.to_array()?), Some(constant)),
            };
            arguments.push((data_type, constant));
            inputs.push(input);
        }
        let is_constant =
            call.number_rows > 0 && !self.0.is_volatile() && arguments.iter().all(|(_, constant)| constant.is_some());
        let rows = if is_constant { 1 } else { call.number_rows };
        let read = |part: Range<usize>| {
            let input = |input: &Input| match input {
                Input::Constant(array) => readable(array.clone()).map(Input::Constant),
                Input::Column(array) if part.len() == rows => readable(array.clone()).map(Input::Column),
                Input::Column(array) => readable(array.slice(part.start, part.len())).map(Input::Column),
            };
            inputs.iter().map(input).collect::<Result<_, _>>().map_err(|error| error.in_function(&self.0.function))
        };
        let bound = self.0.bind(Arguments(arguments))?;
        let results = bound.scalar().and_then(|scalar| call_reading(scalar, rows, read));
        let results = results.and_then(|results| bound.as_planned(results, call.return_field.data_type()));
        let results = results.map_err(host_error)?;
        Ok(if is_constant {
            ColumnarValue::Scalar(ScalarValue::try_from_array(&results, 0)?)
        } else {
            ColumnarValue::Array(results)
        })
    }
}

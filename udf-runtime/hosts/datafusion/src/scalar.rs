//! Scalar functions, and the bag form of table functions.

use std::any::Any;
use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::simplify::{ExprSimplifyResult, SimplifyContext};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
};
use udf_runtime::Input;

use crate::analyzer::is_hoisted;
use crate::arguments::{Arguments, result_type, shown};
use crate::callee::Callee;
use crate::host_error;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScalarFunction(pub(crate) Callee);

impl ScalarFunction {
    /// What DataFusion's function calls, if it is one of ours.
    pub(crate) fn callee(function: &ScalarUDF) -> Option<&Callee> {
        (function.inner().as_ref() as &dyn Any).downcast_ref::<Self>().map(|ours| &ours.0)
    }

    fn type_for(&self, arguments: Arguments) -> Result<DataType> {
        let planned = self.0.plan(arguments.clone());
        result_type(&planned.or_else(|refusal| arguments.with_lists_as_literals(&self.0.function).ok_or(refusal))?)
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
        self.type_for(Arguments(arguments.collect()))
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs<'_>) -> Result<FieldRef> {
        let constant = |position: usize| call.scalar_arguments.get(position).copied().flatten().cloned();
        let arguments =
            call.arg_fields.iter().enumerate().map(|(position, field)| (field.data_type().clone(), constant(position)));
        Ok(Arc::new(Field::new(self.name(), self.type_for(Arguments(arguments.collect()))?, true)))
    }

    /// By now constants are folded, so a column where one is needed is refused before any row is read.
    fn simplify(&self, expressions: Vec<Expr>, context: &SimplifyContext) -> Result<ExprSimplifyResult> {
        let is_nested_column = |expression: &Expr| {
            !expression.column_refs().into_iter().all(is_hoisted)
                && context.get_data_type(expression).is_ok_and(|ty| ty.is_nested())
        };
        if self.0.function.overloads().iter().any(|overload| overload.constant_count() > 0)
            || expressions.iter().any(is_nested_column)
        {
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
        let bound = self.0.bind(Arguments(arguments))?;
        let results = bound.scalar().and_then(|scalar| shown(bound.result()).array(scalar.call(&inputs, rows)?));
        let results = results.and_then(|results| bound.as_planned(results, call.return_field.data_type()));
        let results = results.map_err(host_error)?;
        Ok(if is_constant {
            ColumnarValue::Scalar(ScalarValue::try_from_array(&results, 0)?)
        } else {
            ColumnarValue::Array(results)
        })
    }
}

//! Sees each call as SQL is planned. DataFusion otherwise hides an aggregate's constants until its types are settled.

use std::sync::Arc;

use datafusion::common::DFSchema;
use datafusion::error::Result;
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawAggregateExpr, RawScalarExpr, RawWindowExpr};
use datafusion::logical_expr::{AggregateUDF, Expr, WindowFunctionDefinition, lit};

use crate::aggregate::AggregateFunction;
use crate::scalar::ScalarFunction;

#[derive(Debug)]
pub(crate) struct CallPlanner;

impl ExprPlanner for CallPlanner {
    fn plan_scalar(&self, mut call: RawScalarExpr, _: &DFSchema) -> Result<PlannerResult<RawScalarExpr>> {
        if let Some(callee) = ScalarFunction::callee(&call.func).filter(|callee| callee.is_volatile()) {
            call.func = Arc::new(ScalarFunction(callee.for_plan()).into());
        }
        Ok(PlannerResult::Original(call))
    }

    fn plan_aggregate(&self, mut call: RawAggregateExpr) -> Result<PlannerResult<RawAggregateExpr>> {
        specialise(&mut call.func, &mut call.args);
        Ok(PlannerResult::Original(call))
    }

    fn plan_window(&self, mut call: RawWindowExpr) -> Result<PlannerResult<RawWindowExpr>> {
        if let WindowFunctionDefinition::AggregateUDF(function) = &mut call.func_def {
            specialise(function, &mut call.args);
        }
        Ok(PlannerResult::Original(call))
    }
}

fn specialise(function: &mut Arc<AggregateUDF>, arguments: &mut Vec<Expr>) {
    let Some(ours) = AggregateFunction::of(function) else { return };
    #[expect(deprecated, reason = "the SQL planner still hands over `*` this way")]
    if matches!(arguments.as_slice(), [Expr::Wildcard { .. }]) {
        arguments.clear();
    }
    *function = ours.called(ours.callee.for_plan(), arguments);
    if arguments.is_empty() {
        // DataFusion counts an aggregate's rows by its first argument. No literal in SQL has this type, so no
        // other call gets the same column name.
        arguments.push(lit(1i8));
    }
}

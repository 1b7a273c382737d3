//! Shows an aggregate its constant arguments, which DataFusion otherwise hides until its types are settled.

use std::any::Any;
use std::sync::Arc;

use datafusion::common::{DFSchema, ScalarValue, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawAggregateExpr, RawWindowExpr};
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{AggregateUDF, Expr, WindowFunctionDefinition, lit};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;

use crate::aggregate::AggregateFunction;

#[derive(Debug)]
pub(crate) struct ConstantsPlanner;

impl ExprPlanner for ConstantsPlanner {
    fn plan_aggregate(&self, mut call: RawAggregateExpr) -> Result<PlannerResult<RawAggregateExpr>> {
        if specialise(&mut call.func, &mut call.args) && !call.order_by.is_empty() {
            return plan_err!(
                "{} takes its rows in any order, so it cannot have an ORDER BY of its own",
                call.func.name()
            );
        }
        Ok(PlannerResult::Original(call))
    }

    fn plan_window(&self, mut call: RawWindowExpr) -> Result<PlannerResult<RawWindowExpr>> {
        if let WindowFunctionDefinition::AggregateUDF(function) = &mut call.func_def {
            specialise(function, &mut call.args);
        }
        Ok(PlannerResult::Original(call))
    }
}

/// Gives whether the function is one of ours.
fn specialise(function: &mut Arc<AggregateUDF>, arguments: &mut Vec<Expr>) -> bool {
    let Some(ours) = (function.inner().as_ref() as &dyn Any).downcast_ref::<AggregateFunction>() else { return false };
    // Each registration adds a planner.
    if ours.has_constants() {
        return true;
    }
    #[expect(deprecated, reason = "the SQL planner still hands over `*` this way")]
    if matches!(arguments.as_slice(), [Expr::Wildcard { .. }]) {
        arguments.clear();
    }
    *function = Arc::new(AggregateUDF::new_from_impl(ours.with_constants(arguments.iter().map(folded).collect())));
    if arguments.is_empty() {
        // DataFusion counts an aggregate's rows by its first argument. No literal in SQL has this type, so no
        // other call gets the same column name.
        arguments.push(lit(1i8));
    }
    true
}

fn folded(expression: &Expr) -> Option<ScalarValue> {
    if expression.any_column_refs() {
        return None;
    }
    let simplifier = ExprSimplifier::new(SimplifyContext::builder().build());
    let coerced = simplifier.coerce(expression.clone(), &DFSchema::empty()).ok()?;
    simplifier.simplify(coerced).ok()?.as_literal().cloned()
}

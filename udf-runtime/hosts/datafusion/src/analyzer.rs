//! Sees each call as its plan starts to run, which the plan of a view or a prepared statement does many times.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::common::Column;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::{Expr, LogicalPlan, WindowFunctionDefinition};
use datafusion::optimizer::AnalyzerRule;

use crate::aggregate::AggregateFunction;
use crate::scalar::ScalarFunction;

#[derive(Debug)]
pub(crate) struct CallAnalyzer;

impl AnalyzerRule for CallAnalyzer {
    fn name(&self) -> &str {
        "udf_calls"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        let mut hoisted = Hoisted::default();
        let start_node = |node: LogicalPlan| {
            hoisted.learn(&node)?;
            let names = NamePreserver::new(&node);
            let started = node.map_expressions(|expression| {
                if !expression.exists(|part| Ok(needs_start(part, &hoisted)))? {
                    return Ok(Transformed::no(expression));
                }
                let name = names.save(&expression);
                Ok(expression.transform_up(|part| start(part, &hoisted))?.update_data(|new| name.restore(new)))
            })?;
            // This shows each new aggregate the types of its arguments.
            if started.transformed { started.map_data(LogicalPlan::recompute_schema) } else { Ok(started) }
        };
        plan.transform_up_with_subqueries(start_node).data()
    }
}

fn needs_start(expression: &Expr, hoisted: &Hoisted) -> bool {
    match expression {
        Expr::ScalarFunction(call) => {
            ScalarFunction::callee(&call.func).is_some_and(|callee| callee.is_volatile() || !hoisted.0.is_empty())
        }
        Expr::AggregateFunction(call) => AggregateFunction::of(&call.func).is_some(),
        Expr::WindowFunction(call) => {
            matches!(&call.fun, WindowFunctionDefinition::AggregateUDF(f) if AggregateFunction::of(f).is_some())
        }
        _ => false,
    }
}

fn start(mut expression: Expr, hoisted: &Hoisted) -> Result<Transformed<Expr>> {
    match &mut expression {
        Expr::ScalarFunction(call) if let Some(callee) = ScalarFunction::callee(&call.func) => {
            call.func = Arc::new(ScalarFunction(callee.for_run()).into());
            hoisted.put_back(&mut call.args)?;
        }
        Expr::AggregateFunction(call) => {
            if let Some(ours) = AggregateFunction::of(&call.func) {
                hoisted.put_back(&mut call.params.args)?;
                call.func = ours.in_order(&mut call.params)?;
            }
        }
        Expr::WindowFunction(call) => {
            if let WindowFunctionDefinition::AggregateUDF(function) = &mut call.fun
                && let Some(ours) = AggregateFunction::of(function)
            {
                ours.check_window(&call.params.order_by)?;
                hoisted.put_back(&mut call.params.args)?;
                *function = ours.called(ours.callee.for_run(), &call.params.args);
            }
        }
        _ => return Ok(Transformed::no(expression)),
    }
    Ok(Transformed::yes(expression))
}

/// Whether DataFusion made the column for an expression that the query repeats.
pub(crate) fn is_hoisted(column: &Column) -> bool {
    column.relation.is_none() && column.name.starts_with(HOISTED)
}

const HOISTED: &str = "__common_expr_";

/// PREPARE moves a parameter that is used twice into a column. These are such columns, now that they are constants.
#[derive(Default)]
struct Hoisted(HashMap<String, Expr>);

impl Hoisted {
    fn learn(&mut self, node: &LogicalPlan) -> Result<()> {
        let LogicalPlan::Projection(projection) = node else { return Ok(()) };
        for expression in &projection.expr {
            if let Expr::Alias(alias) = expression
                && alias.name.starts_with(HOISTED)
            {
                let mut value = [(*alias.expr).clone()];
                self.put_back(&mut value)?;
                let [value] = value;
                if value.any_column_refs() || value.is_volatile() {
                    self.0.remove(&alias.name);
                } else {
                    self.0.insert(alias.name.clone(), value);
                }
            }
        }
        Ok(())
    }

    fn put_back(&self, arguments: &mut [Expr]) -> Result<()> {
        let constant = |part: Expr| match &part {
            Expr::Column(column)
                if is_hoisted(column)
                    && let Some(value) = self.0.get(&column.name) =>
            {
                Ok(Transformed::yes(value.clone()))
            }
            _ => Ok(Transformed::no(part)),
        };
        for argument in arguments.iter_mut().filter(|_| !self.0.is_empty()) {
            *argument = std::mem::take(argument).transform_up(constant)?.data.unalias_nested().data;
        }
        Ok(())
    }
}

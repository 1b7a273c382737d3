//! Plans a table function in FROM. DataFusion would give every scan of it one name, and it takes two scans with one
//! name for the same scan.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use datafusion::common::{DFSchema, TableReference, plan_err};
use datafusion::datasource::provider_as_source;
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlanBuilder;
use datafusion::logical_expr::planner::{PlannedRelation, RelationPlanner, RelationPlannerContext, RelationPlanning};
use datafusion::sql::sqlparser::ast::Expr::Identifier;
use datafusion::sql::sqlparser::ast::{FunctionArg, FunctionArgExpr, TableFactor};
use udf_runtime::Function;

use crate::table::named_scan;

/// It holds the table functions by their names.
#[derive(Debug)]
pub(crate) struct ScanPlanner(pub(crate) HashMap<String, Function>);

impl RelationPlanner for ScanPlanner {
    fn plan_relation(
        &self,
        relation: TableFactor,
        context: &mut dyn RelationPlannerContext,
    ) -> Result<RelationPlanning> {
        static SCANS: AtomicU64 = AtomicU64::new(1);
        // The suffix is what DataFusion puts after the function's name to qualify its columns.
        let (name, arguments, alias, suffix) = match &relation {
            TableFactor::Table { name, args: Some(call), alias, .. } => (name, &call.args, alias, "()"),
            TableFactor::Function { name, args, alias, .. } => (name, args, alias, ""),
            _ => return Ok(RelationPlanning::Original(Box::new(relation))),
        };
        let parts: Vec<_> = name.0.iter().filter_map(|part| Some(part.as_ident()?.value.to_lowercase())).collect();
        let name = parts.join(".");
        let Some(function) = self.0.get(&name) else { return Ok(RelationPlanning::Original(Box::new(relation))) };
        let argument = |argument: &FunctionArg| {
            let (key, value) = match argument {
                FunctionArg::Unnamed(value) => (None, value),
                FunctionArg::Named { name, arg, .. } | FunctionArg::ExprNamed { name: Identifier(name), arg, .. } => {
                    (Some(name.value.clone()), arg)
                }
                FunctionArg::ExprNamed { name: key, .. } => return plan_err!("{name} has no parameter {key}"),
            };
            let FunctionArgExpr::Expr(value) = value else { return plan_err!("{name} takes values, not `*`") };
            Ok((key, context.sql_expr_to_logical_expr(value.clone(), &DFSchema::empty())?))
        };
        let (keys, values): (Vec<_>, Vec<_>) = arguments.iter().map(argument).collect::<Result<_>>()?;
        let source = if keys.iter().all(Option::is_none) {
            context.context_provider().get_table_function_source(&name, values)?
        } else {
            provider_as_source(named_scan(function, &keys, &values)?)
        };
        let unique = TableReference::bare(format!("{name}() #{}", SCANS.fetch_add(1, Ordering::Relaxed)));
        let scan = LogicalPlanBuilder::scan(unique, source, None)?.alias(TableReference::bare(name + suffix))?;
        Ok(RelationPlanning::Planned(Box::new(PlannedRelation::new(scan.build()?, alias.clone()))))
    }
}

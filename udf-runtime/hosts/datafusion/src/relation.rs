//! Plans a table function in FROM. DataFusion would give every scan of it one name, and it takes two scans with one
//! name for the same scan.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};

use datafusion::common::{DFSchema, TableReference, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlanBuilder;
use datafusion::logical_expr::planner::{PlannedRelation, RelationPlanner, RelationPlannerContext, RelationPlanning};
use datafusion::sql::sqlparser::ast::{FunctionArg, FunctionArgExpr, TableFactor};

/// It holds the names of the table functions.
#[derive(Debug)]
pub(crate) struct ScanPlanner(pub(crate) HashSet<String>);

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
        if !self.0.contains(&name) {
            return Ok(RelationPlanning::Original(Box::new(relation)));
        }
        let argument = |argument: &FunctionArg| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => {
                context.sql_expr_to_logical_expr(value.clone(), &DFSchema::empty())
            }
            _ => plan_err!("{name} does not support named arguments or `*`; give values, in order"),
        };
        let arguments = arguments.iter().map(argument).collect::<Result<_>>()?;
        let source = context.context_provider().get_table_function_source(&name, arguments)?;
        let unique = TableReference::bare(format!("{name}() #{}", SCANS.fetch_add(1, Ordering::Relaxed)));
        let scan = LogicalPlanBuilder::scan(unique, source, None)?.alias(TableReference::bare(name + suffix))?;
        Ok(RelationPlanning::Planned(Box::new(PlannedRelation::new(scan.build()?, alias.clone()))))
    }
}

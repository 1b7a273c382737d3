//! Runs a udf [`Registry`] in DataFusion.
//!
//! ```
//! use udf_datafusion::datafusion::prelude::SessionContext;
//! use udf_runtime::prelude::*;
//!
//! #[udf]
//! fn twice(x: i64) -> Result<i64, Overflow> {
//!     x.try_mul(2)
//! }
//!
//! # #[tokio::main]
//! # async fn main() -> Result<()> {
//! let context = SessionContext::new();
//! udf_datafusion::register(&context, &Registry::linked()?)?;
//! let batches = context.sql("select twice(21)").await?.collect().await?;
//! assert_eq!(Value::from_array(batches[0].column(0))?, [Value::Long(42)]);
//! # Ok(())
//! # }
//! ```

mod accumulators;
mod aggregate;
mod analyzer;
mod arguments;
mod callee;
mod planner;
mod relation;
mod scalar;
mod table;

use std::collections::HashMap;
use std::sync::Arc;

pub use datafusion;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{FunctionRegistry, SessionState};
use datafusion::optimizer::AnalyzerRule;
use datafusion::prelude::SessionContext;
use udf_runtime::host::with_type_names;
use udf_runtime::{ErrorKind, Function, FunctionKind, HostNames, Registry};

use crate::aggregate::AggregateFunction;
use crate::analyzer::CallAnalyzer;
use crate::arguments::sql_type;
use crate::callee::Callee;
use crate::planner::CallPlanner;
use crate::relation::ScanPlanner;
use crate::scalar::ScalarFunction;
use crate::table::TableFunction;

/// What registration did.
#[derive(Clone, Debug)]
pub struct Registered {
    shadowed: Vec<(String, Function)>,
}

impl Registered {
    /// Each bare name that was left to a function that the session already had, and our function of that name.
    /// [`Function::qualified_name`] still reaches it.
    pub fn shadowed(&self) -> &[(String, Function)] {
        &self.shadowed
    }
}

/// Makes every function callable as `namespace_name`, as `namespace.name`, and by its bare name unless the session
/// already has a function of that name.
///
/// # Errors
/// The session refused a function.
pub fn register(context: &SessionContext, registry: &Registry) -> Result<Registered> {
    register_replacing(context, registry, &[])
}

/// As [`register`], but the bare names in `replaced` are taken even from built-ins.
///
/// # Errors
/// A name in `replaced` is not in the registry, or the session refused a function.
pub fn register_replacing(context: &SessionContext, registry: &Registry, replaced: &[&str]) -> Result<Registered> {
    for name in replaced {
        registry.function(name).map_err(host_error)?;
    }
    let before = context.state();
    let is_kept = |name: &str| {
        is_taken(&before, registry, name) && !replaced.iter().any(|other| other.eq_ignore_ascii_case(name))
    };
    let (mut shadowed, mut tables) = (Vec::new(), HashMap::new());
    for HostNames { function, names, dotted, shadowed: bare, .. } in registry.host_names(is_kept) {
        shadowed.extend(bare.map(|name| (name, function.clone())));
        let callee = Callee::new(with_type_names(&function, sql_type));
        // DataFusion looks a dotted name up as the query spells it.
        let declared = Some(function.to_string()).filter(|declared| *declared != dotted);
        // One registration for each name, so that a result column is headed by the name that the query used.
        for name in names.iter().chain([&dotted]).chain(&declared) {
            // The optimiser knows some built-ins by name, so a replacement goes by its qualified one.
            let named = if is_taken(&before, registry, name) {
                forget(context, name);
                callee.named(names[0].clone(), vec![name.clone()])
            } else {
                callee.named(name.clone(), Vec::new())
            };
            match function.kind() {
                FunctionKind::Aggregate => context.register_udaf(AggregateFunction::new(named).into()),
                _ => context.register_udf(ScalarFunction(named).into()),
            }
            if function.kind() == FunctionKind::Table {
                context.register_udtf(name, Arc::new(TableFunction(callee.function.clone())));
                tables.insert(name.clone(), callee.function.clone());
            }
        }
    }
    context.register_relation_planner(Arc::new(ScanPlanner(tables)))?;
    if !before.analyzer().rules.iter().any(|rule| rule.name() == CallAnalyzer.name()) {
        context.add_analyzer_rule(Arc::new(CallAnalyzer));
        context.state_ref().write().register_expr_planner(Arc::new(CallPlanner))?;
    }
    Ok(Registered { shadowed })
}

/// Whether the session has something under `name` other than an earlier registration of the same function.
fn is_taken(state: &SessionState, registry: &Registry, name: &str) -> bool {
    let (scalar, aggregate) = (state.scalar_functions().get(name), state.aggregate_functions().get(name));
    let earlier = scalar.and_then(|scalar| ScalarFunction::callee(scalar));
    match earlier.or_else(|| Some(&AggregateFunction::of(aggregate?)?.callee)) {
        Some(earlier) => {
            !registry.function(name).is_ok_and(|ours| ours.qualified_name() == earlier.function.qualified_name())
        }
        None => {
            scalar.is_some()
                || aggregate.is_some()
                || state.window_functions().contains_key(name)
                || state.higher_order_functions().contains_key(name)
                || state.table_functions().contains_key(name)
        }
    }
}

/// SQL looks a name up among scalars first, and among window functions before aggregates, so those would still win.
fn forget(context: &SessionContext, name: &str) {
    context.deregister_udf(name);
    context.deregister_udwf(name);
}

fn host_error(error: udf_runtime::Error) -> DataFusionError {
    match error.kind() {
        ErrorKind::Planning => DataFusionError::Plan(error.to_string()),
        _ => DataFusionError::Execution(error.to_string()),
    }
}

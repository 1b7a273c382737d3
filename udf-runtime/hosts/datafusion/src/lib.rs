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
mod arguments;
mod planner;
mod scalar;
mod table;

use std::any::Any;
use std::sync::Arc;

pub use datafusion;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{FunctionRegistry, SessionState};
use datafusion::logical_expr::{AggregateUDF, ScalarUDF};
use datafusion::prelude::SessionContext;
use udf_runtime::{ErrorKind, Function, FunctionKind, HostNames, Registry};

use crate::aggregate::AggregateFunction;
use crate::planner::ConstantsPlanner;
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
    let mut shadowed = Vec::new();
    for HostNames { function, names, dotted, shadowed: bare, .. } in registry.host_names(is_kept) {
        shadowed.extend(bare.map(|name| (name, function.clone())));
        let scalar = ScalarFunction::new(function.clone());
        // One registration for each name, so that a result column is headed by the name that the query used.
        for name in names.iter().chain([&dotted]) {
            // The optimiser knows some built-ins by name, so a replacement goes by its qualified one.
            let is_replacement = is_taken(&before, registry, name);
            let (shown, aliases) =
                if is_replacement { (names[0].clone(), vec![name.clone()]) } else { (name.clone(), Vec::new()) };
            if is_replacement {
                forget(context, name);
            }
            if function.kind() == FunctionKind::Aggregate {
                context.register_udaf(AggregateUDF::new_from_impl(AggregateFunction::new(
                    function.clone(),
                    shown,
                    aliases,
                )));
                continue;
            }
            context.register_udf(ScalarUDF::new_from_impl(scalar.named(shown, aliases)));
            if function.kind() == FunctionKind::Table {
                context.register_udtf(name, Arc::new(TableFunction(function.clone())));
            }
        }
    }
    context.state_ref().write().register_expr_planner(Arc::new(ConstantsPlanner))?;
    Ok(Registered { shadowed })
}

/// Whether the session has something under `name` other than an earlier registration of the same function.
fn is_taken(state: &SessionState, registry: &Registry, name: &str) -> bool {
    let scalar = state.scalar_functions().get(name).map(|udf| udf.inner().as_ref() as &dyn Any);
    let aggregate = state.aggregate_functions().get(name).map(|udf| udf.inner().as_ref() as &dyn Any);
    let earlier = scalar.and_then(<dyn Any>::downcast_ref).map(ScalarFunction::function);
    match earlier.or_else(|| aggregate.and_then(<dyn Any>::downcast_ref).map(AggregateFunction::function)) {
        Some(earlier) => !registry.function(name).is_ok_and(|ours| ours.qualified_name() == earlier.qualified_name()),
        None => {
            scalar.or(aggregate).is_some()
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

//! SQL in an embedded DataFusion, over linked functions.

mod aggregates;
mod prepared;
mod scalars;
mod tables;
mod volatile;

use datafusion::error::Result;
use datafusion::prelude::SessionContext;
use udf_runtime::{Registry, Value};
use {pig as _, tour as _};

fn session() -> SessionContext {
    registered(SessionContext::new())
}

fn registered(context: SessionContext) -> SessionContext {
    udf_datafusion::register(&context, &Registry::linked().unwrap()).unwrap();
    context
}

/// Each row's values with spaces between them, and the rows with ` | `.
async fn try_rows(context: &SessionContext, sql: &str) -> Result<String> {
    let mut lines = Vec::new();
    for batch in context.sql(sql).await?.collect().await? {
        let columns: Vec<_> = batch.columns().iter().map(|column| Value::from_array(column).unwrap()).collect();
        lines.extend(
            (0..batch.num_rows())
                .map(|row| columns.iter().map(|column| column[row].to_string()).collect::<Vec<_>>().join(" ")),
        );
    }
    Ok(lines.join(" | "))
}

async fn rows(sql: &str) -> String {
    try_rows(&session(), sql).await.unwrap()
}

/// The query fails with all these words, and the next one works.
async fn assert_fails(sql: &str, parts: &[&str]) {
    let context = session();
    let message = try_rows(&context, sql).await.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
    assert_eq!(try_rows(&context, "select tour_gcd(4, 6)").await.unwrap(), "2");
}

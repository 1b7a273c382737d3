//! DataFusion for the benchmarks in Python. Each line in is a query, and each line out its seconds and its numbers, as
//! JSON. The functions are TPC-H's, linked in, or else those of the library that its argument names.

#[path = "../../library/src/mean.rs"]
mod mean;
#[path = "../../library/src/tpch.rs"]
mod tpch;

use std::time::Instant;

use datafusion::prelude::SessionContext;
use udf_runtime::prelude::*;

// DataFusion's own command uses it too, and its built-ins would otherwise be at a disadvantage.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> Result<()> {
    let context = SessionContext::new().enable_url_table();
    // SAFETY: the library is the benchmarks' own.
    let registry =
        std::env::args().nth(1).map_or_else(Registry::linked, |library| unsafe { Registry::load(library) })?;
    udf_datafusion::register(&context, &registry)?;
    for line in std::io::stdin().lines() {
        let (sql, start) = (serde_json::from_str::<String>(&line?)?, Instant::now());
        let batches = context.sql(&sql).await?.collect().await?;
        let (seconds, mut numbers) = (start.elapsed().as_secs_f64(), Vec::new());
        for batch in batches {
            let columns = batch.columns().iter().map(Value::from_array).collect::<Result<Vec<_>, _>>()?;
            numbers
                .extend((0..batch.num_rows()).flat_map(|row| columns.iter().map(move |column| column[row].as_f64())));
        }
        println!("{}", serde_json::json!([seconds, numbers]));
    }
    Ok(())
}

//! Races our aggregates against DataFusion's built-ins, and measures sliding frames and a long table function.

mod memory;

use std::sync::Arc;
use std::time::Instant;

use datafusion::arrow::array::{ArrayRef, Float64Array, Int64Array, RecordBatch};
use datafusion::datasource::MemTable;
use datafusion::prelude::{SessionConfig, SessionContext};
use pig as _;
use tokio::runtime::Runtime;
use udf_runtime::Input;
use udf_runtime::prelude::*;

const ROWS: usize = 10_000_000;
const BATCH: usize = 8192;
const THREADS: usize = 2;
const RUNS: usize = 15;

#[udf(table)]
fn up_to(end: i64) -> std::ops::Range<i64> {
    0..end
}

fn table(rows: usize, partitions: usize) -> Result<Arc<MemTable>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut batches = vec![Vec::new(); partitions];
    for (number, start) in (0..rows).step_by(BATCH).enumerate() {
        let ids = start as i64..rows.min(start + BATCH) as i64;
        let mut longs =
            |below: i64| Arc::new(Int64Array::from_iter_values(ids.clone().map(|_| rng.i64(0..below)))) as ArrayRef;
        let (few, many, n) = (longs(100), longs(100_000), longs(1_000_000));
        let x = Arc::new(Float64Array::from_iter_values(ids.clone().map(|_| rng.f64()))) as ArrayRef;
        // Nullable, as the columns of a file are.
        let columns = [("few", few), ("many", many), ("n", n), ("x", x)].map(|(name, column)| (name, column, true));
        batches[number % partitions].push(RecordBatch::try_from_iter_with_nullable(columns)?);
    }
    Ok(Arc::new(MemTable::try_new(batches[0][0].schema(), batches)?))
}

struct Engine(Runtime, SessionContext);

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    bytes: usize,
}

impl Engine {
    fn answer(&self, sql: &str) -> f64 {
        let batches = self.0.block_on(async { self.1.sql(sql).await?.collect().await }).unwrap();
        Value::from_array(batches[0].column(0)).unwrap()[0].as_f64().unwrap()
    }

    /// The least time and the median peak of each query. They take turns, so that a busy moment harms both alike.
    fn race(&self, queries: &[String; 2], runs: usize) -> [Cost; 2] {
        let mut costs = [Vec::new(), Vec::new()];
        for _ in 0..runs {
            for (sql, costs) in queries.iter().zip(&mut costs) {
                let start = Instant::now();
                let bytes = memory::peak(|| _ = self.answer(sql));
                costs.push(Cost { milliseconds: start.elapsed().as_secs_f64() * 1000.0, bytes });
            }
        }
        costs.map(|mut costs| {
            costs.sort_by_key(|cost| cost.bytes);
            Cost {
                milliseconds: costs.iter().map(|cost| cost.milliseconds).fold(f64::INFINITY, f64::min),
                ..costs[runs / 2]
            }
        })
    }
}

fn grouped(engine: &Engine) {
    println!("{ROWS} rows, {THREADS} threads, best of {RUNS}\n");
    println!("| aggregate | groups | udf, ms | built-in, ms | ratio | peak memory ratio |\n|---|---|---|---|---|---|");
    for (groups, clause) in [("none", ""), ("100", "group by few"), ("100,000", "group by many")] {
        for call in ["count(x)", "sum(n)", "sum(x)", "avg(x)"] {
            let queries =
                ["pig_", ""].map(|prefix| format!("select max(v) from (select {prefix}{call} as v from t {clause})"));
            let [ours, theirs] = queries.each_ref().map(|sql| engine.answer(sql));
            assert!((ours / theirs - 1.0).abs() < 1e-9, "{call}: {ours} is not {theirs}");
            let [ours, theirs] = engine.race(&queries, RUNS);
            let memory = if clause.is_empty() {
                String::new()
            } else {
                format!("{:.2}", ours.bytes as f64 / theirs.bytes as f64)
            };
            let (ours, theirs) = (ours.milliseconds, theirs.milliseconds);
            println!("| {call} | {groups} | {ours:.1} | {theirs:.1} | {:.2} | {memory} |", ours / theirs);
        }
    }
}

fn sliding(engine: &Engine) -> Result<()> {
    const WINDOWED_ROWS: usize = 500_000;
    engine.1.register_table("w", table(WINDOWED_ROWS, 1)?)?;
    let queries = [9, 9999]
        .map(|before| format!("select sum(v) from (select pig_max(x) over (rows {before} preceding) as v from w)"));
    let [short, long] = engine.race(&queries, 3).map(|cost| cost.milliseconds * 1e6 / WINDOWED_ROWS as f64);
    println!("\nsliding max by merge: {short:.0} ns a row at a frame of 10, {long:.0} at 10,000");
    Ok(())
}

fn long_table(registry: &Registry) -> Result<()> {
    for end in [1_000_000i64, 100_000_000] {
        let table = registry.resolve("up_to", &[Type::Long.into()])?.table()?;
        let (chunks, start, mut rows) =
            (table.open(&[Input::Column(Arc::new(Int64Array::from(vec![end])))], 1)?, Instant::now(), 0);
        let bytes = memory::peak(|| rows = chunks.map(|chunk| chunk.unwrap().values.len()).sum());
        println!(
            "table function: {rows} rows from one in {:.2} s, at a peak of {} KiB",
            start.elapsed().as_secs_f64(),
            bytes / 1024
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(THREADS).build()?;
    let mut state =
        SessionContext::new_with_config(SessionConfig::new().with_target_partitions(THREADS)).into_state_builder();
    // With this rule an ungrouped `count` over a table in memory reads no rows at all.
    let rules = datafusion::physical_optimizer::optimizer::PhysicalOptimizer::new().rules;
    state = state.with_physical_optimizer_rules(
        rules.into_iter().filter(|rule| rule.name() != "aggregate_statistics").collect(),
    );
    let (engine, registry) = (Engine(runtime, state.build().into()), Registry::linked()?);
    udf_datafusion::register(&engine.1, &registry)?;
    engine.1.register_table("t", table(ROWS, THREADS)?)?;
    grouped(&engine);
    sliding(&engine)?;
    long_table(&registry)
}

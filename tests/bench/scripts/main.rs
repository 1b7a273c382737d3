//! Script functions beside a bare loop in their own interpreter, and beside Rust. Arguments choose among the engines.

use std::sync::Arc;
use std::time::Instant;

use udf_runtime::arrow::array::{ArrayRef, Int64Array, StringArray};
use udf_runtime::prelude::*;
use udf_runtime::{Argument, Input, RowBuffer, Scalar};
use udf_scripts::{RegisterScript, Script};

const ROWS: usize = 8192;
const BATCHES: usize = 20;
const ROUNDS: usize = 21;
/// Each engine, its script's extension, and how many times its start is timed.
const ENGINES: [(&str, &str, usize); 5] = [
    ("python", "py", ROUNDS),
    ("ruby", "rb", ROUNDS),
    ("groovy", "groovy", 1),
    ("jython", "py", 1),
    ("jruby", "rb", 1),
];

#[udf(name = "add", namespace = "rust")]
fn add_longs(a: i64, b: i64) -> i64 {
    a.wrapping_add(b)
}

#[udf(name = "add", namespace = "rust")]
fn add_texts(a: &str, b: &str, out: &mut StrWriter) {
    out.push_str(a);
    out.push_str(b);
}

fn main() -> Result<()> {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    fastrand::seed(1);
    println!("{ROWS} rows a batch; medians of {ROUNDS} alternating rounds of {BATCHES} batches");
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    for (engine, extension, starts) in ENGINES.into_iter().filter(|(engine, ..)| is_chosen(engine)) {
        println!("\n{engine}");
        let mut times = Vec::new();
        let mut registry = Registry::new();
        for _ in 0..starts {
            registry = Registry::linked()?;
            let path = format!("{}/scripts/race.{extension}", env!("CARGO_MANIFEST_DIR"));
            times.push(seconds(|| {
                let registered = registry.register_script(Script::file(&path)?.using(engine)?)?;
                // Or CPython could run the race in Jython's name.
                registered.warnings().first().map_or(Ok(()), |warning| Err(warning.as_str().into()))
            })?);
        }
        println!("  registering: {:.0} ms", median(times) * 1e3);
        race(&registry, "longs", [longs(), longs()])?;
        race(&registry, "text", [texts(), texts()])?;
        round_trip(&registry)?;
        memory(&registry)?;
        if engine == "python" {
            threads(&registry)?;
        }
    }
    Ok(())
}

fn longs() -> ArrayRef {
    Arc::new(Int64Array::from_iter_values((0..ROWS).map(|_| fastrand::i64(0..1_000_000))))
}

fn texts() -> ArrayRef {
    let word = |_| (0..fastrand::usize(4..=12)).map(|_| fastrand::lowercase()).collect::<String>();
    Arc::new(StringArray::from_iter_values((0..ROWS).map(word)))
}

fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn bound(registry: &Registry, name: &str, inputs: &[Input]) -> Result<Scalar> {
    Ok(registry.resolve(name, &inputs.iter().map(Argument::of).collect::<Result<Vec<_>, _>>()?)?.scalar()?)
}

fn run(function: &Scalar, inputs: &[Input], batches: usize) -> Result<f64> {
    seconds(|| Ok((0..batches).try_for_each(|_| function.call(inputs, ROWS).map(drop))?))
}

fn number(registry: &Registry, name: &str, arguments: &[ArrayRef]) -> Result<f64> {
    Ok(Value::from_array(&registry.call(name, arguments)?)?[0].as_f64().ok_or("not a number")?)
}

fn race(registry: &Registry, title: &str, columns: [ArrayRef; 2]) -> Result<()> {
    let inputs = columns.clone().map(Input::Column);
    let (script, rust) = (bound(registry, "race.add", &inputs)?, bound(registry, "rust.add", &inputs)?);
    assert!(script.call(&inputs, ROWS)? == rust.call(&inputs, ROWS)?, "the script and Rust disagree");

    // The script times its own loop over the same values, which it gets as two bags.
    let mut whole = Vec::new();
    for column in &columns {
        let bag = [Value::Bag(Value::from_array(column)?)];
        whole.push(Value::to_array(&bag, &bag[0].ty())?);
    }
    whole.push(Arc::new(Int64Array::from(vec![BATCHES as i64])));

    let mut rounds = Vec::new();
    for _ in 0..2 * ROUNDS {
        rounds.push([
            run(&script, &inputs, BATCHES)?,
            number(registry, "bare", &whole)? / 1e9,
            run(&rust, &inputs, BATCHES)?,
        ]);
    }
    let warm = &rounds[ROUNDS..];
    let [script, bare, rust] =
        [0, 1, 2].map(|racer| median(warm.iter().map(|round| round[racer] * 1e9 / (ROWS * BATCHES) as f64).collect()));
    println!(
        "  a + b on {title}, ns a row: script {script:.0}, bare loop {bare:.0} ({:.2} times), Rust {rust:.1}",
        script / bare
    );
    Ok(())
}

fn round_trip(registry: &Registry) -> Result<()> {
    const CALLS: usize = 20_000;
    let add = registry.resolve("race.add", &[Type::Long.into(), Type::Long.into()])?.scalar()?;
    let (row, mut buffer) = ([Value::Long(1), Value::Long(2)], RowBuffer::default());
    let taken = seconds(|| Ok((0..CALLS).try_for_each(|_| add.call_row(&row, &mut buffer).map(drop))?))?;
    println!("  a row at a time: {:.0} µs", taken * 1e6 / CALLS as f64);
    Ok(())
}

fn memory(registry: &Registry) -> Result<()> {
    let inputs = [longs(), longs()].map(Input::Column);
    let add = bound(registry, "race.add", &inputs)?;
    let mut resident = Vec::new();
    for rows in [10_000_000, 40_000_000, 50_000_000_usize] {
        run(&add, &inputs, rows.div_ceil(ROWS))?;
        let status = std::fs::read_to_string(format!("/proc/{}/status", number(registry, "pid", &[])?))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
        resident.push(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0);
    }
    println!("  the worker's MiB after 10M, 50M and 100M rows: {resident:.1?}");
    Ok(())
}

fn threads(registry: &Registry) -> Result<()> {
    let inputs = [Input::Column(longs())];
    let collatz = bound(registry, "collatz", &inputs)?;
    let shared_by = |threads: usize| {
        seconds(|| {
            std::thread::scope(|scope| {
                let running: Vec<_> =
                    (0..threads).map(|_| scope.spawn(|| run(&collatz, &inputs, 4 / threads))).collect();
                running.into_iter().try_for_each(|thread| thread.join().map_err(|_| "a thread panicked")?.map(drop))
            })
        })
    };
    let gains = (0..7).map(|_| Ok(shared_by(1)? / shared_by(2)?)).collect::<Result<_>>()?;
    println!("  a CPU-heavy function: two threads give {:.2} times one", median(gains));
    Ok(())
}

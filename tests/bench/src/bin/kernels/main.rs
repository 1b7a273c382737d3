//! Races our kernels against arrow-udf, arrow-rs and loops written by hand. Each must give the same answer.

// arrow-udf's macro names these crates.
extern crate arrow_array_58 as arrow_array;
extern crate arrow_schema_58 as arrow_schema;

mod by_hand;
mod data;
mod rival;

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use data::{Data, ROWS};
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::{ArrayRef, Float64Array};
use udf_runtime::arrow::cast::cast;
use udf_runtime::arrow::schema::DataType;
use udf_runtime::{Argument, Input, Registry, Scalar, Value};

const ROUNDS: usize = 30;
const RUNS_A_ROUND: usize = 10;

struct Race {
    label: &'static str,
    function: &'static str,
    columns: Vec<ArrayRef>,
    rival: rival::Function,
    arrow: Option<by_hand::Function>,
    by_hand: by_hand::Function,
}

fn races(data: &mut Data) -> Vec<Race> {
    let race = |label, function, columns: &[ArrayRef], arrow, by_hand| Race {
        label,
        function,
        columns: columns.to_vec(),
        rival: rival::named(function),
        arrow,
        by_hand,
    };
    let add: by_hand::Function = |columns| arrow_arith::numeric::add(&columns[0], &columns[1]).unwrap();
    let less: by_hand::Function = |columns| Arc::new(arrow_ord::cmp::lt(&columns[0], &columns[1]).unwrap());
    let mix: by_hand::Function = |columns| {
        use udf_runtime::arrow::array::types::Int64Type;
        Arc::new(columns[0].as_primitive::<Int64Type>().unary::<_, Int64Type>(udf_bench::mix))
    };
    let concat: by_hand::Function =
        |columns| arrow_string::concat_elements::concat_elements_dyn(&columns[0], &columns[1]).unwrap();
    let length: by_hand::Function = |columns| arrow_string::length::length(&columns[0]).unwrap();
    let bounded = [data.doubles(0.0, 3.0), data.doubles(0.0, 1.0), data.doubles(2.0, 3.0)];
    vec![
        race("a + b, doubles", "add", &bounded[..2], Some(add), by_hand::add),
        race("clamp, three doubles", "clamp", &bounded, None, by_hand::clamp),
        race("checked add, longs", "checked_add", &[data.longs(0.0), data.longs(0.0)], Some(add), by_hand::checked_add),
        race(
            "the same, 10% nulls",
            "checked_add",
            &[data.longs(0.1), data.longs(0.0)],
            Some(add),
            by_hand::checked_add,
        ),
        race("a < b, longs", "less", &[data.longs(0.0), data.longs(0.0)], Some(less), by_hand::less),
        race("splitmix64 finaliser", "mix", &[data.longs(0.0)], Some(mix), by_hand::mix),
        race("concat by writer", "concat", &[data.texts(), data.texts()], Some(concat), by_hand::concat),
        race("ASCII trim, borrowed", "trim", &[data.texts()], None, by_hand::trim),
        race("byte length", "byte_length", &[data.texts()], Some(length), by_hand::byte_length),
        race("sum of a list", "list_sum", &[data.lists()], None, by_hand::list_sum),
    ]
}

/// The best time of each, in ns a row. They take turns, so that a busy moment harms all alike.
fn best_times(runners: &[&dyn Fn()]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; runners.len()];
    for _ in 0..ROUNDS {
        for (runner, best) in runners.iter().zip(&mut best) {
            for _ in 0..RUNS_A_ROUND {
                let start = Instant::now();
                runner();
                *best = best.min(start.elapsed().as_nanos() as f64 / ROWS as f64);
            }
        }
    }
    best
}

fn bind(registry: &Registry, name: &str, inputs: &[Input]) -> Scalar {
    let arguments: Vec<_> = inputs.iter().map(|input| Argument::of(input).unwrap()).collect();
    registry.resolve(name, &arguments).unwrap().scalar().unwrap()
}

fn runner(scalar: &Scalar, inputs: &[Input]) -> impl Fn() {
    move || drop(black_box(scalar.call(black_box(inputs), ROWS)))
}

/// Gives how many times as fast we are as arrow-udf, and as arrow-rs if it has the function.
fn run(race: &Race, linked: &Registry, loaded: &Registry) -> (f64, Option<f64>) {
    let inputs: Vec<_> = race.columns.iter().cloned().map(Input::Column).collect();
    let (ours, ours_loaded) = (bind(linked, race.function, &inputs), bind(loaded, race.function, &inputs));
    let batch = rival::batch(&race.columns);
    let answer = Value::from_array(&ours.call(&inputs, ROWS).unwrap()).unwrap();
    let others = [
        ours_loaded.call(&inputs, ROWS).unwrap(),
        rival::result(&(race.rival)(&batch).unwrap()),
        (race.by_hand)(&race.columns),
    ];
    for other in others.into_iter().chain(race.arrow.map(|arrow| arrow(&race.columns))) {
        assert!(Value::from_array(&other).unwrap() == answer, "{}: the answers differ", race.label);
    }
    let times = best_times(&[
        &runner(&ours, &inputs),
        &runner(&ours_loaded, &inputs),
        &|| drop(black_box((race.rival)(black_box(&batch)))),
        &|| drop(black_box(race.arrow.map(|arrow| arrow(black_box(&race.columns))))),
        &|| drop(black_box((race.by_hand)(black_box(&race.columns)))),
    ]);
    let [ours, loaded, rival, arrow, by_hand] = times[..] else { unreachable!() };
    let speedups = (rival / ours, race.arrow.map(|_| arrow / ours));
    let arrow = race.arrow.map_or_else(String::new, |_| format!("{arrow:.2}"));
    let (against_hand, extra_microseconds) = (ours / by_hand, (loaded - ours) * ROWS as f64 / 1000.0);
    println!(
        "| {} | {ours:.2} | {rival:.2} | {arrow} | {by_hand:.2} | {against_hand:.2} | {extra_microseconds:+.1} |",
        race.label
    );
    speedups
}

fn other_inputs(data: &mut Data, linked: &Registry) {
    let views = |data: &mut Data| Input::Column(cast(&data.texts(), &DataType::Utf8View).unwrap());
    let extreme = Input::Column(data.extreme_longs());
    let cases = [
        (
            "a + constant",
            "add",
            vec![data.doubles(0.0, 1.0).into(), Input::Constant(Arc::new(Float64Array::from(vec![1.5])))],
        ),
        ("trim, dictionary of 100", "trim", vec![data.dictionary(100).into()]),
        ("trim, Utf8View", "trim", vec![views(data)]),
        ("concat, Utf8View", "concat", vec![views(data), views(data)]),
        ("try_ checked add, half failing", "try_checked_add", vec![extreme.clone(), extreme]),
    ];
    for (label, function, inputs) in cases {
        let scalar = bind(linked, function, &inputs);
        assert_eq!(scalar.call(&inputs, ROWS).unwrap().len(), ROWS);
        println!("| {label} | {:.2} | | | | | |", best_times(&[&runner(&scalar, &inputs)])[0]);
    }
}

fn main() -> udf_runtime::Result<()> {
    let library = format!("deps/{}udf_bench{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    // SAFETY: the library is this package's own.
    let (linked, loaded) =
        (Registry::linked()?, unsafe { Registry::load(std::env::current_exe()?.with_file_name(library)) }?);
    let mut data = Data(fastrand::Rng::with_seed(1));
    println!("ns a row, {ROWS} rows, best of {}\n", ROUNDS * RUNS_A_ROUND);
    println!(
        "| function | udf | arrow-udf | arrow-rs | by hand | udf / by hand | loaded, extra µs a batch |\n|---|---|---|---|---|---|---|"
    );
    let results = races(&mut data).into_iter().map(|race| (run(&race, &linked, &loaded), race));
    // Each function counts once, so the row with nulls is left out.
    let (rival, arrow): (Vec<_>, Vec<_>) =
        results.filter(|(_, race)| race.columns[0].null_count() == 0).map(|(speedups, _)| speedups).unzip();
    other_inputs(&mut data, &linked);
    println!();
    for (name, speedups) in [("arrow-udf", rival), ("arrow-rs", arrow.into_iter().flatten().collect())] {
        let mean = (speedups.iter().map(|speedup| speedup.ln()).sum::<f64>() / speedups.len() as f64).exp();
        println!("{mean:.1} times as fast as {name}, by geometric mean of {} functions", speedups.len());
    }
    Ok(())
}

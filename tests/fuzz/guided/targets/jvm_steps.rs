//! The rows and logs that Java sends are refused, or give output that Java can read. Compacting a log keeps its result.

#![no_main]
#![allow(dead_code, reason = "the modules are the whole of another crate's")]

#[path = "../../../../udf-runtime/hosts/jvm/src/aggregate.rs"]
mod aggregate;
#[path = "../../../../udf-runtime/hosts/jvm/src/call.rs"]
mod call;
#[path = "../../../../udf-runtime/hosts/jvm/src/scalar.rs"]
mod scalar;
#[path = "../../../../udf-runtime/hosts/jvm/src/table.rs"]
mod table;
#[path = "../../../../udf-runtime/hosts/jvm/src/words.rs"]
mod words;

use std::sync::LazyLock;

use call::{COMPACT, EVALUATE, FINISH_WORDS, Limit, MERGE_WORDS, NativeCall, Plan, START_WORDS, UPDATE_WORDS};
use udf_guided::requests::requests;
use udf_guided::{accepted, choose, seeds_of, target};
use udf_runtime::host::Layout;
use udf_runtime::{FunctionKind, Timestamp, Type, Value};

target!(seeds, check);

const MOST_BYTES: usize = 1 << 20;

static PLANS: LazyLock<Vec<Plan>> = LazyLock::new(|| {
    let plan = |(host, request): (&udf_jvm::Host, String)| {
        let udf_jvm::Plan { planned, arguments, constants, result, gives_rows, spells_times } =
            (host.plan)(&request).unwrap();
        Plan { planned, arguments, constants, result, gives_rows, spells_times }
    };
    requests().into_iter().map(plan).collect()
});

fn started(plan: &Plan) -> NativeCall {
    NativeCall::new(plan.clone(), Limit(MOST_BYTES, "it is too large".into()))
}

fn is_aggregate(plan: &Plan) -> bool {
    plan.function().kind() == FunctionKind::Aggregate
}

fn example(ty: &Type) -> Value<'static> {
    let each = |types: &mut dyn Iterator<Item = &Type>| Value::Tuple(types.map(example).collect());
    match ty {
        Type::CharArray => "2024-02-29".into(),
        Type::ByteArray => b"12".as_slice().into(),
        Type::DateTime(Some(at)) => Timestamp::new(1, at.unit, None).into(),
        Type::Tuple(schema) => each(&mut schema.fields().iter().map(|field| &field.ty)),
        Type::Bag(_) | Type::KeyedMap(..) => Value::Bag(vec![example(&ty.element().unwrap())]),
        Type::Map(Some(element)) => Value::Map(vec![("k".into(), example(element))]),
        _ => ["2024-02-29".into(), "10:30".into(), "1 day".into(), Value::Long(2)]
            .into_iter()
            .find_map(|value| value.cast(ty).ok())
            .unwrap(),
    }
}

fn seeds() -> Vec<Vec<u8>> {
    seeds_of(&PLANS, |plan| {
        let mut row = Vec::new();
        for (argument, _) in if plan.constants.is_some() { plan.rows() } else { &plan.arguments } {
            // Pig sends a date as text.
            let ty = if plan.spells_times && *argument.ty() == Type::Date { &Type::CharArray } else { argument.ty() };
            Layout::of(ty).unwrap().write(&example(ty), &mut row).unwrap();
        }
        if !is_aggregate(plan) {
            return vec![row];
        }
        let log = [&[0], &row[..]].concat().repeat(2);
        vec![[compacted(plan, &log).unwrap(), log.clone()].concat(), log]
    })
}

fn compacted(plan: &Plan, log: &[u8]) -> Option<Vec<u8>> {
    let mut call = started(plan);
    let (length, log) = accepted(call.run(COMPACT, log))?.split_first_chunk().unwrap();
    assert_eq!(u64::from_le_bytes(*length), log.len() as u64);
    Some(log.to_vec())
}

fn results(plan: &Plan, call: &mut NativeCall, step: i32, input: &[u8]) -> Option<Vec<Value<'static>>> {
    let mut output = accepted(call.run(step, input))?;
    let mut values = vec![plan.result.read(&mut output).unwrap().into_owned()];
    while plan.gives_rows && !values[values.len() - 1].is_null() {
        values.push(plan.result.read(&mut output).unwrap().into_owned());
    }
    // A cursor follows the rows.
    assert_eq!(output.len(), if plan.gives_rows { size_of::<u64>() } else { 0 });
    Some(values)
}

/// The same bytes as one row of a state that is a few words.
fn check_words(plan: &Plan, row: &[u8]) -> Option<()> {
    let mut call = started(plan);
    accepted(call.run(START_WORDS, &[]))?;
    accepted(call.run(UPDATE_WORDS, row))?;
    accepted(call.run(MERGE_WORDS, &[]))?;
    results(plan, &mut call, FINISH_WORDS, &[]).map(drop)
}

fn check(mut input: &[u8]) -> Option<()> {
    let plan = choose(&PLANS, &mut input)?;
    if is_aggregate(plan) {
        check_words(plan, input.get(1..)?);
    }
    let mut call = started(plan);
    let result = results(plan, &mut call, EVALUATE, input)?;
    if is_aggregate(plan) {
        assert_eq!(results(plan, &mut call, EVALUATE, &compacted(plan, input)?), Some(result));
    }
    Some(())
}

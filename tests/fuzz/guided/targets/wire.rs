//! A worker's reply is refused or gives a valid column, which is the same whether or not it is read in one step.

#![no_main]
#![allow(dead_code, reason = "the modules are the whole of another crate's")]

#[path = "../../../../udf-runtime/scripts/src/memory.rs"]
mod memory;
#[path = "../../../../udf-runtime/scripts/src/named.rs"]
mod named;
#[path = "../../../../udf-runtime/scripts/src/results.rs"]
mod results;
#[path = "../../../../udf-runtime/scripts/src/retyped.rs"]
mod retyped;
#[path = "../../../../udf-runtime/scripts/src/wire/mod.rs"]
mod wire;

use udf_guided::{Sample, TYPES, accepted, choose, seeds_of, target};
use udf_runtime::{Field, Value};
use wire::{Item, Reply, Request};

target!(seeds, check);

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = seeds_of(&*TYPES, |Sample { ty, value }| {
        let (mut packed, mut plain) = (Request::new("ok", 1), Request::new("ok", 1));
        packed.column(&Value::to_array(&[value.clone(), Value::Null], ty).unwrap(), ty).unwrap();
        plain.list(1).value(value, ty).unwrap();
        [packed, plain].map(|mut reply| reply.finish().unwrap()[4..].to_vec())
    });
    // Some packed forms go only to a worker.
    seeds.retain(|seed| check(seed).is_some());
    assert!(seeds.len() > TYPES.len());
    seeds
}

fn check(mut input: &[u8]) -> Option<()> {
    let ty = &choose(&*TYPES, &mut input)?.ty;
    let reply = Reply(input.to_vec());
    let [list] = reply.items().ok()?;
    let (rows, unpacked) = (list.length(), results::unpacked(&list, ty, None));

    let column = |items: &[Item<'_>]| {
        let values = items.iter().map(|item| results::checked(item, &Field::from(ty.clone())));
        accepted(Value::to_array(&values.collect::<Result<Vec<_>, _>>().ok()?, ty))
    };
    let mut items = list.into_list().ok()?;
    let converted = column(&items);
    assert!(unpacked.is_none() || unpacked == converted);
    items.iter_mut().for_each(|item| retyped::retype(item, ty));
    for array in [&unpacked, &converted, &column(&items)].into_iter().flatten() {
        array.to_data().validate_full().unwrap();
        assert_eq!(Some(array.len()), rows);
    }
    converted.map(drop)
}

//! A stored state is refused, or merges to a stored state that gives the same result.
//!
//! No mutation would keep the checksum and the lengths true, so an input lacks them. It is either a state without its
//! checksum, or the header's five texts on a line each, a byte that counts the rest of the header, and all that follows.

#![no_main]

use std::sync::LazyLock;

use udf_guided::functions::{AggregateCall, aggregate_calls};
use udf_guided::{accepted, choose, seeds_of, target};
use udf_runtime::host::Layout;
use udf_runtime::{Aggregate, Type, Value};

target!(seeds, check);

const START: &[u8] = b"UDFS\x01";
const TEXTS: usize = 5;

struct Merges {
    to_result: Aggregate,
    to_state: Aggregate,
    /// A true state.
    stored: Vec<u8>,
}

static MERGES: LazyLock<Vec<Merges>> = LazyLock::new(|| {
    let merges = |call: &AggregateCall| {
        let form = |suffix| AggregateCall::bind(&format!("{}_{suffix}", call.name), [Type::ByteArray]);
        let stored = bytes(call.filled(&call.form("_state")).finish_row(0).unwrap());
        Merges { to_result: form("merge"), to_state: form("merge_state"), stored }
    };
    aggregate_calls().iter().filter(|call| !call.name.ends_with("_by")).map(merges).collect()
});

fn bytes(value: Value<'_>) -> Vec<u8> {
    let Value::ByteArray(bytes) = value else { panic!("{value} is no state") };
    bytes.into_owned()
}

fn seeds() -> Vec<Vec<u8>> {
    seeds_of(&MERGES, |Merges { stored, .. }| {
        let unchecked = &stored[..stored.len() - size_of::<u32>()];
        let (length, rest) = unchecked[START.len()..].split_first_chunk().unwrap();
        let (mut header, state) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let mut line =
            |_| format!("{}\n", Layout::of(&Type::CharArray).unwrap().read(&mut header).unwrap().as_str().unwrap());
        let lines = String::from_iter((0..TEXTS).map(&mut line));
        [unchecked.to_vec(), [lines.as_bytes(), &[header.len() as u8], header, state].concat()]
    })
}

fn with_lengths(input: &[u8]) -> Option<Vec<u8>> {
    let (mut parts, mut header) = (input.splitn(TEXTS + 1, |byte| *byte == b'\n'), Vec::new());
    for text in parts.by_ref().take(TEXTS) {
        Layout::of(&Type::ByteArray).unwrap().write(&text.into(), &mut header).unwrap();
    }
    let (more, rest) = parts.next()?.split_first()?;
    Some([START, &(header.len() as u32 + u32::from(*more)).to_le_bytes(), &header, rest].concat())
}

fn merged(aggregate: &Aggregate, stored: &[&[u8]]) -> Option<Value<'static>> {
    let mut states = aggregate.states(1).unwrap();
    stored.iter().try_for_each(|stored| accepted(states.update_row(&[(*stored).into()], 0)))?;
    accepted(states.finish_row(0))
}

fn check(mut input: &[u8]) -> Option<()> {
    let Merges { to_result, to_state, stored: genuine } = choose(&MERGES, &mut input)?;
    let mut stored = if input.starts_with(&START[..4]) { input.to_vec() } else { with_lengths(input)? };
    stored.extend(crc32fast::hash(&stored).to_le_bytes());

    let result = merged(to_result, &[&stored])?;
    let again = bytes(merged(to_state, &[&stored])?);
    assert_eq!(merged(to_result, &[&again]), Some(result));
    merged(to_state, &[genuine, &stored]);
    merged(to_result, &[&stored, genuine]);
    Some(())
}

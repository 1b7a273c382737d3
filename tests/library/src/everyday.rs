//! UUIDs, JSON, enums, vectors, intervals, other maps and sets.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::net::IpAddr;

use udf_runtime::prelude::*;
use udf_runtime::{Enum, Interval, Json, MapOf};
use uuid::Uuid;

#[udf]
fn next_uuid(id: Uuid) -> Uuid {
    Uuid::from_u128(id.as_u128().wrapping_add(1))
}

#[udf(table)]
fn uuids_from(id: Uuid, count: u8) -> impl Iterator<Item = Uuid> {
    (0..count.into()).map(move |step| Uuid::from_u128(id.as_u128().wrapping_add(step)))
}

struct LastUuid;

#[udf(aggregate)]
impl LastUuid {
    fn update(last: &mut Option<Uuid>, id: Uuid) {
        *last = (*last).max(Some(id));
    }

    fn merge(last: &mut Option<Uuid>, other: &Option<Uuid>) {
        *last = (*last).max(*other);
    }

    fn finish(last: &Option<Uuid>) -> Option<Uuid> {
        *last
    }
}

#[udf]
fn wrapped_json(document: serde_json::Value) -> serde_json::Value {
    serde_json::json!({ "in": document })
}

#[udf]
fn json_text(document: serde_json::Value) -> String {
    document.to_string()
}

#[udf]
fn json_sum(numbers: Json<Vec<i32>>) -> i64 {
    numbers.iter().copied().map(i64::from).sum()
}

#[derive(Enum, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Level {
    Low,
    #[variant(rename = "so'so")]
    Middle,
    High,
}

#[udf]
fn raised(level: Level) -> Level {
    if level == Level::Low { Level::Middle } else { Level::High }
}

#[udf]
fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum()
}

#[udf]
fn turned([x, y, z]: [f32; 3]) -> [f32; 3] {
    [y, z, x]
}

#[udf]
fn float_count(floats: Bag<f32>) -> usize {
    floats.len()
}

#[udf]
fn doubled_interval(span: Interval) -> Result<Interval, Overflow> {
    let (months, days) = (span.months.try_mul(2)?, span.days.try_mul(2)?);
    Ok(Interval { months, days, nanoseconds: span.nanoseconds.try_mul(2)? })
}

#[udf]
fn interval_text(span: Interval) -> String {
    span.to_string()
}

#[udf]
fn inverted(map: HashMap<i64, i64>) -> BTreeMap<i64, i64> {
    BTreeMap::from_iter(map).into_iter().map(|(key, value)| (value, key)).collect()
}

#[udf]
fn is_loopback(address: IpAddr) -> bool {
    address.is_loopback()
}

#[udf]
fn letter_at(text: &str, position: usize) -> Option<char> {
    text.chars().nth(position)
}

#[derive(Record, Clone)]
struct Everything {
    id: Uuid,
    #[record(rename = "all levels")]
    levels: Vec<Level>,
    corners: Vec<[f32; 2]>,
    spans: MapOf<BTreeMap<Uuid, Interval>>,
    counts: MapOf<BTreeMap<Level, i64>>,
    document: Option<serde_json::Value>,
}

/// Each of the types, inside a container.
#[udf]
fn everything(n: i32) -> Everything {
    let id = Uuid::from_u128(u128::MAX - u128::from(n.unsigned_abs()));
    Everything {
        id,
        levels: vec![Level::High, Level::Low],
        corners: vec![[n as f32, 0.5], [2.0, 3.0]],
        spans: MapOf([(id, Interval { months: n, days: -1, nanoseconds: 1000 })].into()),
        counts: MapOf([(Level::Middle, 1)].into()),
        document: Some(serde_json::json!([n, "é"])),
    }
}

#[udf]
fn everything_text(all: Everything) -> String {
    let spans = Vec::from_iter(all.spans.iter().map(|(id, span)| format!("{id}: {span}")));
    let (is_high, counts) =
        (Vec::from_iter(all.levels.iter().map(|level| *level == Level::High)), all.counts.get(&Level::Middle));
    format!("{} {is_high:?} {:?} {spans:?} {counts:?} {}", all.id, all.corners, all.document.unwrap_or_default())
}

#[derive(Record, Default)]
struct Seen {
    counts: HashMap<i64, i64>,
    words: HashSet<String>,
    highest: Option<Level>,
    sums: [f64; 2],
    lengths: Json<BTreeSet<usize>>,
}

struct SeenWords;

/// Has each of the types in its state.
#[udf(aggregate, storable)]
impl SeenWords {
    fn update(seen: &mut Seen, word: &str) {
        *seen.counts.entry(word.len() as i64).or_default() += 1;
        seen.words.insert(word.to_owned());
        seen.highest = seen.highest.max(Some(if word.len() > 2 { Level::High } else { Level::Low }));
        seen.sums = [seen.sums[0] + 1.0, seen.sums[1] + word.len() as f64];
        seen.lengths.insert(word.len());
    }

    fn merge(seen: &mut Seen, other: &Seen) {
        other.counts.iter().for_each(|(length, count)| *seen.counts.entry(*length).or_default() += count);
        seen.words.extend(other.words.iter().cloned());
        seen.highest = seen.highest.max(other.highest);
        seen.sums = [seen.sums[0] + other.sums[0], seen.sums[1] + other.sums[1]];
        seen.lengths.extend(other.lengths.iter());
    }

    fn finish(seen: &Seen) -> String {
        let (counts, is_high) = (BTreeMap::from_iter(&seen.counts), seen.highest == Some(Level::High));
        format!("{counts:?} {:?} {is_high} {:?} {:?}", BTreeSet::from_iter(&seen.words), seen.sums, seen.lengths.0)
    }
}

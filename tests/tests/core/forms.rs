//! Order, stored states, defaults, scratch and batches, through the registry and through the C ABI.

use std::sync::Mutex;

use udf_fuzz::Rng;
use udf_runtime::abi::round_trip;
use udf_runtime::host::{omitting, place};
use udf_runtime::tester::{Tester, Verdict};
use udf_runtime::{Aggregate, Argument, ErrorKind, GroupStates, Groups, Scalar, Scratch};

use crate::support::*;

struct Spelled;

#[udf(aggregate, ordered)]
impl Spelled {
    fn update(text: &mut String, part: Value, #[udf(default = " ")] after: &str) {
        *text += &format!("{part}{after}");
    }

    fn finish(text: &str) -> &str {
        text.trim_end()
    }
}

struct Capped(i64);

#[udf(aggregate, storable)]
impl Capped {
    fn new(#[udf(default = 100)] cap: i64, floor: Option<i64>) -> Self {
        Self(cap.max(floor.unwrap_or(i64::MIN)))
    }

    fn update(&self, all: &mut Vec<i64>, x: i64) {
        all.push(x.min(self.0));
    }

    fn merge(all: &mut Vec<i64>, other: &[i64]) {
        all.extend(other);
    }

    fn finish(all: &[i64]) -> i64 {
        all.iter().fold(0, |sum, x| sum.wrapping_add(*x))
    }
}

/// The author's own function of a derived name.
#[udf]
fn capped_merge_state() -> i64 {
    7
}

fn both_registries() -> [Registry; 2] {
    [REGISTRY.clone(), round_trip(&REGISTRY).unwrap()]
}

fn one(registry: &Registry, name: &str, arrays: &[ArrayRef]) -> Result<Value<'static>, udf_runtime::Error> {
    Ok(read(&registry.call(name, arrays)?).remove(0))
}

fn of_longs(name: &str) -> Aggregate {
    REGISTRY.resolve(name, &[Type::Long.into()]).unwrap().aggregate().unwrap()
}

fn add(states: &mut GroupStates, group: usize, rows: std::ops::Range<i64>) {
    let count = rows.clone().count();
    states.update(&[column("long", rows.map(Value::from).collect())], count, Groups::One(group), None).unwrap();
}

#[test]
fn by_puts_null_keys_last_and_breaks_ties_by_the_arguments_in_any_order_of_arrival() {
    let mut rows = [(NULL, 1.0), (2.0.into(), 0.0), (2.0.into(), -0.0), (f64::NAN.into(), 5.0), ((-1e300).into(), 9.0)];
    let mut rng = udf_fuzz::rng();
    for registry in both_registries() {
        for _ in 0..20 {
            rng.shuffle(&mut rows);
            let keys = array("double", rows.iter().map(|row| row.0.clone()).collect());
            let parts = array("double", rows.iter().map(|row| row.1.into()).collect());
            assert_eq!(one(&registry, "spelled_by", &[keys, parts]), Ok("9.0 0.0 -0.0 5.0 1.0".into()));
        }
    }
}

#[test]
fn by_sorts_as_values_compare() {
    type Maker = fn(&mut Rng) -> Value<'static>;
    let makers: [(&str, Maker); 5] = [
        ("long", |rng| (i64::MAX / rng.i64(1..3) * rng.i64(-1..=1) - rng.i64(0..2)).into()),
        ("chararray", |rng| format!("{}{}", "prefix, long".repeat(rng.usize(..2)), rng.char('a'..'ü')).into()),
        ("bigdecimal(10,2)", |rng| Decimal::new(rng.i128(-999..999), 2).into()),
        ("datetime(ns)", |rng| {
            Timestamp::new(rng.i64(-2..2) * (1 << 60) + rng.i64(-9..9), TimeUnit::Nanosecond, None).into()
        }),
        ("(long,chararray)", |rng| Value::Tuple(values![rng.i64(0..3), rng.char('a'..='z').to_string()])),
    ];
    let mut rng = udf_fuzz::rng();
    for (ty, make) in makers {
        let keys: Vec<Value> = (0..200).map(|_| make(&mut rng)).collect();
        let mut order: Vec<i64> = (0..200).collect();
        let arrays = [array(ty, keys.clone()), array("long", order.iter().map(|row| (*row).into()).collect())];
        order.sort_by_key(|row| &keys[*row as usize]);
        let expected = order.iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
        assert_eq!(one(&REGISTRY, "spelled_by", &arrays), Ok(expected.into()), "{ty}");
    }
}

#[test]
fn states_with_no_merge_refuse_to_merge() {
    let mut states = of_longs("spelled").states(2).unwrap();
    let partial = states.partials(Groups::One(1)).unwrap();
    for error in [states.combine(0, None, 1), states.merge(&partial, Groups::One(0))] {
        assert_says(error.unwrap_err(), &["spelled", "has no `merge`"]);
    }
    assert_says(of_longs("spelled").distinct().unwrap_err(), &["DISTINCT would lose the order"]);
}

#[test]
fn combinable_states_give_each_frame_whatever_frame_came_before() {
    let (aggregate, mut rng) = (of_longs("spelled").combinable().unwrap(), udf_fuzz::rng());
    let (mut nodes, mut frame) = (aggregate.states(8).unwrap(), aggregate.states(1).unwrap());
    (0..8).for_each(|node| add(&mut nodes, node as usize, node * 4..node * 4 + 4));
    let mut end = 0;
    for _ in 0..300 {
        let start = if rng.usize(..5) == 0 { rng.i64(0..4) } else { 0 };
        end = if rng.usize(..5) == 0 { rng.i64(start..=32) } else { (end + rng.i64(0..3)).clamp(start, 32) };
        frame.reset(0).unwrap();
        let mut next = start;
        while next < end {
            if next % 4 == 0 && next + 4 <= end && rng.bool() {
                frame.combine(0, Some(&nodes), next as usize / 4).unwrap();
                next += 4;
            } else {
                add(&mut frame, 0, next..next + 1);
                next += 1;
            }
        }
        let expected = (start..end).map(|row| row.to_string()).collect::<Vec<_>>().join(" ");
        assert_eq!(frame.finish_row(0), Ok(expected.into()));
    }
}

static UPDATES: Mutex<usize> = Mutex::new(0);

struct Tallied;

#[udf(aggregate, ordered, check(skip))]
impl Tallied {
    fn update(last: &mut i64, x: i64) {
        *UPDATES.lock().unwrap() += 1;
        *last = x;
    }

    fn finish(last: &i64) -> i64 {
        *last
    }
}

#[test]
fn a_running_frame_of_combinable_states_runs_each_row_once() {
    let aggregate = of_longs("tallied").combinable().unwrap();
    let (mut nodes, mut frame) = (aggregate.states(25).unwrap(), aggregate.states(1).unwrap());
    (0..25).for_each(|node| add(&mut nodes, node as usize, node * 16..node * 16 + 16));
    for end in 1..=400 {
        frame.reset(0).unwrap();
        (0..end as usize / 16).for_each(|node| frame.combine(0, Some(&nodes), node).unwrap());
        add(&mut frame, 0, end / 16 * 16..end);
        assert_eq!(frame.finish_row(0), Ok((end - 1).into()));
    }
    assert_eq!(*UPDATES.lock().unwrap(), 400);
}

fn capped_state(registry: &Registry, rows: Vec<Value>, constants: &[Value]) -> Value<'static> {
    let mut arrays = vec![array("long", rows)];
    arrays.extend(constants.iter().map(|constant| array("long", vec![constant.clone()])));
    one(registry, "capped_state", &arrays).unwrap()
}

#[test]
fn states_merge_however_their_calls_spelled_the_same_constants() {
    for registry in both_registries() {
        let spellings = [values![], values![100i64], values![100i64, NULL]];
        let states = spellings.map(|constants| capped_state(&registry, values![1i64, 500i64], &constants));
        assert_eq!(one(&registry, "capped_merge", &[array("bytearray", states.to_vec())]), Ok(303i64.into()));
        assert_eq!(one(&registry, "capped_merge", &[array("bytearray", values![NULL, NULL])]), Ok(NULL));
    }
}

#[test]
fn a_derived_name_gives_way_and_a_missing_one_says_why() {
    for registry in both_registries() {
        assert_eq!(one(&registry, "capped_merge_state", &[]), Ok(7i64.into()));
        assert!(registry.derived().all(|function| function.name() != "capped_merge_state"));
        assert_says(registry.function("capped_by").unwrap_err(), &["only if it is marked `ordered`"]);
    }
}

#[test]
fn fuzz_a_damaged_stored_state_is_refused() {
    let Value::ByteArray(whole) = capped_state(&REGISTRY, values![1i64, 2i64], &[]) else { panic!("it is not bytes") };
    let merged = |bytes: Vec<u8>| one(&REGISTRY, "capped_merge", &[array("bytearray", values![bytes, NULL])]);
    for length in 0..whole.len() {
        assert_says(merged(whole[..length].to_vec()).unwrap_err(), &["cut short"]);
    }
    assert_says(merged([b"UDFS\x02", &whole[5..]].concat()).unwrap_err(), &["in format 2", "only format 1"]);
    assert_says(merged(b"hello".to_vec()).unwrap_err(), &["not a stored state"]);
    let mut rng = udf_fuzz::rng();
    for _ in 0..2000 {
        let mut damaged = udf_fuzz::damaged_bytes(&whole, &mut rng);
        assert!(damaged == *whole || merged(damaged.clone()).is_err());
        // With a checksum that fits, the damage reaches the parser.
        damaged.truncate(damaged.len().saturating_sub(4));
        damaged.extend(crc32fast::hash(&damaged).to_le_bytes());
        assert_ne!(merged(damaged).map_err(|error| error.kind()), Err(ErrorKind::Panic));
    }
}

#[udf]
fn framed(text: &str, #[udf(default = "<")] open: &str, #[udf(default = None)] close: Option<&str>) -> String {
    format!("{open}{text}{}", close.unwrap_or("|"))
}

#[test]
fn defaults_fill_the_last_places_and_those_that_names_pass_over() {
    let text = column("chararray", values!["a", NULL]);
    assert_eq!(call("framed", std::slice::from_ref(&text)), values!["<a|", NULL]);
    assert_eq!(call("framed", &[text.clone(), constant("[")]), values!["[a|", NULL]);
    for registry in both_registries() {
        let (function, types) =
            (registry.function("framed").unwrap(), [Type::CharArray.into(), Type::CharArray.into()]);
        let placing = place(function, &[Some("CLOSE"), Some("text")], &types).unwrap();
        assert_eq!(placing.order, [1, 0]);
        for function in [placing.function, omitting(function, &[1]).unwrap()] {
            let results = function.resolve(&types).unwrap().scalar().unwrap().call(&[text.clone(), constant(">")], 2);
            assert_eq!(read(&results.unwrap()), values!["<a>", NULL]);
        }
        let refusal = place(function, &[Some("open")], &types[..1]).unwrap_err();
        assert_says(refusal, &["framed(text, open = '<', close = NULL)"]);
    }
}

#[udf(check(skip))]
fn rows_seen(x: i64, seen: &mut Scratch<i64>) -> i64 {
    **seen += 1;
    assert!(x >= 0);
    **seen
}

#[test]
fn a_scratch_is_one_calls_on_one_thread_and_a_panic_empties_it() {
    let bind = || REGISTRY.resolve("rows_seen", &[Argument::column(Type::Long)]).unwrap().scalar().unwrap();
    let seen = |scalar: &Scalar, x: i64| scalar.call(&[column("long", values![x])], 1).map(|all| read(&all));
    let scalar = bind();
    assert_eq!([seen(&scalar, 0), seen(&scalar, 0), seen(&bind(), 0)], [1i64, 2, 1].map(|n| Ok(values![n])));
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| seen(&scalar, 0)).join().unwrap()), Ok(values![1i64]));
    assert!(seen(&scalar, -1).is_err());
    assert_eq!(seen(&scalar, 0), Ok(values![1i64]));
}

/// Each row's whole batch.
#[udf(batch = 2, check(skip))]
fn batch_of(texts: &[&str], numbers: &[Option<i64>]) -> Vec<String> {
    vec![format!("{texts:?}{numbers:?}").replace(['"', ' '], ""); texts.len()]
}

#[test]
fn a_batch_has_no_strict_null_and_no_repeated_row() {
    let texts = column("chararray", values!["a", NULL, "a", "a", "b"]);
    let inputs = [texts, column("long", values![1i64, 1i64, NULL, 1i64, 1i64])];
    let (first, second) = ("[a,a][Some(1),None]", "[b][Some(1)]");
    assert_eq!(call_batch("batch_of", &inputs, 5), Ok(values![first, NULL, first, first, second]));
}

struct Hidden;

#[udf(secret, check(skip))]
impl Hidden {
    fn new(key: &str) -> Result<Self> {
        if key.len() < 4 { Ok(Self) } else { Err(format!("{key} is too long").into()) }
    }

    fn eval(address: &str, day: NaiveDate) -> Result<i64> {
        let (user, domain) = address.split_once('@').ok_or("no at sign")?;
        Err(format!("the domain {} doesn't know {user:?} on {day}", domain.to_uppercase()).into())
    }
}

#[test]
fn a_secret_functions_messages_have_no_part_of_its_arguments() {
    for registry in both_registries() {
        let refusal = |day: &str, key: &str| {
            let arrays = ["o'hara@example.org", day, key].map(|text| array("chararray", values![text.to_owned()]));
            registry.call("hidden", &arrays).unwrap_err().to_string()
        };
        assert_eq!(
            refusal("2020-01-02", "k"),
            "core.hidden failed: the domain ***.*** doesn't know *** on ***-***-***"
        );
        assert_eq!(refusal("2020-01-02", "sesame"), "core.hidden(chararray, chararray, ***): *** is too long");
        assert!(!refusal("someday", "k").contains("someday"));
    }
}

#[udf(batch = 8, secret, check(skip))]
fn hidden_batch(names: &[&str]) -> Vec<Result<i64, String>> {
    names.iter().map(|_| Err(format!("none of {}", names.join(" ").to_uppercase()))).collect()
}

struct HiddenRows;

#[udf(aggregate, ordered, secret, check(skip))]
impl HiddenRows {
    fn update(seen: &mut String, name: &str) {
        seen.push_str(name);
    }

    fn finish(seen: &String) -> Result<i64> {
        Err(format!("cannot finish {seen}").into())
    }
}

#[test]
fn a_secret_functions_messages_have_no_part_of_other_rows() {
    for registry in both_registries() {
        let names = array("chararray", values!["alice", "Straße"]);
        let batch = registry.call("hidden_batch", std::slice::from_ref(&names)).unwrap_err();
        assert_eq!(batch.to_string(), "core.hidden_batch failed: none of *** ***");
        let sorted = registry.call("hidden_rows_by", &[names.clone(), names]).unwrap_err();
        assert!(sorted.to_string().ends_with("it may repeat any row of a secret aggregate"), "{sorted}");
    }
}

#[test]
fn the_tester_takes_its_options_from_the_source() {
    for registry in both_registries() {
        let named = ["spelled", "capped", "framed"].into_iter().fold(Tester::new(&registry), Tester::only);
        named.clone().rounds(6).check();
        let report = named.skip("spelled").skip("capped").rounds(1).run().unwrap();
        let skipped = report.findings().iter().filter(|finding| finding.verdict() == Verdict::Skipped);
        assert_eq!((report.passed(), skipped.count()), (true, 5));
        assert!(registry.function("hidden").unwrap().overloads()[0].properties().is_unchecked);
    }
}

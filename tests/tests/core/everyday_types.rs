//! UUIDs, JSON, enums, vectors, intervals, maps and sets, by batch and by row, directly and through the C ABI.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::net::SocketAddr;

use udf_runtime::abi::round_trip;
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::Float32Type;
use udf_runtime::chrono::FixedOffset;
use udf_runtime::tester::Tester;
use udf_runtime::{Argument, Enum, Interval, Json, MapOf, Parsed, Signature, Text, TryFromArg, best_fit};
use uuid::Uuid;

use crate::support::*;

#[derive(Enum, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Size {
    Small,
    Large,
}

#[udf]
fn other_size(size: Size) -> Size {
    if size == Size::Small { Size::Large } else { Size::Small }
}

#[udf(check(skip))]
fn address_of(numbers: &[f32]) -> usize {
    numbers.as_ptr().addr()
}

#[derive(Record)]
struct Mixed {
    id: Uuid,
    #[record(rename = "Sizes")]
    sizes: HashSet<Size>,
    #[record(skip)]
    cache: Vec<String>,
    vectors: Vec<Option<[i16; 2]>>,
    by_day: MapOf<HashMap<NaiveDate, Option<Interval>>>,
    by_id: MapOf<BTreeMap<Uuid, serde_json::Value>>,
}

#[udf]
fn same_mixed(mixed: Mixed) -> Option<Mixed> {
    mixed.cache.is_empty().then_some(mixed)
}

#[udf]
fn longest<'a>(first: (&'a [f64], bool), named: Map<&'a [f64]>, others: Rest<Vec<&'a [f64]>>) -> &'a [f64] {
    let all = named.iter().map(|(_, numbers)| numbers).chain(others.iter().flatten());
    all.fold(first.0, |longest, other| if other.len() > longest.len() { other } else { longest })
}

struct Weighted(Vec<f32>);

#[udf(aggregate, storable)]
impl Weighted {
    fn new(weights: &[f32], _: Size) -> Self {
        Self(weights.to_vec())
    }

    fn update(&self, counts: &mut BTreeMap<Size, usize>, numbers: &[f32], size: Size) {
        *counts.entry(size).or_default() += numbers.iter().zip(&self.0).filter(|(x, weight)| x > weight).count();
    }

    fn merge(counts: &mut BTreeMap<Size, usize>, other: &BTreeMap<Size, usize>) {
        other.iter().for_each(|(size, count)| *counts.entry(*size).or_default() += count);
    }

    fn finish(counts: &BTreeMap<Size, usize>) -> Option<BTreeMap<Size, usize>> {
        Some(counts.clone())
    }
}

#[udf(table)]
fn documents(id: Uuid, span: Interval, sizes: BTreeSet<Size>) -> impl Iterator<Item = (Uuid, Interval, Json<bool>)> {
    sizes.into_iter().map(move |size| (id, span, Json(size == Size::Large)))
}

fn both_registries() -> [Registry; 2] {
    [REGISTRY.clone(), round_trip(&REGISTRY).unwrap()]
}

#[test]
fn the_types_keep_the_testers_laws_in_containers_constants_and_states() {
    for registry in both_registries() {
        let names = ["other_size", "same_mixed", "longest", "weighted", "documents"];
        let report = names.into_iter().fold(Tester::new(&registry), Tester::only).rounds(12).run().unwrap();
        assert!(report.passed() && !report.to_string().contains("SKIP"), "{report}");
    }
}

#[test]
fn a_record_shows_its_renamed_fields_and_not_its_skipped_ones() {
    let output = REGISTRY.function("same_mixed").unwrap().overloads()[0].output().unwrap().to_string();
    let expected =
        "(id:uuid,Sizes:{(enum('Small','Large'))},vectors:{(smallint[2])},by_day:[date#interval],by_id:[uuid#json])";
    assert_eq!((output.as_str(), expected.parse::<Type>().unwrap().to_string()), (expected, expected.to_owned()));
}

#[test]
fn the_new_words_are_still_names_in_a_schema() {
    let schema: Schema = "json,uuid,interval,enum,doc:json".parse().unwrap();
    assert_eq!(schema.to_string(), "json:bytearray,uuid:bytearray,interval:bytearray,enum:bytearray,doc:json");
    for (text, cause) in [("float[0]", "1 to 100000"), ("enum('a','a')", "twice"), ("enum", "the variants")] {
        assert_says(text.parse::<Type>().unwrap_err(), &[cause]);
    }
}

#[test]
fn a_slice_is_the_columns_own_memory() {
    let vectors = vec![Value::Bag(values![1.0, 2.0]), NULL, Value::Bag(values![3.0, 4.0])];
    for (registry, ty) in
        both_registries().iter().flat_map(|registry| [(registry, "{(float)}"), (registry, "float[2]")])
    {
        let column = array(ty, vectors.clone());
        let numbers =
            column.as_fixed_size_list_opt().map_or_else(|| column.as_list::<i32>().values(), |list| list.values());
        let start = numbers.as_primitive::<Float32Type>().values().as_ptr().addr() as i64;
        assert_eq!(read(&registry.call("address_of", &[column]).unwrap())[0], start.into(), "{ty}");
    }
}

#[test]
fn an_argument_keeps_the_overload_that_it_has_in_an_engine_without_its_type() {
    for (given, overloads, winner) in [
        ("interval", ["duration", "any"], "duration"),
        ("interval", ["duration(us)", "duration"], "duration(us)"),
        ("interval", ["duration", "interval"], "interval"),
        ("duration(us)", ["duration", "interval"], "duration"),
        ("uuid", ["chararray", "bytearray"], "chararray"),
        ("uuid", ["chararray", "uuid"], "uuid"),
        ("chararray", ["chararray", "json"], "chararray"),
        ("chararray", ["any", "json"], "json"),
        ("{(float)}", ["float[]", "double[]"], "float[]"),
        ("{(double)}", ["float[]", "double[]"], "double[]"),
        ("{(float)}", ["float[]", "{(float)}"], "{(float)}"),
    ] {
        let signatures = overloads.map(|text| text.parse::<Signature>().unwrap());
        assert_eq!(overloads[best_fit(&signatures, &[given.parse().unwrap()]).unwrap()], winner, "{given}");
    }
}

struct Even(i64);

impl TryFromArg for Even {
    type Arg<'a> = i64;

    fn try_from_arg(n: i64) -> Result<Self> {
        if n % 2 == 0 { Ok(Self(n)) } else { Err("it is odd".into()) }
    }
}

#[udf]
fn halved(n: Even) -> i64 {
    n.0 / 2
}

#[udf]
fn next_port(mut address: Parsed<SocketAddr>) -> Text<SocketAddr> {
    let port = address.port().wrapping_add(1);
    address.set_port(port);
    Text(*address)
}

#[udf]
fn nearest(count: usize, letter: char, bytes: [u8; 2], at: DateTime<FixedOffset>) -> (usize, char, [u8; 2], String) {
    (count.saturating_mul(2), letter, bytes, at.to_rfc3339())
}

#[test]
fn what_a_type_cannot_hold_fails_its_row() {
    assert_says(refusal("halved", &[column("long", values![2, 3])]), &["halved(3) failed: it is odd"]);
    assert_eq!(call("try_halved", &[column("long", values![3, 4, 5])]), [NULL, 2.into(), NULL]);
    let addresses = column("chararray", values!["[::1]:80", "80"]);
    assert_says(refusal("next_port", std::slice::from_ref(&addresses)), &["cannot read '80' as SocketAddr"]);
    assert_eq!(call("try_next_port", &[addresses]), ["[::1]:81".into(), NULL]);

    let inputs = |count: i64, letter: &'static str, bytes: &'static [u8]| {
        let at = column("datetime(s,'Asia/Kolkata')", values!["2025-01-01T00:00:00Z"]);
        [constant(count), constant(letter), constant(bytes), at]
    };
    assert_eq!(call("nearest", &inputs(1, "é", b"ab"))[0].to_string(), "(2, 'é', b'ab', '2025-01-01T05:30:00+05:30')");
    assert_says(refusal("nearest", &inputs(-1, "a", b"ab")), &["-1 is out of range for usize"]);
    assert_says(refusal("nearest", &inputs(i64::MAX, "a", b"ab")), &["does not fit the type long"]);
    assert_says(refusal("nearest", &inputs(1, "ab", b"ab")), &["cannot read 'ab' as char"]);
    assert_says(refusal("nearest", &inputs(1, "a", b"abc")), &["there are 3 bytes, not 2"]);
}

#[udf]
fn even_pairs(_: Even, _: (Even, i64), later: Option<(Even, i64)>) -> bool {
    later.is_some()
}

#[test]
fn a_row_that_counts_as_null_cannot_fail() {
    let pair = |second: Value<'static>| column("(long,long)", vec![Value::Tuple(vec![3.into(), second])]);
    assert_eq!(call("even_pairs", &[constant(3_i64), pair(NULL), pair(1.into())]), [NULL]);
    let even = column("(long,long)", vec![Value::Tuple(values![2, 1])]);
    assert_eq!(call("even_pairs", &[constant(2_i64), even, pair(NULL)]), [false.into()]);
}

#[test]
fn a_biginteger_column_reaches_a_long_when_nothing_else_fits() {
    let sums = column("biginteger", values![4, i128::from(i64::MAX) + 1]);
    assert_eq!(call("try_halved", std::slice::from_ref(&sums)), [2.into(), NULL]);
    assert_says(refusal("halved", &[sums]), &["9223372036854775808 does not fit the type long"]);
    assert!(REGISTRY.resolve("halved", &[Argument::from(Value::from(i128::from(i64::MAX) + 1))]).is_err());
}

#[test]
fn an_interval_reads_back_from_its_text() {
    let mut rng = udf_fuzz::Rng::with_seed(14);
    for shift in (0..2000).map(|round| round % 32) {
        let span = Interval {
            months: rng.i32(..) >> shift,
            days: rng.i32(..) >> shift,
            nanoseconds: rng.i64(..) >> (2 * shift),
        };
        assert_eq!(Value::from(span.to_string()).cast(&Type::Interval).unwrap(), span.into());
    }
}

#[test]
fn days_follow_the_clocks_and_hours_do_not() {
    let noon = Timestamp::new(1_743_246_000, TimeUnit::Second, Some("Europe/Berlin".parse().unwrap()));
    let after = |days, hours: i64| Interval { months: 0, days, nanoseconds: hours * 3_600_000_000_000 }.add_to(noon);
    assert_eq!([after(1, 0), after(0, 24)].map(|at| at.unwrap().hour()), [12, 13]);
}

//! Each type as an argument, a result, a state and a table's row, with the Rust value as the oracle.

use std::collections::{BTreeMap, HashMap};

use udf_runtime::prelude::*;
use udf_runtime::tester::Tester;
use udf_runtime::{Argument, Groups, Input, RowBuffer};

use crate::{column, library};

/// What a Rust value means, written apart from the runtime's own conversions.
trait Meaning {
    fn meaning(&self) -> Value<'static>;
}

macro_rules! scalars {
    ($($rust:ty),*) => {$(
        impl Meaning for $rust {
            fn meaning(&self) -> Value<'static> {
                self.to_owned().into()
            }
        }
    )*};
}

scalars!(bool, i8, i16, i32, i64, i128, u16, u32, u64, f32, f64, Decimal, String, Vec<u8>);
scalars!(NaiveDate, NaiveTime, TimeDelta, Timestamp, NaiveDateTime, DateTime<Utc>);

impl<T: Meaning> Meaning for Option<T> {
    fn meaning(&self) -> Value<'static> {
        self.as_ref().map_or(Value::Null, T::meaning)
    }
}

impl<T: Meaning> Meaning for Vec<T> {
    fn meaning(&self) -> Value<'static> {
        Value::Bag(self.iter().map(T::meaning).collect())
    }
}

impl<T: Meaning> Meaning for BTreeMap<String, T> {
    fn meaning(&self) -> Value<'static> {
        Value::Map(self.iter().map(|(key, value)| (key.clone().into(), value.meaning())).collect())
    }
}

impl<A: Meaning, B: Meaning> Meaning for (A, B) {
    fn meaning(&self) -> Value<'static> {
        Value::Tuple(vec![self.0.meaning(), self.1.meaning()])
    }
}

#[derive(Clone, Debug, Record)]
#[allow(non_snake_case, reason = "a field's letter case must be kept")]
struct Stop {
    Name: Option<String>,
    times: Vec<NaiveTime>,
    place: Option<(f32, u8)>,
}

impl Meaning for Stop {
    fn meaning(&self) -> Value<'static> {
        let place = self.place.map(|(x, floor)| Value::Tuple(vec![x.into(), floor.into()]));
        Value::Tuple(vec![self.Name.meaning(), self.times.meaning(), place.into()])
    }
}

fn read(array: &udf_runtime::arrow::array::ArrayRef) -> Vec<Value<'static>> {
    Value::from_array(array).unwrap()
}

/// `cases` pairs each value with what the plain Rust function `describe` says of it.
fn assert_carried(namespace: &str, ty: &str, cases: Vec<(Value<'static>, String)>) {
    let registry = library(namespace);
    let (mut values, mut descriptions): (Vec<_>, Vec<_>) =
        cases.into_iter().map(|(value, text)| (value, text.into())).unzip();
    let pairs = values.iter().map(|value| Value::Tuple(vec![value.clone(), value.clone()]));
    let mut rows: Vec<_> = pairs.map(|pair| Value::Bag(vec![pair; 2])).collect();
    let gathered = Value::Bag(values.iter().map(|value| Value::Tuple(vec![value.clone(), true.into()])).collect());
    [&mut values, &mut descriptions, &mut rows].into_iter().for_each(|list| list.push(Value::Null));
    let (inputs, arguments) = ([Input::Column(column(ty, &values))], [Argument::column(ty.parse().unwrap())]);

    for (name, expected) in [("same", &values), ("describe", &descriptions), ("twice", &rows)] {
        let scalar = registry.resolve(name, &arguments).unwrap().scalar().unwrap();
        assert_eq!(&read(&scalar.call(&inputs, values.len()).unwrap()), expected, "{name}");
        for (value, expected) in values.chunks(1).zip(expected) {
            assert_eq!(&scalar.call_row(value, &mut RowBuffer::default()).unwrap(), expected, "{name}");
        }
    }
    let aggregate = registry.resolve("gather", &arguments).unwrap().aggregate().unwrap();
    let (mut each, mut all) = (aggregate.states(values.len()).unwrap(), aggregate.states(1).unwrap());
    each.update(&inputs, values.len(), Groups::Range(0..values.len()), None).unwrap();
    all.merge(&each.partials(Groups::Range(0..values.len())).unwrap(), Groups::One(0)).unwrap();
    assert_eq!(read(&all.finish(Groups::One(0)).unwrap()), [gathered]);

    Tester::new(&registry).rounds(ROUNDS).check();
}

const ROUNDS: usize = 6;

macro_rules! carried {
    ($($module:ident, $namespace:literal: $rust:ty as $ty:literal = $values:expr;)*) => {$(
        mod $module {
            use super::*;

            #[udf(namespace = $namespace)]
            fn same(value: $rust) -> $rust {
                value
            }

            #[udf(namespace = $namespace)]
            fn describe(value: $rust) -> String {
                format!("{value:?}")
            }

            #[udf(namespace = $namespace, table)]
            fn twice(value: $rust) -> impl Iterator<Item = ($rust, Option<$rust>)> {
                std::iter::repeat_n((value.to_owned(), Some(value)), 2)
            }

            struct Gather;

            #[udf(namespace = $namespace, aggregate)]
            impl Gather {
                fn update(all: &mut Vec<($rust, bool)>, value: $rust) {
                    all.push((value, true));
                }

                fn merge(all: &mut Vec<($rust, bool)>, other: &[($rust, bool)]) {
                    all.extend_from_slice(other);
                }

                fn finish(all: &[($rust, bool)]) -> Vec<($rust, bool)> {
                    all.to_vec()
                }
            }

            #[test]
            fn is_carried_unchanged() {
                let cases = $values.map(|value: $rust| (value.meaning(), describe(value)));
                assert_carried($namespace, $ty, cases.into());
            }
        }
    )*};
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Debug>, const N: usize>(texts: [&str; N]) -> [T; N] {
    texts.map(|text| text.parse().unwrap())
}

fn map<T, const N: usize>(entries: [(&str, T); N]) -> BTreeMap<String, T> {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn stop(name: Option<&str>, place: Option<(f32, u8)>) -> Stop {
    Stop { Name: name.map(Into::into), times: parsed(["08:15:00"]).into(), place }
}

const NINES: i128 = 10_i128.pow(38) - 1;

carried! {
    booleans, "booleans": bool as "boolean" = [true, false];
    tinyints, "tinyints": i8 as "tinyint" = [i8::MIN, 0, i8::MAX];
    smallints, "smallints": i16 as "smallint" = [i16::MIN, i16::MAX];
    ints, "ints": i32 as "int" = [i32::MIN, i32::MAX];
    longs, "longs": i64 as "long" = [i64::MIN, i64::MAX];
    usmallints, "usmallints": u16 as "usmallint" = [0, u16::MAX];
    uints, "uints": u32 as "uint" = [0, u32::MAX];
    ulongs, "ulongs": u64 as "ulong" = [0, u64::MAX];
    bigintegers, "bigintegers": i128 as "biginteger" = [-NINES, 10_i128.pow(25), NINES];
    floats, "floats": f32 as "float" = [-0.0, f32::NAN, f32::MIN_POSITIVE, 0.1];
    doubles, "doubles": f64 as "double" = [-0.0, f64::NAN, f64::NEG_INFINITY, 5e-324];
    decimals, "decimals": Decimal as "bigdecimal(38,10)" = [-NINES, 1, NINES].map(|digits| Decimal::new(digits, 10));
    texts, "texts": String as "chararray" = parsed(["", "a\0b", "twelve bytes", "thirteen byte", "🐧"]);
    bytes, "bytes": Vec<u8> as "bytearray" = [vec![], vec![0, 255], vec![0xc3; 13]];
    dates, "dates": NaiveDate as "date" = [NaiveDate::MIN, NaiveDate::default(), NaiveDate::MAX];
    times, "times": NaiveTime as "time(ns)" = parsed(["00:00:00", "23:59:59.999999999"]);
    durations, "durations": TimeDelta as "duration(ns)" = [i64::MIN, -1, i64::MAX].map(TimeDelta::nanoseconds);
    wall_clocks, "wall_clocks": NaiveDateTime as "datetime(us)" =
        parsed(["0001-01-01T00:00:00", "1969-12-31T23:59:59.999999"]);
    instants, "instants": DateTime<Utc> as "datetime(ms,'Asia/Kolkata')" =
        parsed(["1969-12-31T23:59:59.999Z", "9999-12-31T00:00:00Z"]);
    timestamps, "timestamps": Timestamp as "datetime(ns,'Europe/Berlin')" =
        [i64::MIN, -1, i64::MAX].map(|ticks| Timestamp::new(ticks, TimeUnit::Nanosecond, "Europe/Berlin".parse().ok()));
    tuples, "tuples": (Option<bool>, (String, Option<Decimal>)) as "(boolean,(chararray,bigdecimal(4,2)))" =
        [(None, (String::new(), None)), (Some(true), ("a".into(), Some(Decimal::new(-150, 2))))];
    bags, "bags": Vec<Option<Vec<Option<String>>>> as "{({(chararray)})}" =
        [vec![], vec![None], vec![Some(vec![]), Some(vec![None, Some("a".into())])]];
    maps, "maps": BTreeMap<String, Option<BTreeMap<String, Vec<i16>>>> as "[[{(smallint)}]]" =
        [map([]), map([("", None), ("A", Some(map([]))), ("a", Some(map([("k", vec![1, 2]), ("l", vec![])])))])];
    records, "records": Vec<Option<Stop>> as "{(Name:chararray,times:{(time(s))},place:(float,utinyint))}" =
        [vec![], vec![Some(stop(None, None)), None, Some(stop(Some("é"), Some((0.5, 255))))]];
}

#[udf(namespace = "views")]
fn any(value: Any<'_>) -> Any<'_> {
    value
}

#[udf(namespace = "views")]
fn open_tuple(tuple: Tuple<'_>) -> Tuple<'_> {
    tuple
}

#[udf(namespace = "views")]
fn open_bag<'a>(bag: Bag<'a, Any<'a>>) -> Bag<'a, Any<'a>> {
    bag
}

#[udf(namespace = "views")]
fn open_map<'a>(map: Map<'a, Any<'a>>) -> Map<'a, Any<'a>> {
    map
}

#[udf(namespace = "views")]
fn printed(values: Rest<Option<Any>>) -> String {
    format!("{:?}", *values)
}

type Files<'a> = Map<'a, Bag<'a, &'a [u8]>>;

#[udf(namespace = "views")]
fn nested<'a>(bag: Bag<'a, (&'a str, Option<Files<'a>>)>) -> Option<(&'a str, Option<&'a [u8]>)> {
    let (name, map) = bag.iter().next_back()?;
    Some((name, map.and_then(|map| map.iter().last()?.1.get(0))))
}

#[udf(namespace = "views")]
fn one_field(bag: Bag<Option<(Option<u8>,)>>) -> Vec<(Option<u8>,)> {
    bag.iter().flatten().collect()
}

#[udf(namespace = "views")]
fn tuple_in_one_field(bag: Bag<((i64, bool),)>) -> Bag<((i64, bool),)> {
    bag
}

#[udf(namespace = "views")]
fn hashed(map: HashMap<String, Option<Timestamp>>) -> HashMap<String, Option<Timestamp>> {
    map
}

#[udf(namespace = "views")]
fn suffix<'a>(first: Option<&'a str>, more: Rest<'a, &'a str>) -> Option<&'a str> {
    let text = more.iter().next_back().or(first)?;
    Some(&text[text.ceil_char_boundary(1)..])
}

/// These write before they fail or give null, which must leave nothing in the next row.
#[udf(namespace = "views")]
fn half_written(text: &str, out: &mut StrWriter) -> Result<()> {
    out.push_str(text);
    if text.len() % 3 == 1 { Err("too late".into()) } else { Ok(()) }
}

#[udf(namespace = "views")]
fn half_filled<'a>(texts: Bag<'a, Option<&'a str>>, out: &mut BagWriter<(&'a str, Vec<Decimal>)>) -> Option<()> {
    texts.iter().try_for_each(|text| text.map(|text| out.push((text, vec![Decimal::new(5, 1); text.len() % 3]))))
}

#[udf(namespace = "views", output = "{(small:bigdecimal(3,1))}")]
fn half_fitting(amounts: Bag<Decimal>) -> BagOf<impl Iterator<Item = Decimal>> {
    BagOf(amounts.iter())
}

#[udf(namespace = "views", table)]
fn elements<'a>(bag: Bag<'a, Any<'a>>) -> impl Iterator<Item = Any<'a>> {
    bag.iter()
}

#[udf(namespace = "views", table)]
fn digits(text: &str) -> impl Iterator<Item = Result<(u32,)>> {
    text.chars().map(|digit| Ok((digit.to_digit(10).ok_or("not a digit")?,)))
}

struct Collect;

#[udf(namespace = "views", aggregate)]
impl Collect {
    fn update(all: &mut Vec<Value<'static>>, value: Option<Any>) {
        all.push(value.map_or(Value::Null, |value| value.value().into_owned()));
    }

    fn merge(all: &mut Vec<Value<'static>>, other: &[Value<'static>]) {
        all.extend_from_slice(other);
    }

    fn finish(all: &[Value<'static>]) -> Vec<Value<'static>> {
        all.to_vec()
    }
}

struct Histogram;

#[udf(namespace = "views", aggregate)]
impl Histogram {
    fn update(counts: &mut HashMap<String, (i64,)>, words: Bag<&str>, weight: Option<i8>) {
        words.iter().for_each(|word| counts.entry(word.into()).or_default().0 += i64::from(weight.unwrap_or(1)));
    }

    fn merge(counts: &mut HashMap<String, (i64,)>, other: &HashMap<String, (i64,)>) {
        other.iter().for_each(|(word, count)| counts.entry(word.clone()).or_default().0 += count.0);
    }

    fn finish(counts: &HashMap<String, (i64,)>) -> HashMap<&str, i64> {
        counts.iter().map(|(word, count)| (word.as_str(), count.0)).collect()
    }
}

#[test]
fn borrowed_views_open_types_and_writers_pass_the_tester() {
    Tester::new(&library("views")).rounds(ROUNDS * 4).check();
}

/// The tester compares each row entry with the batch entry, and values cross the two in different forms.
#[test]
fn they_pass_it_through_the_c_abi_too() {
    Tester::new(&udf_runtime::abi::round_trip(&library("views")).unwrap()).rounds(ROUNDS).check();
}

#[test]
fn a_value_nested_to_the_limit_is_carried_unchanged() {
    let nest = |(ty, value): (Type, Value<'static>), level: usize| match level % 2 {
        0 => (Type::bag_of(ty), Value::Bag(vec![Value::Null, value])),
        _ => (Type::map_of(ty), Value::Map(vec![("k".into(), value)])),
    };
    let (ty, value) = (0..udf_runtime::MAX_DEPTH).fold((Type::Long, 7_i64.into()), nest);
    let values = [value, Value::Null];
    let result = library("views").call("any", &[Value::to_array(&values, &ty).unwrap()]).unwrap();
    assert_eq!(read(&result), values);
}

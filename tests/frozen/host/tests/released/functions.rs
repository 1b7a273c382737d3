//! What the author's functions give.

use udf_runtime::prelude::*;
use udf_runtime::{Argument, BagIter};

use crate::{LINKED, array, longs, ty, values};

/// The type and the value of a call of one row.
fn call(name: &str, arguments: &[(&str, Value<'_>)]) -> (Type, Value<'static>) {
    let arrays: Vec<_> = arguments.iter().map(|(of, value)| array(of, [value.clone()])).collect();
    let result = LINKED.call(name, &arrays).unwrap();
    (udf_runtime::from_arrow(result.data_type()).unwrap(), values(&result).remove(0))
}

fn decimal(text: &str) -> Value<'static> {
    text.parse::<Decimal>().unwrap().into()
}

fn tuple<const N: usize>(fields: [Value<'static>; N]) -> Value<'static> {
    Value::Tuple(fields.to_vec())
}

#[test]
fn options_keep_their_meaning() {
    assert_eq!(call("plus", &[("int", 1.into()), ("long", 2.into())]), (Type::Long, 3.into()));
    assert_eq!(call("try_plus", &[("int", i32::MAX.into()), ("int", 1.into())]), (Type::Int, Value::Null));
    assert_eq!(LINKED.function("gap").unwrap().overloads().len(), 4);
    assert_eq!(call("other.describe", &[("long", 1.into())]).1, "number".into());
    assert_eq!(call("OTHER_DESCRIBE", &[("chararray", "a".into())]).1, "text".into());
    assert!(LINKED.function("ticket").unwrap().is_volatile());
    assert_eq!(call("cents", &[("bigdecimal(9,3)", decimal("2.665"))]), (ty("bigdecimal(38,2)"), decimal("2.66")));
    assert!(LINKED.resolve("cents", &[Type::ByteArray.into()]).is_err());
    assert_eq!(
        call("ordered_pair", &[("long", 2.into()), ("long", 1.into())]),
        (ty("(low:long,high:long)"), Value::Tuple(longs([1, 2])))
    );
    assert_eq!(
        call("thrice", &[("bytearray", vec![1u8].into())]).0,
        ty("(json:bytearray,uuid:bytearray,interval:bytearray)")
    );
    assert_eq!(call("latter", &[("long", 1.into()), ("chararray", "b".into())]), (Type::CharArray, "b".into()));
    assert!(LINKED.function("padded").is_err());
    assert_eq!(call("postcode", &[("chararray", "7".into())]).1, "00007".into());
    assert_eq!(call("postcode", &[("chararray", "7".into()), ("utinyint", 2.into())]).1, "07".into());
    assert_eq!(call("postcode", &[("long", 7.into())]).1, "007".into());
    assert_eq!(call("tagged", &[("boolean", true.into())]).0, ty("(tag:int,value:boolean)"));

    let (price, places) = (("bigdecimal(9,2)", decimal("1.25")), ("tinyint", Value::from(1)));
    assert_eq!(call("round_to", &[price.clone(), places.clone()]), (ty("bigdecimal(38,1)"), decimal("1.2")));
    assert_eq!(call("round_to", &[price, places, ("chararray", "half_up".into())]).1, decimal("1.3"));
}

#[test]
fn each_rust_type_keeps_its_type() {
    let numbers = "tinyint smallint int long biginteger utinyint usmallint uint ulong float double bigdecimal(38,2)";
    let others = [
        ("boolean", true.into()),
        ("chararray", "é".into()),
        ("bytearray", vec![0u8, 255].into()),
        ("date", NaiveDate::from_ymd_opt(2024, 2, 29).unwrap().into()),
        ("duration(us)", TimeDelta::seconds(-5).into()),
        ("datetime(us,'Asia/Kolkata')", DateTime::<Utc>::UNIX_EPOCH.into()),
        ("{(long)}", Value::Bag(longs([1, 2]))),
        ("(c0:long,c1:chararray)", tuple([1.into(), "a".into()])),
        ("[long]", Value::Map(vec![("k".into(), 1.into())])),
    ];
    for (of, value) in numbers.split(' ').map(|of| (of, Value::from(7))).chain(others) {
        assert_eq!(call("same", &[(of, value.clone())]), (ty(of), value.clone()));
        assert_eq!(call("owned", &[(of, value.clone())]), (ty(of), value.clone()));
        assert_eq!(call("unchanged", &[(of, value.clone())]), (ty(of), value));
    }
    assert_eq!(call("same", &[("time(us)", NaiveTime::MIN.into())]).1, NaiveTime::MIN.into());
}

#[test]
fn views_conversions_and_writers_give_their_values() {
    let at = ("datetime(us,'Asia/Kolkata')", Value::from(DateTime::<Utc>::UNIX_EPOCH));
    let (bag, map) = (Value::Bag(longs([1, 2])), Value::Map(vec![("k".into(), 1.into())]));
    let cases: Vec<(&str, Vec<(&str, Value)>, Value)> = vec![
        ("trimmed", vec![("chararray", " a ".into())], "a".into()),
        ("trimmed", vec![("chararray", Value::Null)], Value::Null),
        ("first_byte", vec![("bytearray", vec![1u8, 2].into())], vec![1u8].into()),
        ("or_zero", vec![("long", Value::Null)], 0.into()),
        ("day_before", vec![("date", "2024-03-01".into())], NaiveDate::from_ymd_opt(2024, 2, 29).into()),
        ("wall_clock", vec![at.clone()], "1970-01-01 05:30:00".into()),
        ("instant", vec![at.clone()], at.1.clone()),
        ("midnight", vec![at], DateTime::<Utc>::from_timestamp(-19_800, 0).into()),
        ("first_known", vec![("long", Value::Null), ("long", 2.into())], 2.into()),
        ("backwards", vec![("{(long)}", bag.clone())], Value::Bag(longs([2, 1]))),
        ("with_zero", vec![("{(long)}", bag)], Value::Bag(longs([0, 1, 2]))),
        ("entries", vec![("[long]", map.clone())], map.clone()),
        ("keys", vec![("[long]", map)], Value::Bag(vec!["k".into()])),
        ("width", vec![("(long,long)", Value::Tuple(longs([1, 2])))], 2.into()),
        ("anonymous", vec![("(age:int,name:chararray)", tuple([3.into(), "a".into()]))], tuple(["?".into(), 3.into()])),
        ("phase", vec![("double", 0.0.into())], "ice".into()),
        ("label", vec![("chararray", "a".into()), ("long", 1.into())], "a (1)".into()),
        ("framed", vec![("bytearray", b"a".as_slice().into())], b"<a>".as_slice().into()),
        ("negated", vec![("int", 1.into())], (-1).into()),
        ("try_negated", vec![("long", i64::MIN.into())], Value::Null),
        ("below", vec![("utinyint", 2.into())], Value::Bag(longs([0, 1]))),
        ("pieces", vec![("chararray", "1;2".into()), ("chararray", ";".into())], Value::Bag(longs([1, 2]))),
        ("twice", vec![("long", 4.into())], Value::Bag(longs([4, 4]))),
        ("author.shout", vec![("chararray", "a".into())], "a!".into()),
        ("loud.shout", vec![("chararray", "a".into())], "a!".into()),
    ];
    for (name, arguments, expected) in cases {
        assert_eq!(call(name, &arguments).1, expected, "{name}");
    }
}

#[test]
fn aggregates_give_their_values() {
    let over =
        |name: &str, of: &str| values(&LINKED.call(name, &[array(of, [Some(1), None, Some(4), Some(1)])]).unwrap());
    assert_eq!(over("average", "int"), longs([2]));
    assert_eq!(over("kinds", "utinyint"), longs([2]));
    assert_eq!(over("highest", "double"), longs([4]));
    assert_eq!(over("gathered", "long"), [Value::Bag(longs([1, 4, 1]))]);
    assert_eq!(over("plain_sum", "int"), longs([6]));
    assert_eq!(over("sliding_sum", "long"), longs([6]));
    assert_eq!(values(&LINKED.call("at_least", &[array("long", [1, 2]), array("long", [9])]).unwrap()), longs([9]));
    assert_eq!(
        values(&LINKED.call("tally", &[array("chararray", [Some("a"), None, Some("a")])]).unwrap()),
        [tuple([Value::Map(vec![("a".into(), 2.into())]), 1.into()])]
    );
    let partial = |name: &str, of: Type| LINKED.resolve(name, &[Argument::column(of)])?.planned_partial();
    assert_eq!(partial("kinds", Type::UTinyInt).unwrap().to_field().ty, Type::ByteArray);
    assert_eq!(partial("highest", Type::Date).unwrap().to_field().ty, Type::Date);
}

#[test]
fn functions_are_still_plain_rust() {
    use author::types::*;

    assert_eq!(author::options::plus(i32::MAX, 1), Err(Overflow));
    assert_eq!(first_known(Rest::from(&[None, Some(2)])), Some(2));
    let rest = Rest::from([1i64, 2].as_slice());
    assert_eq!((rest.len(), rest.into_iter().sum::<i64>()), (2, 3));

    let bag = Bag::from([1i64, 2].as_slice());
    let elements: BagIter<'_, i64> = bag.iter();
    assert_eq!((bag.len(), bag.is_empty(), bag.get(1), elements.clone().len()), (2, false, Some(2), 2));
    assert_eq!(backwards(bag).0.collect::<Vec<_>>(), [2, 1]);

    let map = Map::from(&[("k", 1i64)]);
    assert_eq!((map.len(), map.is_empty(), map.get("k"), entries(map)["k"]), (1, false, Some(1), 1));
    assert!(Map::<i64>::from([].as_slice()).is_empty());

    let fields = [Value::Null, Value::from(1)];
    assert_eq!(width(Tuple::from(fields.as_slice())), 2);
    let (null, one) = (Any::from(&fields[0]), Any::from(&fields[1]));
    assert!(null.is_null() && null != one && one.max(one).value() == fields[1] && one.to_string() == "1");

    let (mut text, mut bytes, mut numbers) = (StrWriter::default(), BytesWriter::default(), BagWriter::default());
    label("a", 1, &mut text).unwrap();
    framed(b"a", &mut bytes).unwrap();
    with_zero(Bag::from(&[1]), &mut numbers);
    assert_eq!((text.as_str(), bytes.as_bytes()), ("a (1)", b"<a>".as_slice()));
    assert_eq!(numbers.into_value().unwrap(), Value::Bag(longs([0, 1])));
}

/// Generic code may name the sealed traits as bounds.
const _: () = {
    const fn everywhere<T: udf_runtime::Arg + udf_runtime::Output + udf_runtime::State>() {}

    everywhere::<Vec<Option<(i64, String)>>>();
};

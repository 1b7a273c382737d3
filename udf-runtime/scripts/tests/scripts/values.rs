//! Values on the way to a script and back.

use std::sync::Arc;

use udf_runtime::arrow::array::{ArrayRef, DictionaryArray, Int32Array, StringViewArray};
use udf_runtime::chrono::{NaiveDate, NaiveTime, TimeDelta};
use udf_runtime::{Argument, Decimal, RowBuffer, TimeUnit, Timestamp, Value, from_arrow};

use crate::{assert_has, call, column, each_language, failure, longs, shown, texts};

fn hard_columns() -> Vec<ArrayRef> {
    fn of<T: Into<Value<'static>>>(ty: &str, values: impl IntoIterator<Item = T>) -> ArrayRef {
        let values = values.into_iter().map(Into::into);
        column(ty, &[Value::Null].into_iter().chain(values).chain([Value::Null]).collect::<Vec<_>>())
    }
    let moments = |ty: &str, zone: Option<&str>| {
        // The last two are the same reading, an hour apart, in New York.
        let nanos = [
            0,
            -1,
            1_750_000_000_123_456_789,
            -3_000_000_000_000_000_000,
            1_762_061_400_000_000_000,
            1_762_065_000_000_000_000,
        ];
        of(ty, nanos.map(|nanos| Timestamp::new(nanos, TimeUnit::Nanosecond, zone.map(|zone| zone.parse().unwrap()))))
    };
    let pair = |n: i64, text: &'static str| Value::Tuple(vec![n.into(), text.into()]);
    let most = 10_i128.pow(38) - 1;
    vec![
        of("long", [i64::MIN, i64::MAX, 0]),
        of("int", [i32::MIN, i32::MAX]),
        of("tinyint", [-128, 127]),
        of("uint", [u32::MAX]),
        of("ulong", [u64::MAX, 0]),
        of("double", [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 5e-324, f64::MAX]),
        of("float", [f32::NAN, f32::INFINITY, 0.1, f32::MAX]),
        of("boolean", [true, false]),
        of("chararray", ["", "é𝄞", "\r\n", "\u{feff}?", ""]),
        of("chararray", ["a\0b", "\0", "𝄞"]),
        of("bytearray", [&b""[..], b"\xff\0", b"plain"]),
        of("biginteger", [most, -most, 1]),
        of("bigdecimal(38,10)", [Decimal::new(most, 10), Decimal::new(-1, 10), Decimal::new(0, 0)]),
        of("bigdecimal(5,-2)", [Decimal::new(123, -2)]),
        of("date", [(1, 1, 1), (1582, 10, 10), (9999, 12, 31)].map(|(y, m, d)| NaiveDate::from_ymd_opt(y, m, d))),
        of("time(ns)", [Some(NaiveTime::MIN), NaiveTime::from_hms_nano_opt(23, 59, 59, 999_999_999)]),
        of("duration(ns)", [TimeDelta::nanoseconds(-1), TimeDelta::days(400)]),
        moments("datetime(ns)", None),
        moments("datetime(ns,'America/New_York')", Some("America/New_York")),
        moments("datetime(ms,'+05:30')", Some("+05:30")),
        of("(n:long,`a b`:chararray)", [pair(1, "a"), Value::Tuple(vec![Value::Null, Value::Null])]),
        of("(only:{(n:long)})", [Value::Tuple(vec![Value::Bag(vec![1_i64.into()])])]),
        of(
            "{(long)}",
            [Value::Bag(vec![]), Value::Bag(vec![1_i64.into(), Value::Null]), Value::Bag(vec![2_i64.into()])],
        ),
        of("{(n:long,s:chararray)}", [Value::Bag(vec![pair(1, "a"), Value::Null, pair(2, "")])]),
        of("{({(long)})}", [Value::Bag(vec![Value::Bag(vec![1_i64.into()]), Value::Bag(vec![]), Value::Null])]),
        of(
            "[(n:long,s:chararray)]",
            [Value::Map(vec![("k\0".into(), pair(1, "a")), ("".into(), Value::Null)]), Value::Map(vec![])],
        ),
        of("null", [Value::Null]),
    ]
}

#[test]
fn every_type_comes_back_unchanged_by_batch_and_by_row() {
    for script in each_language() {
        for whole in hard_columns() {
            for array in [whole.clone(), whole.slice(1, whole.len() - 2), whole.slice(2, whole.len() - 2)] {
                let result = script.registry.call("same", std::slice::from_ref(&array)).unwrap();
                assert_eq!((result.data_type(), shown(&result)), (array.data_type(), shown(&array)));
            }
            let argument = Argument::column(from_arrow(whole.data_type()).unwrap());
            let same = script.registry.resolve("same", &[argument]).unwrap().scalar().unwrap();
            for value in Value::from_array(&whole).unwrap() {
                let row = [value];
                assert_eq!(same.call_row(&row, &mut RowBuffer::default()).unwrap().to_string(), row[0].to_string());
            }
        }
    }
}

#[test]
fn encodings_and_batches_larger_than_a_pipe_are_alike() {
    let long = "x".repeat(3 << 20);
    for script in each_language() {
        let views: ArrayRef = Arc::new(StringViewArray::from(vec![Some("thirteen long"), None, Some("")]));
        assert_eq!(call(&script.registry, "same", &[views]), "'thirteen long' NULL ''");
        let dictionary =
            DictionaryArray::new(Int32Array::from(vec![2, 1, 1, 0]), texts([Some("4"), None, Some("6"), Some("x")]));
        assert_eq!(call(&script.registry, "parse", &[Arc::new(dictionary)]), "6 NULL NULL 4");
        let large = texts([&long[..], "y"]);
        assert!(script.registry.call("same", std::slice::from_ref(&large)).unwrap() == large);
    }
}

#[test]
fn results_are_converted_where_nothing_is_lost() {
    for script in each_language() {
        let registry = &script.registry;
        assert_eq!(call(registry, "widened", &[longs([1, 1 << 53])]), "1.0 9007199254740992.0");
        assert_eq!(call(registry, "try_widened", &[longs([1, (1 << 53) + 1])]), "1.0 NULL");
        assert_eq!(call(registry, "bare_field", &[texts(["a", "b"])]), "('a') ('b')");
        assert_eq!(call(registry, "bare_rows", &[texts(["a b", "", "c"])]), "{'a', 'b'} {} {'c'}");
        assert_eq!(call(registry, "untyped_map", &[longs([12])]), "['k'#b'12']");
        assert_eq!(call(registry, "count", &[]), "0");
        assert_eq!(call(registry, "count", &[longs([1]), texts([None]), longs([1, 2])]), "3 3");
    }
}

#[test]
fn a_result_that_does_not_fit_is_its_rows_error() {
    for script in each_language() {
        let error = failure(&script.registry, "wrong", &[longs([1, 7])]);
        assert_has(error, &["shared.wrong(7) failed", "the result 'seven' does not fit the schema n:long"]);
        assert_eq!(call(&script.registry, "try_wrong", &[longs([1, 7, 2])]), "1 NULL 2");
        assert_has(failure(&script.registry, "cyclic", &[]), &["contains itself"]);
    }
}

//! Answers that are known to be right, through the registry as a host would ask for them.

use practical as _;
use udf_runtime::arrow::array::ArrayRef;
use udf_runtime::{Argument, Error, Groups, Input, Registry, Type, Value};

fn column<T: Into<Value<'static>>>(ty: &str, values: impl IntoIterator<Item = T>) -> ArrayRef {
    Value::to_array(&values.into_iter().map(Into::into).collect::<Vec<_>>(), &ty.parse().unwrap()).unwrap()
}

fn text(value: &'static str) -> ArrayRef {
    column("chararray", [value])
}

fn call(name: &str, arrays: &[ArrayRef]) -> Result<Vec<Value<'static>>, Error> {
    Value::from_array(&Registry::linked()?.call(name, arrays)?)
}

/// The results as they print, or the error.
fn shown(name: &str, arrays: &[ArrayRef]) -> String {
    match call(name, arrays) {
        Ok(values) => values.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
        Err(error) => error.to_string(),
    }
}

#[track_caller]
fn assert_refused(name: &str, arrays: &[ArrayRef], cause: &str) {
    let error = call(name, arrays).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn every_function_passes_the_tester() {
    udf_runtime::tester::check();
}

#[test]
fn distances_match_the_geometry_of_a_sphere() {
    let degrees = |place: [f64; 4]| place.map(|angle| column("double", [angle]));
    let quarter = 6371.0088 * std::f64::consts::FRAC_PI_2;
    let cases = [
        ([12.3, 45.6, 12.3, 45.6], 0.0),
        ([0.0, 0.0, 90.0, 0.0], quarter),
        ([0.0, 179.5, 0.0, -179.5], quarter / 90.0),
        ([60.0, 0.0, 60.0, 180.0], quarter * 2.0 / 3.0),
        ([45.0, 0.0, 45.0, 90.0], quarter * 2.0 / 3.0),
        ([-12.0, -94.0, 12.0, 86.0], quarter * 2.0),
    ];
    for (place, kilometres) in cases {
        let got = call("haversine", &degrees(place)).unwrap()[0].as_f64().unwrap();
        assert!((got - kilometres).abs() < 1e-3, "{place:?}: {got}");
    }
    assert_refused("haversine", &degrees([139.7, 35.7, 0.0, 0.0]), "a latitude must lie between");
    assert_refused("haversine", &degrees([0.0, f64::NAN, 0.0, 0.0]), "a longitude must lie between");
}

#[test]
fn urls_get_one_spelling_which_is_then_left_alone() {
    let cases = [
        ("HTTP://Example.ORG:80/a/../b?z=1&a=%7e#top", "http://example.org/b?a=~&z=1"),
        ("https://example.org:8443", "https://example.org:8443/"),
        ("https://example.org/?utm_source=x&gclid=1", "https://example.org/"),
        ("https://example.org/?b=2&a=9&b=1&flag&c=", "https://example.org/?a=9&b=2&b=1&c=&flag"),
        ("https://example.org/a%2fb/%41?q=1+1%2b%26", "https://example.org/a%2Fb/A?q=1+1%2B%26"),
        ("https://example.org/100%/%%341", "https://example.org/100%/%%341"),
        ("https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"),
        ("mailto:Ann@example.org", "mailto:Ann@example.org"),
    ];
    for (given, normal) in cases {
        assert_eq!(
            call("normalize_url", &[column("chararray", [given, normal])]).unwrap(),
            [normal; 2].map(Value::from)
        );
    }
    assert_refused("normalize_url", &[text("/just/a/path")], "'/just/a/path'");
    assert_eq!(shown("try_normalize_url", &[text("/just/a/path")]), "NULL");
}

#[test]
fn json_values_keep_every_digit() {
    let document = r#" {"id": 123456789012345678901234567890, "price": 1.10, "none": null, "a\"b": true,
        "name": "caf\u00e9", "items": [{"n": 1}, {"n": 7, "tag": "x"}]} "#;
    let cases = [
        ("$.id", "'123456789012345678901234567890'"),
        ("$.price", "'1.10'"),
        ("$.name", "'café'"),
        (r#"$['a"b']"#, "'true'"),
        ("$.items[-1]", r#"'{"n": 7, "tag": "x"}'"#),
        ("$.items[?@.n > 5].tag", "'x'"),
        ("$.items[*].n", "'1'"),
        ("$.none", "NULL"),
        ("$.missing[3]", "NULL"),
    ];
    for (path, value) in cases {
        assert_eq!(shown("json_extract", &[text(document), text(path)]), value, "{path}");
    }
    assert_refused("json_extract", &[text("{"), text("$.a")], "EOF while parsing");
    assert_refused("json_extract", &[text("{}"), text("items")], "json_extract(chararray, 'items')");
    assert_refused("json_extract", &[text("{}"), column("chararray", ["$.a", "$.b"])], "must be a constant");
}

#[test]
fn money_rounds_by_each_mode() {
    let amounts = column("bigdecimal(4,3)", [2.665, 2.675, -2.665, 2.661, 9.995]);
    let places = || column("long", [2]);
    assert_eq!(shown("round_money", &[amounts.clone(), places()]), "2.66 2.68 -2.66 2.66 10.00");
    let cases = [
        ("HALF_UP", "2.67 2.68 -2.67 2.66 10.00"),
        ("half_down", "2.66 2.67 -2.66 2.66 9.99"),
        ("up", "2.67 2.68 -2.67 2.67 10.00"),
        ("down", "2.66 2.67 -2.66 2.66 9.99"),
        ("floor", "2.66 2.67 -2.67 2.66 9.99"),
        ("ceiling", "2.67 2.68 -2.66 2.67 10.00"),
    ];
    for (mode, rounded) in cases {
        assert_eq!(shown("round_money", &[amounts.clone(), places(), text(mode)]), rounded, "{mode}");
    }
    assert_eq!(shown("round_money", &[column("long", [5, -7]), places()]), "5.00 -7.00");
    assert_refused("round_money", &[amounts.clone(), places(), text("nearest")], "must be one of half_even, half_up");
    assert_refused("round_money", &[amounts, column("long", [-1])], "the places must be 0 to 18");
    assert_refused("round_money", &[column("double", [2.665, 1.0]), places()], "round_money(double");
}

#[test]
fn a_late_event_joins_two_sessions() {
    let times = ["11:00:01", "09:00:00", "10:00:00", "09:30:00", "10:30:00", "09:00:00"];
    let events = column("datetime(s,'Asia/Kolkata')", times.map(|time| format!("2025-06-01T{time}+05:30")));
    assert_eq!(
        shown("sessionize", &[events.clone(), text("30 minutes")]),
        "{(2025-06-01T09:00:00+05:30, 2025-06-01T10:30:00+05:30, 5), \
          (2025-06-01T11:00:01+05:30, 2025-06-01T11:00:01+05:30, 1)}"
    );
    assert_eq!(shown("sessionize", &[events.slice(0, 0), text("30 minutes")]), "{}");
    assert_refused("sessionize", &[events, text("-1 minute")], "the gap cannot be negative");
}

#[test]
fn distinct_counts_are_exact_when_small() {
    let words = column("chararray", [Some("a"), None, Some(""), Some("a"), Some("b")]);
    assert_eq!(shown("approx_count_distinct", std::slice::from_ref(&words)), "3");
    assert_eq!(shown("approx_count_distinct", &[words.slice(0, 0)]), "0");
    assert_refused("approx_count_distinct", &[words, column("long", [22])], "the precision must be 4 to 21");
}

#[test]
fn a_large_distinct_count_is_close_and_the_same_from_overlapping_parts() -> Result<(), Error> {
    let ids = column("long", 0..50_000_i64);
    let whole = call("approx_count_distinct", std::slice::from_ref(&ids))?.remove(0);
    assert!((whole.as_f64().unwrap() / 50_000.0 - 1.0).abs() < 0.05, "{whole}");

    let aggregate =
        Registry::linked()?.resolve("approx_count_distinct", &[Argument::column(Type::Long)])?.aggregate()?;
    let (mut parts, mut total) = (aggregate.states(3)?, aggregate.states(1)?);
    for (group, (start, rows)) in [(20_000, 30_000), (0, 30_000), (5, 10)].into_iter().enumerate() {
        parts.update(&[Input::Column(ids.slice(start, rows))], rows, Groups::One(group), None)?;
    }
    total.merge(&parts.partials(Groups::Range(0..3))?, Groups::One(0))?;
    assert_eq!(total.finish_row(0)?, whole);
    assert!(total.size()? >= 4096);
    Ok(())
}

//! The parts of the kit that no engine shows on its own.

use std::convert::Infallible;

use udf_runtime::Argument;
use udf_runtime::host::{Calls, place, spelled, with_type_names};

use crate::support::*;

#[test]
fn a_call_is_bound_outside_the_lock_and_only_the_latest_are_kept() {
    let calls = Calls::default();
    let get = |key: usize, value: usize| calls.get(key, |_| Ok::<_, Infallible>(value)).unwrap();
    assert_eq!(calls.get(0, |_| Ok::<_, Infallible>(get(1, 10) + 1)), Ok(11));
    assert_eq!(calls.get(2, |_| Err("refused")), Err("refused"));
    assert_eq!([get(0, 0), get(1, 0), get(2, 20)], [11, 10, 20]);
    calls.forget(|key, _| *key == 1);
    assert_eq!([get(0, 0), get(1, 0)], [11, 0]);
    (3..300).for_each(|key| assert_eq!(get(key, key), key));
    assert_eq!([get(0, 0), get(299, 0)], [0, 299]);
}

#[udf]
fn fraction(top: i64, bottom: i64) -> i64 {
    top / bottom
}

#[udf(name = "fraction")]
fn fraction_of_doubles(bottom: f64, top: f64) -> f64 {
    top / bottom
}

#[test]
fn names_follow_the_overload_that_wins() {
    let order = |names: [Option<&str>; 2], ty: Type| {
        place(REGISTRY.function("fraction").unwrap(), &names, &[ty.clone().into(), ty.into()])
            .map(|placing| placing.order)
    };
    assert_eq!(order([Some("Bottom"), Some("top")], Type::Long), Ok(vec![1, 0]));
    assert_eq!(order([Some("bottom"), Some("top")], Type::Double), Ok(vec![0, 1]));
    assert_eq!(order([None, Some("bottom")], Type::Long), Ok(vec![0, 1]));
    // Only the overload of doubles has `top` second, so the name chooses it.
    assert_eq!(order([None, Some("top")], Type::Long), Ok(vec![0, 1]));
    for names in [[Some("top"), None], [Some("top"), Some("top")], [None, Some("base")]] {
        assert_says(order(names, Type::Long).unwrap_err(), &["fit no overload", "fraction(top, bottom)"]);
    }
}

#[test]
fn advice_names_only_types_that_the_host_can_cast_to() {
    let in_host =
        with_type_names(REGISTRY.function("fraction").unwrap(), |ty| (*ty == Type::Double).then(|| "REAL".into()));
    let error = in_host.resolve(&[Argument::column(Type::CharArray), Type::Long.into()]).unwrap_err();
    assert!(error.to_string().ends_with("fraction(double, double), cast argument 1 to REAL"), "{error}");
}

#[test]
fn an_error_takes_any_displayed_name() {
    let error = udf_runtime::Error::bad_row("no");
    assert_eq!(error.in_function(format_args!("f{}", 1)).to_string(), "f1 failed: no");
    assert_eq!(error.in_argument('f', 0).to_string(), "f: argument 1: no");
}

#[test]
fn a_duration_of_any_length_reads_back_from_its_text() {
    let read = |text: &str| spelled::parse(text, &Type::Duration(Some(TimeUnit::Millisecond)));
    for span in [TimeDelta::days(110_000), TimeDelta::milliseconds(-1500), TimeDelta::MIN, TimeDelta::MAX] {
        assert_eq!(read(&spelled::print(&span.into()).unwrap()), Ok(span.into()));
    }
    assert_eq!(read("3000000000 days -3000000 hours"), Ok(TimeDelta::days(2_999_875_000).into()));
    for text in ["9223372036854776 seconds", "18446744073709551615 weeks", "1 month"] {
        assert_says(read(text).unwrap_err(), &["does not fit"]);
    }
}

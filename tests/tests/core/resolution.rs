use udf_runtime::Argument;

use crate::support::*;

#[test]
fn constants_get_a_second_chance_and_columns_never_narrow() {
    assert_eq!(call("substring", &[constant("héllo"), constant(1i64), constant(3i64)]), values!["él"]);
    assert_says(refusal("substring", &[constant("a"), constant(1i64 << 40), constant(3i64)]), &["fits no overload"]);
    assert_eq!(
        refusal("substring", &[constant("a"), column("long", values![1]), constant(3)]),
        "pig.substring(chararray, long, int) fits no overload; the candidates are:\n  pig.substring(chararray, int, int)\n\
         to call pig.substring(chararray, int, int), cast argument 2 to int"
    );
}

#[udf]
fn days_between(from: NaiveDate, to: NaiveDate) -> i64 {
    (to - from).num_days()
}

#[test]
fn constant_text_fits_a_date_that_it_spells() {
    assert_eq!(call("days_between", &[constant("2024-02-28"), constant("2024-03-01")]), values![2i64]);
    assert_says(refusal("days_between", &[constant("2024-02-30"), constant("2024-03-01")]), &["fits no overload"]);
}

#[udf(exact)]
fn half(x: f64) -> f64 {
    x / 2.0
}

#[test]
fn an_exact_function_takes_only_lossless_casts() {
    assert_eq!(call("half", &[column("int", values![3])]), values![1.5]);
    assert_eq!(call("half", &[constant(3i64)]), values![1.5]);
    for lossy in [column("long", values![3]), column("bytearray", values![&b"3"[..]]), constant(i64::MAX - 1)] {
        assert_says(refusal("half", &[lossy]), &["fits no overload", "cast argument 1 to double"]);
    }
}

#[test]
fn an_exact_registry_takes_no_casts() {
    let mut registry = REGISTRY.clone();
    registry.set_exact(true);
    assert!(registry.resolve("gcd", &[Type::Long.into(), Type::Null.into()]).is_ok());
    for other in [Argument::from(Type::Int), Value::Int(1).into(), Type::ByteArray.into()] {
        assert_says(registry.resolve("gcd", &[Type::Long.into(), other]).unwrap_err(), &["fits no overload"]);
    }
}

#[test]
fn a_tie_lists_those_that_tie() {
    assert_says(
        refusal("square", &[column("bytearray", values![NULL])]),
        &["is ambiguous", "tour.square(int)", "tour.square(double)", "cast argument 1"],
    );
}

#[test]
fn an_explanation_says_why_each_other_overload_lost() {
    let explanation = REGISTRY.function("square").unwrap().explain(&[Type::Long.into()]).unwrap();
    let parts = [
        "reaches (long) => square<i64>",
        "not (int) => square<i32>: argument 1 is long",
        "the cost of widening, 1 against 0",
    ];
    assert_says(explanation, &parts);
}

#[test]
fn an_exact_function_refuses_a_double_that_may_have_been_rounded() {
    assert_eq!(call("decimal_product", &[constant(0.25), constant(2)])[0].to_string(), "0.50");
    assert_says(refusal("decimal_product", &[constant(1e14 - 0.01), constant(2)]), &["cast argument 1"]);
}

#[test]
fn a_large_whole_float_becomes_the_integer_that_it_is() {
    assert_eq!(call("gcd", &[constant(2f64.powi(60)), constant(0)]), values![1i64 << 60]);
}

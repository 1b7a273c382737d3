use crate::support::*;

#[test]
fn size_measures_each_type_in_its_own_way() {
    let map = Value::Map(vec![("k".into(), 1.into())]);
    let sizes = [
        ("é!".into(), 2),
        (Value::from("é!".as_bytes()), 3),
        (Value::Tuple(values![1, "a"]), 2),
        (Value::Bag(values![1, NULL, 3]), 3),
        (map, 1),
        (2.5.into(), 1),
    ];
    for (value, size) in sizes {
        assert_eq!(call("size", &[constant(value)]), values![size]);
    }
}

#[test]
fn round_takes_halves_up_and_refuses_what_does_not_fit() {
    assert_eq!(
        call("round", &[column("double", values![2.5, -2.5, 0.49999999999999994, -0.6])]),
        values![3, -2, 0, -1]
    );
    assert_eq!(call("try_round", &[column("double", values![f64::NAN, 1e19])]), values![NULL, NULL]);
    assert_eq!(call("round", &[constant(i64::MAX - 1)]), values![i64::MAX - 1]);
}

#[test]
fn substring_counts_characters() {
    for (start, stop, part) in
        [(0, 2, Some("aé")), (1, 99, Some("éb")), (3, 3, Some("")), (4, 5, None), (-1, 2, None), (2, 1, None)]
    {
        assert_eq!(call("substring", &[constant("aéb"), constant(start), constant(stop)]), values![part]);
    }
}

#[test]
fn tokenize_splits_at_pigs_separators_or_given_ones() {
    assert_eq!(call("tokenize", &[constant("a b,(c)*")]), [Value::Bag(values!["a", "b", "c"])]);
    assert_eq!(call("tokenize", &[constant("a b;c"), constant(";")]), [Value::Bag(values!["a b", "c"])]);
}

#[test]
fn integer_overflow_is_an_error_only_if_the_result_overflows() {
    let sum = |numbers| REGISTRY.call("sum", &[array("long", numbers)]).map(|sum| read(&sum));
    assert_eq!(sum(values![i64::MAX, i64::MAX, i64::MIN, -7]).unwrap(), values![i64::MAX - 8]);
    assert_says(sum(values![i64::MAX, 1]).unwrap_err(), &["pig.sum", "overflow"]);
    assert_says(refusal("abs", &[constant(i32::MIN)]), &["pig.abs(-2147483648)", "overflow"]);
}

#[test]
fn min_and_max_keep_their_type() {
    let extreme = |name, input| read(&REGISTRY.call(name, &[input]).unwrap())[0].to_string();
    assert_eq!(extreme("min", array("chararray", values!["b", NULL, "a"])), "'a'");
    assert_eq!(extreme("max", array("bigdecimal(4,2)", values![decimal("1.5"), decimal("-2")])), "1.50");
    assert_eq!(extreme("max", array("double", values![1.0, f64::NAN, 2.0])), "NaN");
}

#[test]
fn a_sum_of_doubles_is_null_only_for_no_rows() {
    let sum = |numbers| read(&REGISTRY.call("sum", &[array("double", numbers)]).unwrap());
    assert_eq!(
        [sum(values![NULL, NULL]), sum(values![-0.0]), sum(values![-1.0, 1.0])],
        [values![NULL], values![0.0], values![0.0]]
    );
}

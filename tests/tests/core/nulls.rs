use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use udf_runtime::Input;
use udf_runtime::arrow::array::Int64Array;

use crate::support::*;

thread_local!(static DIVISIONS: Cell<usize> = const { Cell::new(0) });

#[udf]
fn divide(a: i64, b: i64) -> i64 {
    DIVISIONS.set(DIVISIONS.get() + 1);
    a / b
}

#[test]
fn the_body_never_sees_what_lies_under_a_null() {
    let divisors = Int64Array::new(vec![3, 0].into(), Some(vec![true, false].into()));
    let inputs = [column("long", values![6i64, 1i64]), Input::Column(Arc::new(divisors))];
    assert_eq!(call_batch("divide", &inputs, 2).unwrap(), values![2i64, NULL]);
    assert_eq!(DIVISIONS.get(), 1);
}

#[test]
fn nulls_in_any_place_of_any_length_of_batch_match_the_plain_function() {
    for len in [0, 1, 63, 64, 65, 128, 200] {
        for period in [1, 2, 7, 64, 1000] {
            let divisor = |row: i64| (row % period != period - 1).then_some(row + 1);
            let inputs = [constant(1000i64), column("long", (0..len).map(|row| divisor(row).into()).collect())];
            let expected: Vec<Value> = (0..len).map(|row| divisor(row).map(|b| divide(1000, b)).into()).collect();
            assert_eq!(call("divide", &inputs), expected);
        }
    }
}

#[udf]
fn seven() -> i64 {
    7
}

#[test]
fn no_arguments_give_a_result_for_each_row() {
    for rows in [0, 1, 5000] {
        assert_eq!(call_batch("seven", &[], rows).unwrap(), vec![Value::Long(7); rows]);
    }
}

#[udf(volatile)]
fn ticket(_: Rest<&str>) -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[test]
fn a_volatile_function_runs_for_every_row() {
    for inputs in [vec![], vec![constant("a")]] {
        let tickets: std::collections::HashSet<_> = call_batch("ticket", &inputs, 5000).unwrap().into_iter().collect();
        assert_eq!(tickets.len(), 5000);
    }
}

type Maybe = Option<i64>;
type Checked<T> = Result<T, Overflow>;

#[udf]
fn add_or_first(a: i64, b: Maybe) -> Checked<Maybe> {
    a.try_add(b.unwrap_or(0)).map(Some)
}

#[test]
fn every_mix_of_constant_and_column_gives_the_promised_type() {
    let forms = || {
        let typed_null = Input::Constant(array("long", values![NULL]));
        [
            (column("long", values![1i64, NULL, 3i64]), [Some(1), None, Some(3)]),
            (column("int", values![NULL, 5, 6]), [None, Some(5), Some(6)]),
            (column("null", values![NULL, NULL, NULL]), [None; 3]),
            (constant(10i64), [Some(10); 3]),
            (constant(20), [Some(20); 3]),
            (constant(NULL), [None; 3]),
            (typed_null, [None; 3]),
        ]
    };
    for (a, a_values) in forms() {
        for (b, b_values) in forms() {
            let expected = (0..3).map(|row| a_values[row].and_then(|a| add_or_first(a, b_values[row]).unwrap()).into());
            assert_eq!(call_batch("add_or_first", &[a.clone(), b], 3).unwrap(), expected.collect::<Vec<Value>>());
        }
    }
}

#[udf]
#[allow(clippy::too_many_arguments)]
#[rustfmt::skip]
fn twenty(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i64, h: i64, i: i64, j: i64,
          k: i64, l: i64, m: i64, n: i64, o: i64, p: i64, q: i64, r: i64, s: i64, t: i64) -> i64 {
    a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t
}

#[test]
fn twenty_arguments_all_arrive() {
    let inputs: Vec<_> = (1..=20).map(|n| column(if n % 2 == 0 { "long" } else { "int" }, values![n])).collect();
    assert_eq!(call("twenty", &inputs), values![210i64]);
}

#[test]
fn a_variadic_tail_mixes_constants_columns_and_nulls() {
    let words = column("chararray", (0..100).map(|row| (row % 2 == 0).then(|| row.to_string()).into()).collect());
    let expected = (0..100).map(|row| if row % 2 == 0 { format!("a-{row}-z") } else { "a-z".to_owned() }.into());
    assert_eq!(
        call("joined", &[constant("-"), constant("a"), words, constant(NULL), constant("z")]),
        expected.collect::<Vec<Value>>()
    );
    assert_eq!(call("joined", &[constant("-")]), values![""]);
}

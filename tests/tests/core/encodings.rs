use std::cell::Cell;
use std::sync::Arc;

use udf_runtime::Input;
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::{Int8Type, Int32Type};
use udf_runtime::arrow::array::{DictionaryArray, Int32Array, RunArray, new_null_array};
use udf_runtime::arrow::cast::cast;
use udf_runtime::arrow::schema::DataType;

use crate::support::*;

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

#[udf]
fn shout(text: &str) -> String {
    CALLS.set(CALLS.get() + 1);
    text.to_uppercase()
}

fn dictionary(entries: Vec<Value<'_>>, keys: Vec<Option<i8>>) -> Input {
    Input::Column(Arc::new(DictionaryArray::<Int8Type>::new(keys.into(), array("chararray", entries))))
}

#[test]
fn a_dictionary_may_have_null_entries_and_null_keys() {
    let input = [dictionary(values!["p", NULL, "q"], vec![Some(2), Some(1), Some(1), Some(0), None])];
    assert_eq!(call("shout", &input), values!["Q", NULL, NULL, "P", NULL]);
    assert_eq!(call("or_unknown", &input), values!["q", "unknown", "unknown", "p", "unknown"]);
}

#[test]
fn a_dictionary_is_evaluated_once_for_each_used_entry() {
    for unused in [0, 100] {
        let entries = (0..2 + unused).map(|entry| format!("e{entry}").into()).collect();
        CALLS.set(0);
        let results = call_batch("shout", &[dictionary(entries, vec![Some(1), Some(0), Some(1), Some(1)])], 4);
        assert_eq!((results.unwrap(), CALLS.get()), (values!["E1", "E0", "E1", "E1"], 2));
    }
}

#[test]
fn only_a_used_entry_can_fail() {
    assert_eq!(call("parse_long", &[dictionary(values!["x", "4"], vec![Some(1), Some(1)])]), values![4i64, 4i64]);
    let error = try_call("parse_long", &[dictionary(values!["x", "4"], vec![Some(1), Some(1), Some(0)])]).unwrap_err();
    assert_eq!(error.row(), Some(2));
    assert_says(error, &["'x'"]);
}

#[test]
fn sliced_runs_have_the_type_of_their_values() {
    let runs =
        RunArray::<Int32Type>::try_new(&Int32Array::from(vec![2, 3, 6]), &array("chararray", values!["a", NULL, "b"]))
            .unwrap();
    assert_eq!(call("shout", &[Input::Column(Arc::new(runs.slice(1, 4)))]), values!["A", NULL, "B", "B"]);
}

#[test]
fn each_pair_of_text_encodings_gives_the_same_column() {
    let texts = array("chararray", values!["cut off", "", "twelve bytes", "thirteen byte", NULL]);
    let encodings = [
        DataType::Utf8,
        DataType::LargeUtf8,
        DataType::Utf8View,
        DataType::Dictionary(DataType::Int16.into(), DataType::Utf8.into()),
    ];
    let encoded = |encoding| Input::Column(cast(&texts, encoding).unwrap().slice(1, 4));
    for a in &encodings {
        assert_eq!(call("or_unknown", &[encoded(a)]), values!["", "twelve bytes", "thirteen byte", "unknown"]);
        for b in &encodings {
            let expected = values!["", "twelve bytestwelve bytes", "thirteen bytethirteen byte", NULL];
            assert_eq!(call("pig.concat", &[encoded(a), encoded(b)]), expected);
        }
    }
}

#[udf]
fn flip(bit: bool) -> bool {
    !bit
}

#[test]
fn bits_are_read_at_their_offset() {
    let bit = |row: usize| (!row.is_multiple_of(5)).then_some(row.is_multiple_of(3));
    let bits = array("boolean", (0..150).map(|row| bit(row).into()).collect()).slice(3, 140);
    assert_eq!(call("flip", &[bits.into()]), (3..143).map(|row| bit(row).map(flip).into()).collect::<Vec<Value>>());
}

#[test]
fn a_borrowed_result_is_a_view_that_outlives_its_input() {
    let texts: Vec<Value> = (0..100_000).map(|row| format!("a text that is too long to inline {row}").into()).collect();
    let input = array("chararray", texts.clone());
    let address = input.as_string::<i32>().values().as_ptr();
    let result = REGISTRY.call("or_unknown", &[input]).unwrap();
    assert_eq!(result.as_string_view().data_buffers()[0].as_ptr(), address);
    assert_eq!(read(&result), texts);
}

#[test]
fn an_unsupported_arrow_type_is_refused_by_name() {
    assert_says(REGISTRY.call("kilograms", &[new_null_array(&DataType::Float16, 2)]).unwrap_err(), &["Float16"]);
}

#[test]
fn columns_of_different_lengths_are_refused() {
    let (two, three) = (array("long", values![1, 2]), array("long", values![1, 2, 3]));
    assert_says(REGISTRY.call("gcd", &[two, three]).unwrap_err(), &["tour.gcd", "2 rows"]);
}

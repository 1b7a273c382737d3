//! Valid arrays that the tester does not make.

use std::sync::Arc;

use udf_runtime::arrow::array::types::Int32Type;
use udf_runtime::arrow::array::{
    Array, ArrayRef, Date32Array, Date64Array, DictionaryArray, FixedSizeListArray, Int32Array, ListArray, StructArray,
    Time32SecondArray, new_empty_array,
};
use udf_runtime::arrow::buffer::{NullBuffer, OffsetBuffer};
use udf_runtime::arrow::schema::{DataType, Field, Fields};
use udf_runtime::prelude::*;
use udf_runtime::{Argument, Input, RowBuffer};

use crate::column;

/// The results as they print, or the error.
fn shown(name: &str, array: impl Array + 'static) -> String {
    let result = Registry::linked().unwrap().call(name, &[array.slice(0, array.len())]);
    result
        .and_then(|result| Value::from_array(&result))
        .map_or_else(|error| error.to_string(), |values| Value::Bag(values).to_string())
}

fn lists(child: ArrayRef, nulls: Option<NullBuffer>) -> ListArray {
    let item = Arc::new(Field::new_list_field(child.data_type().clone(), true));
    ListArray::new(item, OffsetBuffer::from_lengths(vec![1; child.len()]), child, nulls)
}

fn impossible_then_fine() -> [(ArrayRef, &'static str); 3] {
    [
        (Arc::new(Date32Array::from(vec![i32::MAX, 0])), "1970-01-01"),
        (Arc::new(Date64Array::from(vec![i64::MAX, 0])), "1970-01-01"),
        (Arc::new(Time32SecondArray::from(vec![i32::MAX, 0])), "00:00:00"),
    ]
}

#[test]
fn an_impossible_value_that_no_row_uses_fails_nothing() {
    let mut results = Vec::new();
    let mut expected = Vec::new();
    for (values, fine) in impossible_then_fine() {
        let unused = DictionaryArray::<Int32Type>::new(Int32Array::from(vec![1, 1]), values.clone());
        results.extend([shown("views.any", lists(values, Some(vec![false, true].into()))), shown("views.any", unused)]);
        expected.extend([format!("{{NULL, {{{fine}}}}}"), format!("{{{fine}, {fine}}}")]);
    }
    assert_eq!(results, expected);
}

#[test]
fn an_impossible_value_fails_only_its_own_row() {
    let results = impossible_then_fine().map(|(values, _)| shown("views.try_any", values));
    assert_eq!(results, impossible_then_fine().map(|(_, fine)| format!("{{NULL, {fine}}}")));
}

#[test]
fn containers_of_nothing_keep_their_rows() {
    let item = Arc::new(Field::new_list_field(DataType::Int64, true));
    let empty = FixedSizeListArray::try_new_with_length(item, 0, new_empty_array(&DataType::Int64), None, 2).unwrap();
    assert_eq!(shown("views.any", empty), "{{}, {}}");
    let units = StructArray::try_new_with_length(Fields::empty(), vec![], Some(vec![true, false].into()), 2).unwrap();
    assert_eq!(shown("views.printed", units.clone()), "{'[Some(Tuple([]))]', '[None]'}");
    assert_eq!(shown("views.any", units), "{(), NULL}");
}

#[derive(Record)]
struct Place {
    lat: f64,
    lon: f64,
}

#[udf(namespace = "odd")]
fn latitudes(places: Bag<Place>) -> Vec<f64> {
    places.iter().map(|place| place.lat).collect()
}

#[test]
fn fields_in_another_order_are_taken_by_name_on_both_entries() {
    for ty in ["{(LON:double,lat:double)}", "{(lon:int,lat:float)}"] {
        let value = [Value::Bag(vec![Value::Tuple(vec![1.into(), 2.into()])]).cast(&ty.parse().unwrap()).unwrap()];
        let call = Registry::linked().unwrap().resolve("latitudes", &[Argument::column(ty.parse().unwrap())]);
        let (scalar, expected) = (call.unwrap().scalar().unwrap(), [Value::Bag(vec![2.0.into()])]);
        assert_eq!(
            Value::from_array(&scalar.call(&[Input::Column(column(ty, &value))], 1).unwrap()).unwrap(),
            expected
        );
        assert_eq!([scalar.call_row(&value, &mut RowBuffer::default()).unwrap()], expected);
    }
}

#[test]
fn a_coarse_time_keeps_its_unit_as_a_constant() {
    let input = Input::Constant(Arc::new(Time32SecondArray::from(vec![1])));
    let call = Registry::linked().unwrap().resolve("views.any", &[Argument::of(&input).unwrap()]).unwrap();
    let expected: ArrayRef = Arc::new(Time32SecondArray::from(vec![1; 3]));
    assert_eq!(&call.scalar().unwrap().call(&[input], 3).unwrap(), &expected);
}

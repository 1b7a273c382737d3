use std::collections::BTreeMap;
use std::sync::Arc;

use udf_runtime::arrow::cast::cast;
use udf_runtime::arrow::schema::{DataType, Field as ArrowField};
use udf_runtime::{Input, MAX_DEPTH, from_arrow};

use crate::support::*;

#[udf]
fn bag_sum(numbers: Bag<i64>) -> i64 {
    numbers.iter().sum()
}

#[udf]
fn bag_nulls(numbers: Bag<Option<i64>>) -> i64 {
    numbers.iter().filter(Option::is_none).count() as i64
}

fn bags() -> ArrayRef {
    array("{(long)}", [values![7, 8], values![1], values![2, 3, 4]].map(Value::Bag).into())
}

#[test]
fn every_list_layout_is_read_from_its_slice() {
    for (name, is_nullable) in [("item", true), ("element", false), ("", true)] {
        let item = Arc::new(ArrowField::new(name, DataType::Int64, is_nullable));
        for layout in [DataType::List, DataType::LargeList, DataType::ListView] {
            let input = cast(&bags(), &layout(item.clone())).unwrap().slice(1, 2);
            assert_eq!(call("bag_sum", &[input.into()]), values![1i64, 9i64]);
        }
    }
}

#[test]
fn a_null_element_needs_an_option_and_elements_widen() {
    let input =
        [column("{(int)}", vec![Value::Bag(values![1, NULL]), Value::Bag(values![2, 3]), NULL, Value::Bag(vec![])])];
    assert_eq!(call("bag_sum", &input), values![NULL, 5i64, NULL, 0i64]);
    assert_eq!(call("bag_nulls", &input), values![1i64, 0i64, NULL, 0i64]);
}

#[derive(Record)]
#[allow(non_snake_case)]
struct Place<'a> {
    name: &'a str,
    lat: f64,
    Lon: f64,
}

#[udf]
fn antipode(place: Place<'_>) -> Place<'_> {
    Place { lat: -place.lat, Lon: place.Lon - 180.0, ..place }
}

#[test]
fn a_record_keeps_the_case_of_its_fields_and_pairs_them_by_name() {
    let rows = vec![Value::Tuple(values![0, 0, "cut"]), Value::Tuple(values![190, 5, "a"]), NULL];
    let input = [Input::Column(array("(Lon:int,lat:int,name:chararray)", rows).slice(1, 2))];
    assert_eq!(call("antipode", &input), [Value::Tuple(values!["a", -5.0, 10.0]), NULL]);
    let planned = resolve("antipode", &input).unwrap().planned_output().unwrap();
    assert_eq!(planned.ty.to_string(), "(name:chararray,lat:double,Lon:double)");
}

#[udf]
fn totals<'a>(lists: Map<'a, Bag<'a, i64>>) -> BTreeMap<&'a str, (i64, Vec<i64>)> {
    lists.iter().map(|(key, numbers)| (key, (bag_sum(numbers), numbers.iter().rev().collect()))).collect()
}

#[test]
fn containers_nest_in_and_out() {
    let map = |key: &'static str, value| Value::Map(vec![(key.into(), value)]);
    let rows = vec![map("cut", Value::Bag(values![9])), map("a", Value::Bag(values![1, 2])), Value::Map(vec![])];
    let expected = [map("a", Value::Tuple(values![3, Value::Bag(values![2, 1])])), Value::Map(vec![])];
    assert_eq!(call("totals", &[array("[{(long)}]", rows).slice(1, 2).into()]), expected);
}

#[udf]
fn itself(value: Any<'_>) -> Any<'_> {
    value
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_past_it() {
    let (mut ty, mut value) = (Type::Long, Value::Long(1));
    for _ in 0..MAX_DEPTH {
        (ty, value) = (Type::bag_of(ty), Value::Bag(vec![value]));
    }
    let deepest = Value::to_array(&[value.clone()], &ty).unwrap();
    assert_says(from_arrow(&DataType::new_list(deepest.data_type().clone(), true)).unwrap_err(), &["64"]);
    assert_eq!(call("itself", &[deepest.into()]), [value]);
    assert_says("(".repeat(100_000).parse::<Schema>().unwrap_err(), &["64"]);
}

#[test]
fn untyped_text_is_parsed_as_a_container() {
    assert_eq!(
        call("try_bag_sum", &[column("bytearray", values![&b"{(1),(2)}"[..], &b"{(x)}"[..]])]),
        values![3i64, NULL]
    );
}

#[test]
fn fields_that_would_cross_names_are_refused() {
    let input = column("(name:chararray,lng:double,lat:double)", vec![Value::Tuple(values!["a", 10.0, 50.0])]);
    assert_says(refusal("antipode", &[input]), &["fits no overload"]);
}

#[derive(Record)]
struct Token {
    text: Option<String>,
}

#[udf]
fn blank_tokens(tokens: Bag<Token>) -> i64 {
    tokens.iter().filter(|token| token.text.is_none()).count() as i64
}

#[test]
fn a_null_in_a_one_field_bag_belongs_to_the_field() {
    assert_eq!(call("blank_tokens", &[column("{(chararray)}", vec![Value::Bag(values!["a", NULL])])]), values![1]);
}

struct Spread(i64);

impl FromArg for Spread {
    type Arg<'a> = Rest<'a, i64>;

    fn from_arg(numbers: Rest<'_, i64>) -> Self {
        Self(numbers.iter().max().unwrap_or(0) - numbers.iter().min().unwrap_or(0))
    }
}

#[udf]
fn spread_plus(start: i64, spread: Spread) -> i64 {
    start + spread.0
}

#[test]
fn a_type_of_ones_own_may_take_the_rest() {
    let inputs = [constant(100_i64), column("long", values![1, NULL]), constant(8_i64), constant(3_i64)];
    assert_eq!(call("spread_plus", &inputs), values![107, NULL]);
    assert_eq!(call("spread_plus", &inputs[..1]), values![100]);
}

//! Tuples that reach open parameters with their fields in different orders.

use crate::support::*;

#[udf(output = same_as(a))]
fn larger<'a>(a: Any<'a>, b: Any<'a>) -> Any<'a> {
    a.max(b)
}

#[udf]
fn last_of(values: Rest<'_, Any<'_>>) -> Option<Value<'static>> {
    values.iter().next_back().map(|last| last.value().into_owned())
}

#[udf]
fn is_among(all: Bag<Any>, one: Any) -> bool {
    all.iter().any(|other| other.value() == one.value())
}

fn pair(a: i64, b: i64) -> Value<'static> {
    Value::Tuple(values![a, b])
}

#[test]
fn a_value_keeps_each_field_under_its_name() {
    let inputs = [column("(a:long,b:long)", vec![pair(1, 2)]), column("(b:long,A:long)", vec![pair(1, 3)])];
    assert_eq!(call("larger", &inputs), [pair(3, 1)]);
    assert_eq!(call("last_of", &inputs), [pair(3, 1)]);

    let nested =
        |ty: &str, value| column(&format!("[{{{ty}}}]"), vec![Value::Map(vec![("k".into(), Value::Bag(vec![value]))])]);
    let inputs = [nested("(a:long,b:long)", pair(1, 2)), nested("(b:long,a:long)", pair(1, 3))];
    assert_eq!(call("last_of", &inputs)[0].to_string(), "['k'#{(3, 1)}]");
}

#[test]
fn tuples_compare_by_name() {
    let bags = column("{(a:long,b:long)}", vec![Value::Bag(vec![pair(1, 2)]); 2]);
    assert_eq!(
        call("is_among", &[bags, column("(b:long,a:long)", vec![pair(2, 1), pair(1, 2)])]),
        values![true, false]
    );
}

#[test]
fn a_field_never_comes_back_under_another_fields_name() {
    let inputs = [column("(lat:long,lon:long)", vec![pair(1, 2)]), column("(lon:long,height:long)", vec![pair(3, 4)])];
    assert_says(resolve("larger", &inputs).unwrap().scalar().unwrap_err(), &["larger", "another's name"]);
}

#[test]
fn one_argument_is_never_reordered() {
    let inputs = [column("(p:(x:long,y:long),q:(y:long,x:long))", vec![Value::Tuple(vec![pair(1, 2), pair(3, 4)])])];
    assert_eq!(call("last_of", &inputs)[0].to_string(), "((1, 2), (3, 4))");
}

//! The functions of the crate `legal`, which compiled, also register and run.

use udf_legal_usage as _;
use udf_runtime::{Registry, Value};

#[track_caller]
fn call(name: &str, arguments: &[Value<'_>]) -> String {
    let array = |value: &Value<'_>| Value::to_array(std::slice::from_ref(value), &value.ty()).unwrap();
    let result = Registry::linked().unwrap().call(name, &arguments.iter().map(array).collect::<Vec<_>>()).unwrap();
    Value::from_array(&result).unwrap()[0].to_string()
}

#[test]
fn hygienic_functions_register_and_run() {
    assert_eq!(call("match", &[3.into()]), "3");
    assert_eq!(call("shout", &["a".into()]), "'a'");
    assert_eq!(call("upto", &[2.into()]), "{0, 1}");
    assert_eq!(call("from_hundred", &[5.into()]), "105");
    assert_eq!(call("plus", &[1.into(), 2.into()]), "3.0");
    assert!(Registry::linked().unwrap().function("absent").is_err());
}

#[test]
fn spelling_does_not_matter() {
    assert_eq!(call("aliased", &[Value::Null]), "7");
    assert_eq!(call("longer", &["a".into(), "bc".into()]), "'bc'");
    assert_eq!(call("patterns", &[Value::Tuple(vec![1.into(), 2.into()]), true.into(), 4.into()]), "7");
    assert_eq!(call("byte_count", &["é".into()]), "2");
    assert_eq!(call("mixed", &[1.into(), 0.5.into()]), "1.5");
    assert_eq!(call("twenty", &(1..=20).map(Value::Long).collect::<Vec<_>>()), "210");
    assert_eq!(call("longest", &["abc".into()]), "'abc'");
}

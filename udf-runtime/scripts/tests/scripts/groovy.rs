//! Pig's conventions for Groovy. Its fixture has a byte-order mark and CRLF.

use udf_runtime::Value;

use crate::{call, column, longs, names, shared, texts};

#[test]
fn only_marked_methods_are_exposed_with_their_java_types() {
    let registry = &shared(2).registry;
    assert!(!names(registry).iter().any(|name| ["unmarked", "first", "start", "run"].contains(name)));
    assert_eq!(call(registry, "kind", &[column("int", &[1.into(), Value::Null])]), "'long 1' NULL");
    assert_eq!(call(registry, "kind", &[texts(["a"])]), "'text a'");
    assert_eq!(call(registry, "kind", &[texts(["a"]), longs([2])]), "'text aa'");
    assert_eq!(call(registry, "size_of", &[column("{(long)}", &[Value::Bag(vec![2.into(), 3.into()])])]), "2");
    assert_eq!(call(registry, "next", &[longs([0, 0])]), "1 2");
    assert!(registry.function("next").unwrap().is_volatile());
}

//! Results that a script refills, and results whose parts have names.

use udf_runtime::{Groups, RowBuffer, TimeUnit, Timestamp, Type, Value};

use crate::{assert_has, call, column, each_language, failure, inline, longs, shown};

#[test]
fn a_refilled_result_is_each_rows_own() {
    for script in each_language() {
        let over = |name: &str| call(&script.registry, name, &[longs([0, 1, 2])]);
        assert_eq!(over("refilled"), "(0, {}) (1, {0}) (2, {0, 1})");
        assert_eq!(over("refilled_untyped"), "b'none' b'[k#1]' b'[k#2]'");
        assert_eq!(over("try_refilled_text"), "'' 'x' 'xx'");
        assert_eq!(over("refilled_rows"), "{} {({}, 0)} {({}, 0), ({0}, 1)}");
    }
}

#[test]
fn an_aggregate_may_refill_its_partials_and_its_result() {
    for script in each_language() {
        let extent = script.registry.resolve("extent", &[Type::Long.into()]).unwrap().aggregate().unwrap();
        let mut states = extent.states(2).unwrap();
        states.update(&[longs([1, 2, 40]).into()], 3, Groups::Each(&[0, 0, 1]), None).unwrap();
        assert_eq!(shown(&states.finish(Groups::Range(0..2)).unwrap()), "{3, 2} {40, 1}");
    }
}

#[test]
fn python_may_refill_what_it_yields_and_what_stands_for_a_number() {
    let source = r#"
        @outputSchema("i:long,seen:{(long)}")
        def growing(n):
            seen = []
            for i in range(n):
                seen.append(i)
                yield i, seen

        class Tally:
            n = 0
            def __index__(self): return self.n
        TALLY = Tally()

        def tally(x: int) -> int:
            TALLY.n += x
            return TALLY

        def first(xs: list[int]) -> str: return str(next(iter(xs)))
    "#;
    let registry = inline("s.py", source);
    assert_eq!(call(&registry, "growing", &[longs([2, 1])]), "{(0, {0}), (1, {0, 1})} {(0, {0})}");
    assert_eq!(call(&registry, "tally", &[longs([1, 2, 3])]), "1 3 6");
    // A StopIteration must not move the later rows up.
    let bags = [vec![1_i64.into()], vec![], vec![3_i64.into()]].map(Value::Bag);
    assert_eq!(call(&registry, "try_first", &[column("{(long)}", &bags)]), "'1' NULL '3'");
}

#[test]
fn named_parts_pair_with_fields_by_name() {
    for script in each_language() {
        assert_eq!(call(&script.registry, "named", &[longs([7, 8])]), "{(0, 7), (1, 7)} {(0, 8), (1, 8)}");
        let named = script.registry.resolve("named", &[Type::Long.into()]).unwrap().scalar().unwrap();
        assert_eq!(named.call_row(&[7_i64.into()], &mut RowBuffer::default()).unwrap().to_string(), "{(0, 7), (1, 7)}");
    }
}

#[test]
fn names_pair_exactly_or_by_position_or_not_at_all() {
    let cases = [
        ("w:long,h:long", "named(h=1, w=2)", Some("(2, 1)")),
        ("W:long,H:long", "data(h=1, w=2)", Some("(2, 1)")),
        ("a::w:long,a::h:long", "named(h=1, w=2)", Some("(2, 1)")),
        ("a:long,A:long", "dict(A=1, a=2)", Some("(2, 1)")),
        ("x:long,y:long", "named(h=1, w=2)", Some("(1, 2)")),
        ("long,long", "data(h=1, w=2)", Some("(1, 2)")),
        ("h:long,y:long", "named(h=1, w=2)", Some("(1, 2)")),
        ("x:long,h:long", "named(h=1, w=2)", None),
        ("w:long,h:long", "named(h=1, w=2, d=3)", None),
        ("w:long,h:long", "dict(h=1)", None),
        ("w:long,h:long", "dict(h=1, w=2, d=3)", None),
        ("long,long", "dict(h=1, w=2)", None),
        ("m:[(w:long,h:long)]", "dict(k=named(h=1, w=2))", Some("['k'#(2, 1)]")),
        ("t:(size:(w:long,h:long))", "named(h=1, w=2)", Some("((2, 1))")),
        ("t:(size:(w:long,h:long))", "dict(size=dict(h=1, w=2))", Some("((2, 1))")),
        ("b:{(w:long)}", "[dict(w=1), named(w=2), 3]", Some("{1, 2, 3}")),
        ("t:(m:[long])", "dict(m=1)", Some("(['m'#1])")),
        ("t:(m:[long])", "dict(m=dict(k=1))", Some("(['k'#1])")),
        ("b:{(long)}", "named(h=1, w=2)", Some("{1, 2}")),
        ("bytearray", "[named(h=1, w=2)]", Some("b'{(1,2)}'")),
    ];
    let mut source = "from collections import namedtuple
from dataclasses import make_dataclass
named = lambda **parts: namedtuple('N', parts)(**parts)
data = lambda **parts: make_dataclass('D', parts)(**parts)\n"
        .to_owned();
    for (number, (schema, result, _)) in cases.iter().enumerate() {
        source += &format!("@outputSchema('{schema}')\ndef f{number}(): return {result}\n");
    }
    let registry = inline("s.py", source);
    for (number, (schema, result, expected)) in cases.iter().enumerate() {
        let given = call(&registry, &format!("try_f{number}"), &[]);
        assert_eq!(given, expected.unwrap_or("NULL"), "{result} under {schema}");
    }
    assert_has(failure(&registry, "f7", &[]), &["the result (h: 1, w: 2) does not fit the schema"]);
}

#[test]
fn pythons_records_are_hints_too() {
    let source = r#"
        from dataclasses import dataclass
        from typing import Annotated, NamedTuple, TypedDict

        @dataclass
        class Data:
            h: int
            w: int
        class Typed(TypedDict):
            h: int
            w: int
        class Named(NamedTuple):
            h: int
            w: int

        def data(size: Data) -> Typed: return {"w": size.w, "h": size.h}
        def typed(size: Typed) -> Data: return Named(**size)
        def spelled(size: Annotated[Named, "(w:long,h:long)"]) -> Data: return size
        def tallest(sizes: Annotated[list[Data], "{(w:long,h:long)}"]) -> int: return max(size.h for size in sizes)
    "#;
    let (registry, size) = (inline("s.py", source), Value::Tuple(vec![2.into(), 1.into()]));
    for name in ["data", "typed", "spelled"] {
        assert_eq!(call(&registry, name, &[column("(w:long,h:long)", std::slice::from_ref(&size))]), "(1, 2)");
    }
    assert_eq!(call(&registry, "tallest", &[column("{(w:long,h:long)}", &[Value::Bag(vec![size])])]), "1");
}

#[test]
fn a_script_reads_the_hosts_clock_whatever_its_own_zone_rules() {
    // 2026-12-26 07:30 UTC, when older rules have Vancouver an hour further west.
    let at = Timestamp::new(1_798_270_200, TimeUnit::Second, None);
    let at = Value::from(at.utc().unwrap());
    for script in each_language() {
        let moments = column("datetime(s,'America/Vancouver')", std::slice::from_ref(&at));
        assert_eq!(call(&script.registry, "hour", &[moments]), "0");
    }
}

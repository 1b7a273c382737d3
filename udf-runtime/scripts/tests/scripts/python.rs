//! Pig's conventions for Python, and what type hints add.

use udf_runtime::{Decimal, Input, Registry, Type, Value};
use udf_scripts::{RegisterScript, Script};

use crate::{assert_has, call, column, failure, inline, longs, names, refusal, shown, texts};

#[test]
fn pigs_conventions_hold() {
    let source = r#"
        from os.path import join
        from functools import lru_cache
        from org.apache.pig.data import DataType
        from org.apache.pig.impl.logicalLayer.schema import Schema
        from org.apache.pig.impl.util import Utils
        import pig_util

        def _hidden(): pass
        class Helper: pass

        @lru_cache
        def untyped(x, y=0.5):
            return (x, [(y, None)], {"k": True})

        @pig_util.outputSchema("ok:boolean")
        def python_2(s):
            return isinstance(s, basestring) and unicode(long(len(xrange(2)))) == "2"

        @outputFunctionSchema("named otherwise")
        def halve(x, *rest):
            return x / 2

        @schemaFunction("named otherwise")
        def by_type(arguments):
            if arguments.size() > 1:
                return Utils.getSchemaFromString("t:(half:double)").getField("t")
            schema = Schema()
            is_long = arguments.getField(0).type == DataType.LONG
            schema.add(Schema.FieldSchema("half", DataType.DOUBLE if is_long else DataType.FLOAT))
            return schema

        @outputSchemaFunction("row")
        def head(bag):
            assert type(bag) is list and type(bag[0]) is tuple
            return bag[0]

        def row(arguments):
            return arguments.getField(0).schema.getField(0)

        if __name__ == "__main__":
            raise SystemExit
    "#;
    let mut registry = Registry::new();
    let script = Script::inline("inline", source).using("org.apache.pig.scripting.jython.JythonScriptEngine").unwrap();
    registry.register_script(script.with_namespace("ns")).unwrap();
    assert_eq!(names(&registry), ["halve", "head", "python_2", "untyped"]);
    assert_eq!(call(&registry, "ns.untyped", &[texts(["a"])]), "b'(a,{(0.5,)},[k#true])'");
    assert_eq!(call(&registry, "python_2", &[texts([Some("a"), None])]), "true false");
    assert_eq!(call(&registry, "halve", &[longs([3]), longs([0])]), "(1.5)");
    let halve = |ty: Type| registry.resolve("halve", &[ty.into()]).unwrap().planned_output().unwrap().to_string();
    assert_eq!([halve(Type::Long), halve(Type::Int)], ["half:double", "half:float"]);
    assert_has(failure(&registry, "head", &[longs([1])]), &["ns.head(long): inline:39: AttributeError"]);
    assert_eq!(call(&registry, "head", &[column("{(long)}", &[Value::Bag(vec![7_i64.into()])])]), "(7)");
}

#[test]
fn python_2_and_java_get_the_change_to_make() {
    for (line, change) in [
        ("print 'a'", "write `print(x)`"),
        ("x = 10L", "drop the `L`"),
        ("import java.util.Date", "cannot import Java classes"),
        ("from org.apache.pig.data import BagFactory", "cannot import Java classes"),
        ("{}.has_key(1)", "write `key in d`"),
        ("xrange(1)", "needs Jython 2.7 installed and `USING jython`"),
    ] {
        assert_has(refusal(Script::inline("old.py", format!("\n{line}\n"))), &["old.py:2: ", change]);
    }
}

#[test]
fn files_are_read_as_python_reads_them() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("neighbour.py"), "MARK = '!'").unwrap();
    let body = |accent: &[u8]| {
        [
            b"import neighbour, random\r\ndef f() -> str:\r\n  random.seed()\r\n  return '",
            accent,
            b"' + neighbour.MARK\r\n",
        ]
        .concat()
    };
    for source in [
        [&b"\xef\xbb\xbf"[..], &body("é".as_bytes())].concat(),
        [&b"# coding: latin-1\r\n"[..], &body(b"\xe9")].concat(),
    ] {
        let path = folder.path().join("random.py");
        std::fs::write(&path, source).unwrap();
        let mut registry = Registry::new();
        registry.register_script(Script::file(&path).unwrap()).unwrap();
        assert_eq!(call(&registry, "random.f", &[]), "'é!'");
    }
}

#[test]
fn hints_give_overloads_casts_and_strict_nulls() {
    let registry = inline(
        "hints.py",
        r#"
        from datetime import datetime
        from decimal import Decimal
        from typing import Annotated, NamedTuple, Optional, TypeVar, Union, overload

        N = TypeVar("N", int, float)

        class Point(NamedTuple):
            x: float
            y: float

        def half(x: float) -> float: return x / 2
        def fill(x: Optional[int], default: int = 9) -> int: return default if x is None else x
        def kind(x: Union[int, str]) -> str: return type(x).__name__
        def twice(x: N) -> N: return x + x
        def small(x: Annotated[int, "int"]) -> Annotated[int, "tinyint"]: return x
        def total(xs: list[int], *more: int) -> dict[str, int]: return {"sum": sum(xs) + sum(more)}
        def flip(p: Point) -> list[Point]: return [Point(p.y, p.x)]
        def tax(price: Decimal) -> Decimal: return price * Decimal("0.075")
        def at(text: str) -> datetime: return datetime.fromisoformat(text)
        def first(xs: list[int]) -> int: return next(iter(xs))

        @overload
        def size(x: str) -> int: ...
        @overload
        def size(x: bool) -> str: ...
        def size(x): return len(x) if isinstance(x, str) else "bit"
        "#,
    );
    let bags = [Value::Bag(vec![1_i64.into(), 2_i64.into()]), Value::Bag(vec![]), Value::Bag(vec![4_i64.into()])];
    let bags = column("{(long)}", &bags);
    assert_eq!(call(&registry, "half", &[longs([None, Some(3), None, Some(1)])]), "NULL 1.5 NULL 0.5");
    assert_has(failure(&registry, "half", &[texts(["a"])]), &["(double)"]);
    assert_eq!(call(&registry, "fill", &[longs([None, Some(3)])]), "9 3");
    assert_eq!([call(&registry, "kind", &[longs([1])]), call(&registry, "kind", &[texts(["a"])])], ["'int'", "'str'"]);
    assert_eq!(call(&registry, "twice", &[longs([2])]), "4");
    assert_eq!(call(&registry, "twice", &[column("double", &[2.0.into()])]), "4.0");
    assert_has(
        failure(&registry, "small", &[column("int", &[Value::Null, 1.into(), 300.into()])]),
        &["small(300) failed"],
    );
    assert_eq!(call(&registry, "total", &[bags.clone(), longs([10])]), "['sum'#13] ['sum'#10] ['sum'#14]");
    assert_eq!(
        call(&registry, "flip", &[column("(long,long)", &[Value::Tuple(vec![1.into(), 2.into()])])]),
        "{(2.0, 1.0)}"
    );
    let tax = registry.call("tax", &[column("bigdecimal(10,2)", &[Decimal::new(1999, 2).into()])]).unwrap();
    assert_eq!(Value::from_array(&tax).unwrap(), [Decimal::new(149_925, 5).into()]);
    assert_has(call(&registry, "at", &[texts(["2025-06-01T05:30+05:30"])]), &["2025-06-01T00:00:00"]);
    assert_eq!(call(&registry, "size", &[texts(["abc"])]), "3");
    assert_eq!(call(&registry, "size", &[column("boolean", &[true.into()])]), "'bit'");
    // StopIteration would silently end the worker's own loop over the rows.
    assert_has(failure(&registry, "first", std::slice::from_ref(&bags)), &["first({}) failed", "StopIteration"]);
    assert_eq!(call(&registry, "try_first", &[bags]), "1 NULL 4");
}

#[test]
fn a_hint_with_no_type_is_a_warning() {
    let warnings = Registry::new()
        .register_script(Script::inline("h.py", "\ndef f(x: complex): pass"))
        .unwrap()
        .warnings()
        .to_vec();
    assert_eq!(warnings, ["h.f: h.py:2: the hint complex stands for no type"]);
}

#[test]
fn volatile_functions_run_for_each_row() {
    let source = "import itertools\nn = itertools.count()\ndef a() -> int: return next(n)\n@volatile\ndef b(x) -> int: return next(n)";
    let registry = inline("v.py", source);
    let bound = |name: &str, types: &[_]| registry.resolve(name, types).unwrap().scalar().unwrap();
    assert_eq!(shown(&bound("a", &[]).call(&[], 3).unwrap()), "0 1 2");
    assert_eq!(shown(&bound("b", &[Type::Long.into()]).call(&[Input::Constant(longs([1]))], 2).unwrap()), "3 4");
}

#[test]
fn a_generator_is_a_table_function_that_runs_only_as_far_as_it_is_read() {
    let registry = inline(
        "rows.py",
        r#"
        import itertools, typing
        def numbers(text: str) -> typing.Iterator[int]:
            yield from map(int, text.split())

        @outputSchema("b:{(n:long,half:double)}")
        def endless(start):
            for n in itertools.count(start):
                yield n, n / 2
        "#,
    );
    assert_eq!(call(&registry, "numbers", &[texts([Some("1 2"), Some(""), None, Some("3")])]), "{1, 2} {} NULL {3}");
    assert_has(
        failure(&registry, "numbers", &[texts([None, Some("1"), Some("2 x")])]),
        &["numbers('2 x') failed: rows.py:4"],
    );
    let endless = registry.resolve("endless", &[Type::Long.into()]).unwrap().table().unwrap();
    let mut streams = [1, 10].map(|start| endless.open(&[longs([start]).into()], 1).unwrap());
    let mut next = |stream: usize| shown(&streams[stream].next_chunk(2).unwrap().unwrap().values);
    assert_eq!([next(0), next(1), next(0)], ["(1, 0.5) (2, 1.0)", "(10, 5.0) (11, 5.5)", "(3, 1.5) (4, 2.0)"]);
    drop(streams);
    assert_eq!(call(&registry, "numbers", &[texts(["5"])]), "{5}");
}

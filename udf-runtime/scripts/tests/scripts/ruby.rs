//! Pig's conventions for Ruby.

use udf_runtime::{Registry, Value};
use udf_scripts::{RegisterScript, Script};

use crate::{assert_has, call, column, failure, inline, longs, names, texts};

#[test]
fn pigs_conventions_hold() {
    let registry = inline(
        "forms.rb",
        r##"
        require 'pigudf'
        class Forms < PigUdf
          filterFunc
          def is_even(n) = n.even?

          def untyped(a, b = "!") = "#{a}#{b}"

          outputSchemaFunction :swapped
          def swap(a, b) = [b, a]
          def swapped(input) = Schema.t([input[1], input[0]])

          outputSchemaFunction :described
          def describe(bag) = [bag.size, bag.empty?, bag.map(&:first).sum]
          def described(input)
            parsed = Schema.new("t:(size:int,empty:boolean), other:long")
            raise "#{parsed}" unless parsed.size == 2 && parsed[0].name == "t" && parsed["t"].in[1].name == "empty"
            Schema.new([parsed[0].in, input.in.in[0]])
          end

          def _hidden = 1
          private def helper = 1
        end
        CUBE = PigUdf.evalfunc("x:long") { |v| v**3 }
        IsOdd = PigUdf.filterfunc { |v| v.odd? }
        "##,
    );
    assert_eq!(names(&registry), ["CUBE", "describe", "is_even", "IsOdd", "swap", "untyped"]);
    assert_eq!(call(&registry, "is_even", &[longs([1, 2])]), "false true");
    assert_eq!(call(&registry, "isodd", &[longs([1, 2])]), "true false");
    assert_eq!(call(&registry, "untyped", &[longs([1])]), "b'1!'");
    assert_eq!(call(&registry, "swap", &[longs([1]), texts(["a"])]), "('a', 1)");
    assert_eq!(
        call(&registry, "describe", &[column("{(long)}", &[Value::Bag(vec![2.into(), 3.into()])])]),
        "(2, false, 5)"
    );
    assert_eq!(call(&registry, "cube", &[longs([2, 3])]), "8 27");
    assert_has(
        failure(&registry, "cube", &[longs([2, 1 << 21])]),
        &["9223372036854775808 does not fit the schema x:long"],
    );
}

#[test]
fn names_that_clash_spoil_only_their_own_calls() {
    let source = r#"
        class Maths < PigUdf
          outputSchema "n:long"
          def cube(x) = x**3
          outputSchema "n:long"
          def square(x) = x**2
          def total(x) = x
          outputSchema "n:long"
          def area(x) = x * x
        end
        CUBE = PigUdf.evalfunc("n:long") { |x| -x }
        AREA = PigUdf.evalfunc("n:long") { |x, y| x * y }
        class Total < AccumulatorPigUdf
          def exec(rows) = nil
          def get = 0
        end
    "#;
    let mut registry = Registry::new();
    let registered = registry.register_script(Script::inline("m.rb", source)).unwrap();
    let [cube, total] = registered.warnings() else { panic!("{registered:?}") };
    assert_has(cube, &["m.rb:4", "m.rb:11", "names ignore case, so `CUBE` is `cube`"]);
    assert_has(failure(&registry, "try_cube", &[longs([2])]), &[cube]);
    assert_has(failure(&registry, "total", &[longs([2])]), &[total]);
    assert_eq!(call(&registry, "square", &[longs([3])]), "9");
    assert_eq!(
        [call(&registry, "area", &[longs([3])]), call(&registry, "area", &[longs([3]), longs([2])])],
        ["9", "6"]
    );
}

#[test]
fn files_are_read_as_ruby_reads_them() {
    let body = |accent: &[u8]| {
        [b"F = PigUdf.evalfunc('s:chararray') { <<~TEXT.chop }\r\n  ", accent, b"\r\nTEXT\r\n"].concat()
    };
    for source in [
        [&b"\xef\xbb\xbf"[..], &body("é".as_bytes())].concat(),
        [&b"# coding: iso-8859-1\r\n"[..], &body(b"\xe9")].concat(),
    ] {
        assert_eq!(call(&inline("f.rb", source), "f", &[]), "'é'");
    }
}

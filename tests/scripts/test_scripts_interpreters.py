"""Which interpreter `USING jython` and `USING jruby` choose, and what Jython and JRuby do beyond Pig's conventions."""

import json
import os
import platform
import shutil
import subprocess
import sys

import pytest
from manual import blocks

OLD = """\
if __name__ != '__lib__':
    def outputSchema(ignored): return lambda function: function

@outputSchema('half:double')
def half(n):
    \"""Café.\"""
    return n / 2

@outputSchema('n:double')
def rounded(x):
    return round(x / 2.0)

def pairs(table):
    return list(table.iteritems())
"""


@pytest.fixture
def without_java(tmp_path):
    """The variables of a machine that has only CPython and Ruby."""
    (tmp_path / "ruby").symlink_to(shutil.which("ruby"))
    return {"PATH": str(tmp_path), "UDF_JYTHON": "", "UDF_JRUBY": "", "UDF_PYTHON": sys.executable}


def using(engine, source, sql):
    return "query", "--threads", 1, "--format", "json", f"REGISTER $${source}$$ USING {engine} AS f; {sql}"


def test_results_that_pig_would_trust(run):
    source = """
@outputSchema('b:{(a:chararray,n:int)}')
def row(x): return (x, 1)
@outputSchema('t:chararray')
def endless(x): return -float('inf')
"""
    done = run(*using("jython", source, "select f.row('a') as b, f.endless(1) as t"))
    assert json.loads(done.stdout) == [{"b": [{"a": "a", "n": 1}], "t": "-Infinity"}], done.stderr


def test_with_no_jython_the_warning_names_each_line(run, without_java):
    done = run(*using("jython", OLD, "select half(7) as n"), **without_java)
    assert json.loads(done.stdout) == [{"n": 3.5}]
    lines = [line.split()[:2] for line in done.stderr.splitlines() if line.startswith("  inline:")]
    shown = blocks("docs/guide/pig-scripts.md", "text")[0]
    assert done.stderr.startswith(shown.replace("old.py", "inline").replace("3.11.7", platform.python_version()))
    assert lines == [["inline:7:", "`/`"], ["inline:11:", "`round`"], ["inline:14:", "Python"]]


def test_with_no_jruby_the_warning_names_each_line(run, without_java):
    source = "require 'pigudf'\nclass A < PigUdf\n def now() java.util.Date.new.to_s end\n def one() 1 end\nend"
    done = run(*using("jruby", source, "select one()"), **without_java)
    assert done.returncode == 0, done.stderr
    assert "runs on Ruby 3." in done.stderr and "`apt install jruby`" in done.stderr
    assert done.stderr.endswith("JRuby 9.3:\n  inline:3: only JRuby has Java's classes\n")


@pytest.mark.parametrize(
    ("engine", "source", "fault"),
    [
        ("jython", "print 'a'", "inline:1: SyntaxError"),
        ("jython", "def f(x):\n        if x:\n\t  return 1", "inline:3: TabError"),
        ("jython", "from java.util import Date", "cannot import Java classes"),
        ("jruby", "require 'java'", "inline:1: LoadError"),
    ],
)
def test_a_file_that_needs_pigs_interpreter_says_what_to_install(run, without_java, engine, source, fault):
    done = run(*using(engine, source, "select 1"), **without_java)
    assert done.returncode != 0
    assert f"`apt install {engine}`" in done.stderr and fault in done.stderr


def test_the_setting_can_be_off_or_wrong(run):
    assert "since UDF_JYTHON is `off`" in run(*using("jython", OLD, "select 1"), UDF_JYTHON="off").stderr
    wrong = run(*using("jython", OLD, "select 1"), UDF_JYTHON="/absent/jython.jar")
    assert wrong.returncode != 0 and "UDF_JYTHON is `/absent/jython.jar`, which is not a program" in wrong.stderr


def test_a_file_with_hints_goes_straight_to_cpython(run):
    source = "'''\ndef quoted() -> int:\n'''\ndef half(n: int) -> float: return n / 2"
    done = run(*using("jython", source, "select half(7) as n"), UDF_JYTHON="false")
    assert json.loads(done.stdout) == [{"n": 3.5}]
    assert "since line 4 has a type hint" in done.stderr


def test_an_aggregate_class_stays_on_cpython(run):
    source = """
        class Rows:
            n = 0
            def update(self, x): self.n += 1
            def merge(self, other): self.n += other.n
            @outputSchema('n:long')
            def finish(self): return self.n
    """
    done = run(*using("jython", source, "select f.rows(value) as n from range(3)"))
    assert json.loads(done.stdout) == [{"n": 3}]
    assert "does not load in Jython 2.7: inline: TypeError: `Rows` is an aggregate" in done.stderr


COLLECTORS = {
    "jython": """
from java.lang.management import ManagementFactory
@outputSchema('name:chararray')
def collector(): return ManagementFactory.getGarbageCollectorMXBeans()[0].getName()
""",
    "jruby": """
require 'pigudf'
Collector = PigUdf.evalfunc('name:chararray') { java.lang.management.ManagementFactory.garbage_collector_mx_beans[0].name }
""",
    "groovy": """
import org.apache.pig.builtin.OutputSchema
class F {
    @OutputSchema('name:chararray')
    static String collector() { java.lang.management.ManagementFactory.garbageCollectorMXBeans[0].name }
}
""",
}


@pytest.mark.parametrize("engine", COLLECTORS)
@pytest.mark.parametrize(("options", "name"), [("-Xss4m", "Copy"), ("-XX:+UseParallelGC", "PS MarkSweep")])
def test_java_has_the_collector_for_one_thread_unless_told_otherwise(run, engine, options, name):
    done = run(*using(engine, COLLECTORS[engine], "select collector() as name"), JAVA_OPTS=options)
    assert (json.loads(done.stdout or "null"), done.stderr) == ([{"name": name}], "")


def test_a_wrong_java_home_is_named(run):
    done = run(*using("jython", OLD, "select 1"), JAVA_HOME="/absent")
    assert "JAVA_HOME is `/absent`, which has no bin/java" in done.stderr


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_jython_imports_all_of_a_package_on_the_class_path(run, tmp_path, is_wrapped):
    (java := tmp_path / "Two.java").write_text("package acme; public class Two { public static int N = 2; }")
    variables = {"CLASSPATH": str(tmp_path / "my café"), "LC_ALL": "C.UTF-8"}
    subprocess.run(["javac", "-d", variables["CLASSPATH"], java], env=os.environ | variables, check=True)
    if is_wrapped:
        (wrapper := tmp_path / "wrapper").write_text('#!/bin/sh\nexec jython "$@"\n')
        wrapper.chmod(0o755)
        variables["UDF_JYTHON"] = str(wrapper)
    source = "from acme import *\n@outputSchema('n:int')\ndef two(): return Two.N"
    done = run(*using("jython", source, "select two() as n"), **variables)
    assert json.loads(done.stdout or "null") == [{"n": 2}], done.stderr


def test_a_missing_jar_is_named(run):
    done = run(*using("jython", "from org.apache.pig.scripting import Pig\nprint Pig", "select 1"), CLASSPATH="")
    assert "inline:1: ImportError" in done.stderr and "its jar, and the jars that it needs, on CLASSPATH" in done.stderr


def test_list_shows_the_interpreter(run, root, tmp_path, without_java):
    script = tmp_path / "old.jython"
    script.write_text("# coding: utf-8\n" + OLD)
    jar = next((root / "target/pig").glob("jython-standalone-*.jar"))
    listing = json.loads(run("list", "--format", "json", "--script", script, UDF_JYTHON=str(jar)).stdout)
    [half] = next(function for function in listing["functions"] if function["name"] == "half")["overloads"]
    assert (half["spec"]["implementation"], half["interpreter"]) == ("jython:half", "Jython 2.7.4")
    assert half["docs"] == "Café."
    assert "by jython:half on CPython 3." in run("list", "--script", script, **without_java).stdout


SOURCES = {
    "jython": """
        from java.lang import Integer
        from java.util import *
        ROW = [0]

        @outputSchemaFunction('own')
        def same(x): return x
        def own(arguments): return arguments

        @outputSchema('n:int')
        def parsed(text): return Integer.parseInt(text)

        @outputSchema('b:{(n:long)}')
        def refilled(n):
            ROW[0] = n
            return ROW

        @outputSchema('n:long')
        def upto(n):
            for i in xrange(n): yield i

        @outputSchema('b:{(n:long)}')
        def from_java(n): return ArrayList([n])
    """,
    "jruby": """
        require 'pigudf'
        class F < PigUdf
          ROW = [0]

          outputSchemaFunction :own
          def same(x) x end
          def own(arguments) arguments end

          outputSchema 'n:int'
          def parsed(text) java.lang.Integer.parse_int(text) end

          outputSchema 'b:{(n:long)}'
          def refilled(n) ROW.fill(n) end

          outputSchema 'b:{(n:long)}'
          def upto(n) 0...n end

          outputSchema 'b:{(n:long)}'
          def from_java(n) java.util.ArrayList.new([n]) end
        end
    """,
}
VALUES = [
    "value",
    "value::int",
    "value % 2 = 0",
    "value / 8.0::float",
    "value / -8.0::double",
    "9223372036854775807 - value",
    "'é😀' || value",
    "repeat(chr(0), value % 2)",
    "''",
    "decode('ff00', 'hex')",
    "(value / 8.0)::decimal(38,18)",
    "(value + 7)::int::date",
    "'01:02:03.000004'::time",
    "to_timestamp_micros(value * 1000001 - 5)",
    "arrow_cast(value * 1001, 'Timestamp(ms, \"+02:00\")')",
    "arrow_cast(value - 7, 'Duration(ms)')",
    "named_struct('a', value, 'b', [value::varchar, null])",
    "map(['k'], [value])",
]


@pytest.mark.parametrize("engine", SOURCES)
def test_values_errors_and_rows_cross_whole(run, engine):
    """One query, since a JVM is slow to start."""
    values = [form for value in VALUES for form in (value, f"case when value % 3 = 1 then {value} end")]
    changed = ", ".join(
        f"count(*) filter (where f.same(c{n}) is distinct from c{n}) as c{n}" for n in range(len(values))
    )
    table = "select value, " + ", ".join(f"{value} as c{n}" for n, value in enumerate(values)) + " from range(100)"
    sql = f"""select {changed}, sum(f.try_parsed(case when value < 4 then value::varchar else 'x' end)) as parsed,
        sum(f.refilled(value)[1] + f.from_java(value)[1]) as refilled, sum(cardinality(f.upto(value * 2))) as rows
        from ({table}); select f.parsed('x')"""
    done = run(*using(engine, SOURCES[engine], sql), CLASSPATH="")
    assert "runs on" not in done.stderr and done.stdout, done.stderr
    [row] = json.loads(done.stdout)
    assert [value for n, value in enumerate(values) if row[f"c{n}"]] == []
    assert (row["parsed"], row["refilled"], row["rows"]) == (6, 9900, 9900)
    assert "inline:11: " in done.stderr and 'NumberFormatException: For input string: "x"' in done.stderr

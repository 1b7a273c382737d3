"""What docs/reference/types.md and docs/guide/pig-scripts.md say of Pig itself, held against Pig."""

import re
from pathlib import Path

import pyarrow as pa
import pytest
from pig_session import Pig
from udf_hosts.host import QueryFailed

TYPES = (Path(__file__).parents[2] / "docs/reference/types.md").read_text()
OTHERWISE = [
    [cell.strip() for cell in line.strip("|").split("|")]
    for line in TYPES.partition("## Where Pig answers otherwise")[2].splitlines()
    if line.startswith("| `")
]
SAMPLES = {
    "boolean": "true",
    "int": "1",
    "long": "1L",
    "double": "1.0",
    "biginteger": "(biginteger)1",
    "bigdecimal": "(bigdecimal)1",
    "chararray": "'1'",
    "bytearray": "raw",
    "(int)": "TOTUPLE(1)",
    "{(int)}": "TOBAG(1)",
}
PYTHON = """
from collections import namedtuple
from os.path import basename
from org.apache.pig.data import DataType
from org.apache.pig.impl.util import UDFContext

shared = "from the first file"
calls = []

@outputSchema("place:(lat:int,lon:int)")
def swapped(): return namedtuple("Place", "lon lat")(1, 2)

@outputSchema("n:int")
def lying(): return "text"

def untyped(): return 5

@outputSchema("m:map[]")
def untyped_map(): return {"k": 5}

@outputSchema("pair:tuple()")
def open_tuple(): return (1, "b")

@outputSchemaFunction("same")
def itself(x): return x

@schemaFunction("same")
def same(input): return input

@outputSchema("n:int")
def counted(x):
    calls.append(x)
    return len(calls)

@outputSchema("text:chararray")
def evaluated(code): return repr(eval(code))

@outputSchema("n:int")
def _hidden(): return 1
"""
RUBY = """
require 'pigudf'
class Probes < PigUdf
  outputSchema 'text:chararray'
  def class_of(x); x.class.name; end

  outputSchema 'text:chararray'
  def from_java(x); java.lang.Integer.to_hex_string(x); end
end
"""
GROOVY = """
import org.apache.pig.builtin.OutputSchema
class Probes {
  @OutputSchema('text:chararray') static String classOf(Object x) { x.getClass().simpleName }
  @OutputSchema('n:int') static int twice(int n) { 2 * n }
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pig")


@pytest.fixture(scope="module")
def pig(folder):
    pig = Pig(folder)
    yield pig
    pig.close()


def registered(folder, file, text, engine):
    (folder / file).write_text(text)
    return f"REGISTER '{folder / file}' USING {engine} AS {Path(file).stem};"


@pytest.fixture(scope="module")
def jython(folder):
    return registered(folder, "p.py", PYTHON, "jython")


@pytest.mark.parametrize(("overloads", "arguments", "here", "theirs"), OTHERWISE)
def test_where_pig_answers_otherwise(pig, overloads, arguments, here, theirs):
    assert here != theirs
    define = f"DEFINE f Chosen({', '.join(map(repr, re.findall('`(.*?)`', overloads)))});"
    for types in re.findall("`(.*?)`", arguments):
        call = f"f({', '.join(SAMPLES[name] for name in types.split(','))})"
        try:
            [answer] = pig.values(call, define, raw=[b"1"])
        except QueryFailed as failure:
            assert re.search("ERROR 104[56]", str(failure)), failure
            # Pig has one message for a tie and for no match, so a tie is told by each overload's fitting alone.
            alone = [fits(pig, overload, call) for overload in re.findall("`(.*?)`", overloads)]
            assert theirs == ("ambiguous" if sum(alone) > 1 else "no match")
        else:
            assert theirs == f"`{answer}`"


def fits(pig, overload, call):
    try:
        return bool(pig.values(call, f"DEFINE f Chosen('{overload}');", raw=[b"1"]))
    except QueryFailed:
        return False


def test_type_names_ignore_case_and_a_bare_word_is_a_bytearray(pig, folder):
    ten = [
        "BOOLEAN",
        "Int",
        "LONG",
        "Float",
        "DOUBLE",
        "BigInteger",
        "BIGDECIMAL",
        "CharArray",
        "BYTEARRAY",
        "DateTime",
    ]
    (folder / "blank").write_text("\n")
    fields = ", ".join(f"f{at}:{name}" for at, name in enumerate(ten))
    loaded = pig.table(f"t = LOAD '{folder}/blank' AS ({fields}, raw, words:BAG{{t:(w:int)}}); result = LIMIT t 1;")
    assert loaded.num_columns == 12
    assert loaded.schema.types[-2:] == [pa.binary(), pa.list_(pa.int32())]


def test_an_aggregate_takes_a_bag_and_names_keep_their_case(pig):
    assert pig.rows("result = FOREACH (GROUP t ALL) GENERATE SUM(t.x);", x=[1, 2]) == [(3,)]
    with pytest.raises(QueryFailed, match="Could not infer the matching function"):
        pig.values("SUM(x)", x=[1])
    with pytest.raises(QueryFailed, match="Could not resolve upper"):
        pig.values("upper('a')")


def test_flatten_literals_and_the_size_of_numbers(pig):
    assert pig.values("FLATTEN(TOKENIZE('a b'))") == ["a", "b"]
    assert pig.values("ClassOf(12), ClassOf(ToDate(0L))") == [("java.lang.Integer", "org.joda.time.DateTime")]
    assert pig.values("(chararray)((biginteger)x * (biginteger)x)", x=[str(10**30)]) == [str(10**60)]


def test_an_accumulator_gets_a_group_in_several_bags(pig):
    script = "result = FOREACH (GROUP t ALL) GENERATE Bags(t);"
    assert pig.rows(script, {"pig.accumulative.batchsize": "2"}, x=range(6)) == [(3,)]


def test_results_are_trusted_and_pair_by_position(pig, jython):
    assert pig.values("p.swapped()", jython) == [{"lat": 1, "lon": 2}]
    classes = "ClassOf(p.lying()), ClassOf(p.untyped()), ClassOf(p.untyped_map()#'k')"
    assert pig.values(classes, jython) == [("java.lang.String", "java.lang.Integer", "java.lang.Integer")]


def test_a_schema_may_leave_a_container_open(pig, jython):
    assert pig.values("SIZE(p.open_tuple())", jython) == [2]


def test_a_schema_function_sees_aliases(pig, jython):
    assert pig.table(f"{jython} t = LIMIT t 1; result = FOREACH t GENERATE p.itself(x);", x=[1]).column_names == ["x"]


def test_a_constant_call_of_a_script_is_not_folded(pig, jython):
    assert len(set(pig.values("p.counted(1)", jython, x=range(3)))) == 3


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("(7 / 2, round(2.5), None < 1)", "(3, 3.0, True)"),
        ("(type(map(abs, [])), type({}.keys()), str is bytes)", "(<type 'list'>, <type 'list'>, True)"),
        ("DataType.LONG", "15"),
        ("UDFContext.getUDFContext() is None", "False"),
    ],
)
def test_jython_is_python_2_in_the_jvm(pig, jython, code, value):
    assert pig.values("p.evaluated(code)", jython, code=[code]) == [value]


def test_jython_files_share_globals_and_expose_imported_functions(pig, jython, folder):
    second = registered(folder, "q.py", '@outputSchema("text:chararray")\ndef peek(): return shared\n', "jython")
    assert pig.values("q.peek(), (chararray)p.basename('a/b')", jython + second) == [("from the first file", "b")]
    with pytest.raises(QueryFailed, match="Unexpected character '_'"):
        pig.values("p._hidden()", jython)


def test_jruby_has_java_and_its_own_byte_array(pig, folder):
    jruby = registered(folder, "r.rb", RUBY, "jruby")
    assert pig.values("r.class_of(raw) AS a, r.from_java(255) AS b", jruby, raw=[b"x"]) == [("DataByteArray", "ff")]


def test_groovy_checks_parameters_at_each_call(pig, folder):
    groovy = registered(folder, "g.groovy", GROOVY, "groovy")
    assert pig.values("g.classOf(raw), g.twice(2)", groovy, raw=[b"x"]) == [("byte[]", 4)]
    assert pig.values("g.twice(x)", groovy, x=pa.array([], pa.string())) == []
    with pytest.raises(QueryFailed, match="argument type mismatch"):
        pig.values("g.twice(x)", groovy, x=["2"])


# It is last, since all files share their globals and no later one could be registered.
def test_a_malformed_schema_fails_the_registration(pig, folder):
    malformed = registered(folder, "m.py", '@outputSchema("n:nonsense(")\ndef f(): return 1\n', "jython")
    with pytest.raises(QueryFailed, match="Error parsing schema"):
        pig.values("1", malformed)

"""Scripts written for Pig, run here and in the real Pig. The differences are those that docs/guide/pig-scripts.md lists."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

# The same rows for both.
ROWS = [
    "héllo big world\t7\t-7\t2.5\tab cd\t{(pear),(fig),(pear),(kiwi)}\t[k#1,zebra#2,a#3]\t2020-01-02T03:04:05.000Z\t1.25",
    "42\t-3\t4000000\t0.125\tx\t{(a)}\t[k#1]\t1999-12-31T23:00:00.000Z\t-3.50",
    "\t\t\t\t\t\t\t\t",
]
LOAD = """rows = load 'rows.tsv' as (s:chararray, i:int, n:long, x:double, raw:bytearray, words:{(word:chararray)},
    m:[int], moment:datetime, amount:bigdecimal);"""
TABLE = """(select s, i::int as i, n, x::double as x, raw::bytea as raw, words, m,
    arrow_cast(moment, 'Timestamp(ms, "UTC")') as moment, amount::decimal(5,2) as amount from (values
    ('héllo big world', 7, -7, 2.5, 'ab cd', ['pear', 'fig', 'pear', 'kiwi'],
        map(['k', 'zebra', 'a'], [1::int, 2::int, 3::int]), '2020-01-02T03:04:05Z', 1.25),
    ('42', -3, 4000000, 0.125, 'x', ['a'], map(['k'], [1::int]), '1999-12-31T23:00:00Z', -3.5),
    (null, null, null, null, null, null, null, null, null)) as t(s, i, n, x, raw, words, m, moment, amount))"""

ENGINES = {"py": "jython", "rb": "jruby", "groovy": "groovy"}
SAME = {
    "styles.py": """module_name() noisy(s) counted(words) entries(m) mixed_tabs(n) halved(i) halved(n) arithmetic(x)
        given(s,i,n,x,raw,words,m) literal() shouted(s) from_bytes(raw) doubled(raw) untyped(n) bare_words(s) as_map(s)
        as_json(s,n) squared(n) squared(x) longest(words) powers(i) weekday(i) parsed(s) backwards(s) joined(words)
        in_ascii(s) padded(s) padded(s,4) hashed(s) mistyped(n) number_as_text(n) number_as_text(x)""",
    "classes.py": """repeated(s) repeated(n) built(i) by_builtin(s) pigs_bag(s) file_name(s) next_day(moment)
        unscaled(amount)""",
    "styles.rb": "noisy(s) weekday(i) type_code(n) sized(words) squared(n) halved(n) bytes(raw) long_enough(s) Shout(s)",
    "Styles.groovy": "paired(s,n) split(s) day(i) squared(n) size(words)",
}
# The first row of each call, in Pig and here. A row error here gives no text.
DIFFERENT = {
    ("classes.py", "size(s)"): ("(1,2)", "(2,1)"),
    ("classes.py", "shown(12)"): ("12", "12L"),
    ("classes.py", "misfit(s)"): ("2.5", ""),
    ("classes.py", "shown(f.undeclared(s))"): ("15", "array('b', [49, 53])"),
    ("classes.py", "aliased(s)"): ("1", "1.0"),
    ("classes.py", "has_job(s)"): ("true", "false"),
    ("classes.py", "sees_other_file(s)"): ("true", "false"),
    ("classes.py", "counter(0)"): ("1", "1"),
    ("styles.rb", "class_of(raw)"): ("DataByteArray", "String"),
    ("styles.rb", "version()"): ("1.9.3", "2.6.8"),
    ("Styles.groovy", "huge(s)"): (str(10**40), ""),
    ("Styles.groovy", "class_of(moment)"): ("org.joda.time.DateTime", "java.time.ZonedDateTime"),
}
CALLS = {file: [*calls.split(), *(call for own, call in DIFFERENT if own == file)] for file, calls in SAME.items()}


def register(file):
    return f"REGISTER '{file}' USING {ENGINES[file.partition('.')[2]]} AS f;"


def generate(file, calls, source="rows"):
    return f"{register(file)} {LOAD} result = foreach {source} generate {calls};"


# What only Pig is asked, and part of its answer. The tests of each language have our side.
SOURCES = {
    "malformed.py": "@outputSchema('a:lnog')\ndef malformed(x): return x\ndef sound(x): return x",
    "imports.py": "from pig_util import outputSchema",
    "top.groovy": """import org.apache.pig.builtin.OutputSchema
        System.setProperty('top', 'ran')
        @OutputSchema('top:chararray') static top(x) { System.getProperty('top', 'not run') }""",
}
GROUPED = "(group rows all)"
PIG_ALONE = {
    "an aggregate takes a bag": (generate("styles.rb", "f.Total(rows.n)", GROUPED), "(3999993)"),
    "an accumulator gets several bags": (
        "set pig.accumulative.batchsize 2; " + generate("styles.rb", "f.Bags(rows.n)", GROUPED),
        "(2)",
    ),
    "FLATTEN": (generate("styles.py", "FLATTEN(f.bare_words(s))"), "(big)\t\n(world)"),
    "names have case": (generate("styles.py", "f.NOISY(s)"), "Could not resolve f.NOISY"),
    "there is no pig_util": (generate("imports.py", "s"), "No module named pig_util"),
    "more is exposed, and less is checked": (
        generate("classes.py", "f.basename('a/b'), f.open_tuple(s), f.constant(s)"),
        "(b)\t((1,a))\t(1)",
    ),
    "a generator fails": (generate("classes.py", "f.generated(s)"), "Job terminated"),
    "JRuby takes no datetime": (generate("styles.rb", "f.class_of(moment)"), "Job terminated"),
    "Groovy's top level is not run": (generate("top.groovy", "f.top(s)"), "(not run)"),
    "Groovy's types fail the job": (generate("Styles.groovy", "f.narrow(7L)"), "Job terminated"),
    # Last, since it spoils the globals that Jython files share.
    "a malformed schema fails REGISTER": (generate("malformed.py", "f.sound(s)"), "Error parsing schema"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pig")
    shutil.copytree(Path(__file__).with_name("pig"), folder, dirs_exist_ok=True)
    for name, text in {**SOURCES, "rows.tsv": "".join(row + "\n" for row in ROWS)}.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def in_pig(root, folder):
    """Pig's output for each file's calls, and for each case of PIG_ALONE."""
    programs = {
        file: generate(file, ", ".join(f"f.{call} as c{number}" for number, call in enumerate(calls)))
        for file, calls in CALLS.items()
    } | {name: program for name, (program, _) in PIG_ALONE.items()}
    for number, program in enumerate(programs.values()):
        (folder / f"{number}.pig").write_text(program.replace("; ", ";\n"))
    command = [root / "tests/pig", "--java", "Cases.java", *(f"{number}.pig" for number in range(len(programs)))]
    environment = {**os.environ, "PIG_OPTS": "-XX:TieredStopAtLevel=1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return {name: (folder / f"{number}.pig.out").read_text() for number, name in enumerate(programs)}


@pytest.fixture(scope="module")
def here(udf, root, folder):
    """Our rows for each file's calls. styles.py has to do without Pig's jars."""
    jars = subprocess.check_output([root / "tests/pig", "--classpath"], text=True).strip()
    rows = {}
    for file, calls in CALLS.items():
        columns = ", ".join(f'f.{"try_" * ((file, call) in DIFFERENT)}{call} as "{call}"' for call in calls)
        sql = f"{register(file)} select {columns} from {TABLE}"
        if file == "styles.rb":
            sql = f"{register(file)} select {columns}, f.Total(n) over () as total, f.Bags(n) over () as bags from {TABLE}"
        environment = {**os.environ, "CLASSPATH": "" if file == "styles.py" else jars}
        command = [udf, "query", "--threads", "1", "--format", "json", sql]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0 and "runs on" not in done.stderr, done.stderr
        rows[file] = json.loads(done.stdout)
    return rows


def dumped(value, call):
    """Our JSON in the text of Pig's DUMP."""
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    if call.startswith(("doubled", "untyped", "bytes")):
        return bytes.fromhex(value).decode()
    if call.startswith("as_map"):
        return "[" + ",".join(f"{key}#{bytes.fromhex(item).decode()}" for key, item in value.items()) + "]"
    if isinstance(value, list):
        return "{" + ",".join(dumped(row if isinstance(row, dict) else {"": row}, call) for row in value) + "}"
    return (
        "(" + ",".join(dumped(field, call) for field in value.values()) + ")" if isinstance(value, dict) else str(value)
    )


def columns(in_pig, here, file, call):
    assert not in_pig[file].startswith("failed"), in_pig[file]
    pigs = [line.split("\t")[CALLS[file].index(call)][1:-1] for line in in_pig[file].splitlines()]
    return pigs, [dumped(row[call], call) for row in here[file]]


@pytest.mark.parametrize(("file", "call"), [(file, call) for file, calls in SAME.items() for call in calls.split()])
def test_a_script_gives_pigs_answers(in_pig, here, file, call):
    pigs, ours = columns(in_pig, here, file, call)
    assert ours == pigs
    assert len(ours) == len(ROWS) and ours[0]


@pytest.mark.parametrize(("file", "call"), DIFFERENT)
def test_a_listed_difference_is_real(in_pig, here, file, call):
    pigs, ours = columns(in_pig, here, file, call)
    assert (pigs[0], ours[0]) == DIFFERENT[file, call]


def test_only_we_fold_a_constant_call(in_pig, here):
    assert columns(in_pig, here, "classes.py", "counter(0)") == (["1", "2", "3"], ["1", "1", "1"])


def test_jrubys_aggregates_take_a_column(here):
    assert (here["styles.rb"][0]["total"], here["styles.rb"][0]["bags"]) == (3999993, 1)


@pytest.mark.parametrize("statement", PIG_ALONE)
def test_what_the_docs_say_of_pig(in_pig, statement):
    assert PIG_ALONE[statement][1] in in_pig[statement]

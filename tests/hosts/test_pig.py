"""What is particular to Pig as a host. The conformance suite has the rest."""

import os
import re
import shutil
import subprocess
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pig_session import Pig
from udf_hosts.host import QueryFailed

GROUPED = "result = FOREACH (GROUP t BY g) GENERATE group, {};"


@pytest.fixture(scope="module")
def pig(dist, tmp_path_factory):
    pig = Pig(tmp_path_factory.mktemp("pig"), f"IMPORT '{dist}/suite.pig';")
    yield pig
    pig.close()


def test_the_table_has_each_list_of_types_that_fits(pig):
    assert pig.values("TableOf('suite_next_int')") == ["{int} {bytearray}"]
    assert pig.values("TableOf('suite_sum')") == ["{{(int)}} {{(long)}} {{(biginteger)}} {{(bytearray)}}"]


@pytest.mark.parametrize("argument", ["true", "1.5"])
def test_pig_casts_nothing_that_our_rule_would_not(pig, argument):
    with pytest.raises(QueryFailed, match=r"fits no overload(?s:.*)next_biginteger\(biginteger\)"):
        pig.values(f"suite_next_biginteger({argument})")


def test_an_argument_whose_type_pig_settles_late(pig):
    assert pig.values("suite_next_long(ABS(x)) + suite_square(x + 1)", x=[-3]) == [8]


def test_the_output_schema_names_and_types_the_fields(pig):
    result = pig.table("t = LIMIT t 1; result = FOREACH t GENERATE FLATTEN(suite_numbered_words('a'));")
    assert [
        (name.rpartition(":")[2], str(ty)) for name, ty in zip(result.column_names, result.schema.types, strict=True)
    ] == [
        ("place", "int64"),
        ("word", "string"),
    ]


def test_a_filter_and_a_scalar_in_a_job(pig):
    script = "DEFINE hashed suite_has_prefix('#'); kept = FILTER t BY hashed(a); result = FOREACH kept GENERATE {};"
    assert pig.rows(script.format("suite_upper(a), suite_seven()"), a=["#a", "b", None]) == [("#A", 7)]


def test_a_define_holds_any_text(pig):
    define = r"DEFINE f suite_joined('it\'s, é', '', 'a\\b\tc');"
    assert pig.values("f('|')", define) == ["it's, é||a\\b\tc"]


def test_a_constant_that_does_not_parse_is_refused(pig):
    with pytest.raises(QueryFailed, match="'many'"):
        pig.rows("DEFINE f suite_top('many');" + GROUPED.format("f(t.x)"), g=[1], x=[1])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("result = FOREACH t GENERATE suite_sum(x);", r"takes one bag.*suite_sum\(A.x\)"),
        (GROUPED.format("suite_top(t.x, 3)"), "give constants in a DEFINE"),
        (GROUPED.format("suite_sum(t.(g, x))"), r"sum\(long\)"),
        ("t = LOAD 'no schema'; result = FOREACH (GROUP t ALL) GENERATE suite_count(t);", "a bag has no schema"),
    ],
)
def test_a_call_in_the_wrong_form_says_the_right_one_before_any_job(pig, script, message):
    with pytest.raises(QueryFailed, match=message) as failure:
        pig.rows(script, g=[1], x=[1])
    assert "ERROR 2078" not in str(failure.value)


def test_untyped_fields_are_parsed(pig, tmp_path):
    (tmp_path / "rows").write_text("a\t41\na\tx\n")
    load = f"t = LOAD '{tmp_path}/rows';"
    assert pig.values("suite_try_next_long($1)", load) == [42, None]
    with pytest.raises(QueryFailed, match="sum.*'x'"):
        pig.rows(f"{load} result = FOREACH (GROUP t BY $0) GENERATE suite_sum(t.$1);")


def test_each_decimal_keeps_its_scale(pig):
    texts = ["1.50", "-2", None, "0.125", "1E+3"]
    assert pig.values("(chararray)suite_same_decimal((bigdecimal)x)", x=texts) == [*texts[:-1], "1000"]


def test_a_value_that_cannot_cross_is_a_row_error(pig):
    wide = {"x": ["9" * 39, "1"]}
    assert pig.values("suite_try_next_biginteger((biginteger)x)", **wide) == [None, 2]
    with pytest.raises(QueryFailed, match="suite_same_decimal failed: a bigdecimal does not fit 38 digits"):
        pig.values("suite_same_decimal((bigdecimal)x)", **wide)
    with pytest.raises(QueryFailed, match="of which 18 are places"):
        pig.rows(GROUPED.format("suite_decimal_total(t.x)"), g=[1], x=[Decimal("1e-19")])


def test_a_groups_decimals_lose_the_zeros_of_their_shared_scale(pig):
    amounts = pa.array([Decimal("99.5"), Decimal("0.5")])
    assert pig.rows(GROUPED.format("(chararray)suite_decimal_total(t.x)"), g=[1, 1], x=amounts) == [(1, "100")]


def test_each_datetime_keeps_its_zone(pig):
    call = "ToString(suite_start_of_day(ToDate('2025-06-01 20:00', 'yyyy-MM-dd HH:mm', zone)))"
    assert pig.values(call, zone=["Asia/Kolkata", "UTC", "-07:00"]) == [
        f"2025-06-01T00:00:00.000{offset}" for offset in ("+05:30", "Z", "-07:00")
    ]
    early, late = (datetime(2025, month, 1, tzinfo=UTC) for month in (1, 7))
    assert pig.rows(GROUPED.format("suite_earliest(t.x)"), g=[1, 1], x=[late, early]) == [(1, early)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"pig.exec.mapPartAgg": "true"},
        {"pig.exec.nocombiner": "true", "pig.accumulative.batchsize": "7"},
        {"pig.exec.nocombiner": "true", "opt.accumulator": "false"},
    ],
    ids=["combiner", "in-map", "accumulator", "whole-bag"],
)
def test_an_aggregate_gives_the_same_however_pig_runs_it(pig, settings):
    script = "DEFINE two suite_top('2');" + GROUPED.format("suite_sum(t.x), two(t.x), suite_max(t.y)")
    numbers = range(12_000)
    rows = pig.rows(script, settings, g=[n % 2 for n in numbers], x=numbers, y=[n / 2 for n in numbers])
    assert sorted(rows) == [(g, sum(numbers[g::2]), [11_998 + g, 11_996 + g], (11_998 + g) / 2) for g in (0, 1)]


def test_the_shuffle_grows_with_the_groups_and_not_the_rows(pig):
    def shuffled(groups, rows):
        pig.rows(GROUPED.format("suite_mean(t.x)"), g=[n % groups for n in range(rows)], x=[0.5] * rows)
        return pig.shuffled

    assert 0 < shuffled(10, 100) == shuffled(10, 20_000) < shuffled(100, 20_000) / 5


@pytest.fixture(scope="module")
def example(udf, root, with_pig, tmp_path_factory):
    """A folder with examples/pig built in it, as `dist`."""
    folder = tmp_path_factory.mktemp("example")
    command = [udf, "build", root / "examples" / "pig", "--out", "dist"]
    done = subprocess.run(command, cwd=folder, env=with_pig, check=True, capture_output=True, text=True)
    assert "Pig: IMPORT 'dist/pig.pig';" in done.stdout
    return folder


def run_script(root, folder, script):
    environment = os.environ | {"PIG_OPTS": f"-Djava.io.tmpdir={folder} -Dpig.temp.dir={folder}"}
    done = subprocess.run(
        [root / "tests/pig", script], cwd=folder, env=environment, check=False, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_example_gives_the_rows_of_pigs_built_ins(example, root, flights):
    columns = ["tailnum", "origin", "dest", "dep_delay", "air_time", "distance"]
    frame = pd.read_parquet(flights, columns=columns).astype({"dep_delay": "Int64", "air_time": "Int64"})
    frame.to_csv(example / "flights.tsv", sep="\t", header=False, index=False)
    run_script(root, example, root / "examples" / "pig" / "agree.pig")
    for name, count in (("rows", 336_776), ("planes", 4044)):
        lines = [line for part in (example / name).glob("part-*") for line in part.read_text().splitlines()]
        assert len(lines) == count
        assert [line for line in lines if len(set(line.split("\t"))) != 1 or line.count("\t") != 1][:3] == []


def test_a_decimals_value_does_not_choose_its_overload(example, root):
    (example / "d.tsv").write_text(f"-1.50\t1\n-100\t1\n\t1\n-1.{'0' * 42}\t1\n")
    script = "IMPORT 'dist/pig.pig'; A = LOAD 'd.tsv' AS (d:bigdecimal); B = FOREACH A GENERATE pig_abs(d); DUMP B;"
    (example / "d.pig").write_text(script.replace("; ", ";\n"))
    assert run_script(root, example, "d.pig").split() == ["(1.50)", "(100)", "()", f"(1.{'0' * 37})"]


def test_the_script_in_the_docs(example, root):
    page = (root / "docs/hosts/pig.md").read_text()
    script, printed = re.search(r"```pig\n(.*?)```\s+```text\n(.*?)```", page, re.DOTALL).groups()
    (example / "trips.tsv").write_text("JFK\tLAX,SFO\t-4\nJFK\tBOS\t11\nEWR\tORD\t2\n")
    (example / "trips.pig").write_text(script)
    assert run_script(root, example, "trips.pig") == printed


def test_a_build_without_pig_or_a_jdk_says_so_and_removes_the_older_jar(example, udf, root, with_pig, tmp_path):
    def build(**environment):
        command = [udf, "build", root / "examples" / "pig", "--out", tmp_path / "dist"]
        return subprocess.run(command, env=with_pig | environment, check=True, capture_output=True, text=True).stdout

    shutil.copytree(example / "dist", tmp_path / "dist")
    assert f"Pig: left out, since PIG_HOME is {tmp_path}, which has no pig-*.jar" in build(PIG_HOME=str(tmp_path))
    assert not list(tmp_path.glob("dist/*pig.jar")) and not list(tmp_path.glob("dist/*.pig"))

    # It stands ahead of the real one, and fails as a JRE's launcher does.
    (tmp_path / "javac").symlink_to(shutil.which("false"))
    assert "Pig: left out, since there is no `javac`" in build(PATH=f"{tmp_path}:{os.environ['PATH']}", JAVA_HOME="")

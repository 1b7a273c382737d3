"""What only Spark has: a jar, executors, a shuffle, a JVM and its own types."""

import importlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest
import spark_cluster
import wheels
from manual import blocks
from pyspark.errors import AnalysisException
from spark_cluster import rows


@pytest.fixture(scope="module")
def spark(dist):
    spark = spark_cluster.session(dist)
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    return spark


@pytest.fixture(scope="module")
def probes_crate(udf, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("probes")
    subprocess.run([udf, "new", "native"], cwd=folder, check=True)
    shutil.copy(Path(__file__).with_name("spark_probes.rs"), folder / "native" / "src" / "lib.rs")
    shutil.copy(root / "Cargo.lock", folder / "native")
    subprocess.run([udf, "build", folder / "native"], check=True)
    return folder / "native"


@pytest.fixture(scope="module")
def probed(spark, probes_crate):
    """The running session, once the wheel of spark_probes.rs has registered itself there."""
    with zipfile.ZipFile(next((probes_crate / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(probes_crate / "a site")
    sys.path.insert(0, str(probes_crate / "a site"))
    # Any thread may register, and doing so twice does no harm.
    with ThreadPoolExecutor() as pool:
        for _ in range(2):
            pool.submit(importlib.import_module("native").register, spark).result()
    return spark


def plan(spark, sql):
    return spark.sql(sql)._jdf.queryExecution().executedPlan().toString()


def held_bytes(spark):
    """By executor."""
    return dict(rows(spark, "SELECT native.process_id(), native.held_bytes() FROM range(0, 2, 1, 2)"))


def test_the_partial_aggregate_is_below_the_exchange(spark):
    steps = plan(spark, "SELECT id % 3, suite.mean(id) FROM range(0, 100, 1, 2) GROUP BY 1")
    assert re.search(r"Aggregate.*suite_mean.*\n.*Exchange.*\n.*Aggregate.*partial_suite_mean", steps), steps


def test_shuffled_bytes_grow_with_the_groups_and_not_the_rows(spark):
    def shuffled(count, groups):
        sql = f"SELECT suite.mean(id) FROM range(0, {count}, 1, 2) GROUP BY id % {groups}"
        return spark_cluster.shuffled_bytes(spark.sql(sql))

    few = shuffled(1000, 10)
    assert shuffled(100_000, 10) == few > 0
    assert shuffled(1000, 100) == 10 * few


def test_scalars_stay_in_generated_code(spark):
    sql = "SELECT suite.add(id, 1), suite.upper(string(id)), suite.bag_sum(array(id)), "
    sql += (
        "suite_negative_or_zero(nullif(id, 1)), suite_count_arguments(id, NULL, 1.5, 'a', array(1), true) FROM range(3)"
    )
    assert plan(spark, sql).startswith("*(1) Project")


def test_scalars_also_run_interpreted(spark):
    with spark_cluster.settings(spark, {"codegen.wholeStage": "false", "codegen.factoryMode": "NO_CODEGEN"}):
        sql = "SELECT suite.add(id, 1), suite.upper(nullif('a', 'b')), suite.bag_sum(array(id)) FROM range(4, 5)"
        assert rows(spark, sql) == [(5, "A", 4)]


def test_a_call_that_fits_no_overload_fails_at_analysis(spark):
    with pytest.raises(AnalysisException, match=r"(?s)fits no overload.*square\(long\)"):
        spark.sql("SELECT suite.square(true)")


def test_every_form_of_name_reaches_a_function(spark):
    sql = "SELECT suite.SEVEN(), suite.suite_seven(), suite.suite.seven(), suite.try_seven()"
    assert rows(spark, sql) == [(7, 7, 7, 7)]
    with pytest.raises(AnalysisException, match="UNRESOLVED_ROUTINE.*sevn"):
        spark.sql("SELECT suite.sevn()")


def test_the_catalog_lists_and_describes_its_functions(spark):
    catalog = spark._jsparkSession.sessionState().catalogManager().catalog("suite")
    top = spark.sparkContext._gateway.new_array(spark._jvm.String, 0)
    names = {identifier.name(): identifier for identifier in catalog.listFunctions(top)}
    assert "The first `count` characters" in catalog.loadFunction(names["first_characters"]).description()


def test_the_session_zone_is_a_timestamps_zone(spark):
    sql = "SELECT unix_seconds(suite.start_of_day(timestamp_seconds(86400)))"
    for zone, hours in {"PST": 8, "GMT+8": 16, "-03:30": 3.5, "Etc/UTC": 24}.items():
        with spark_cluster.settings(spark, {"session.timeZone": zone}):
            assert rows(spark, sql) == [(hours * 3600,)]


def test_values_that_cannot_cross_are_row_errors(spark):
    with pytest.raises(Exception, match="suite.next_uint failed: -1 does not fit the type uint"):
        rows(spark, "SELECT suite.next_uint(-1)")
    with pytest.raises(Exception, match="suite.upper failed: the text .* is not UTF-8"):
        rows(spark, "SELECT suite.upper(string(x'61ff'))")
    sql = "SELECT suite.try_next_uint(-1), suite.try_upper(string(x'61ff')), suite.next_ulong(suite.next_ulong(1))"
    assert rows(spark, sql) == [(None, None, Decimal(3))]


def test_an_aggregates_constants_may_not_vary_in_a_group(spark):
    with pytest.raises(Exception, match="suite.top failed: its constant arguments must be the same"):
        rows(spark, "SELECT suite.top(id, id) FROM range(2)")
    assert sorted(rows(spark, "SELECT suite.top(id, id % 2 + 1) FROM range(6) GROUP BY id % 2")) == [([4],), ([5, 3],)]


def test_a_type_that_nests_too_deeply_is_refused(spark):
    with pytest.raises(AnalysisException, match="nests at most 40 deep"):
        spark.sql(f"SELECT suite.count_arguments({'array(' * 41}1{')' * 41})")


def test_the_wheel_gives_the_answers_that_polars_does(spark, dist, flights):
    suite = wheels.module(dist)
    suite.register(spark)
    spark.read.parquet(str(flights)).createOrReplaceTempView("flights")
    assert rows(spark, wheels.flights_sql("suite.", "flights")) == wheels.flights_by_polars(suite, flights)


def test_the_examples_in_the_docs(spark):
    sql = re.sub(r"\bmine(?=\b|_)", "suite", "".join(blocks("docs/hosts/spark.md", "sql")))
    examples = re.findall(r"(?m)^([A-Z][^;]*);\n(?:-- (.*))?", sql)
    assert len(examples) >= 4
    for sql, answer in examples:
        result = rows(spark, sql)
        assert not answer or " | ".join(", ".join(map(str, row)) for row in result) == answer


def test_two_libraries_share_each_jvm(probed):
    sql = "SELECT suite.add(id, 2), native.add(id, 2), native.process_id() FROM range(0, 2, 1, 2)"
    first, second = rows(probed, sql)
    assert (first[:2], second[:2]) == ((2, "0 and 2"), (3, "1 and 2"))
    assert len({first[2], second[2], probed._jvm.ProcessHandle.current().pid()}) == 3
    for call in ("native.seven()", "suite.process_id()"):
        with pytest.raises(AnalysisException, match="UNRESOLVED_ROUTINE"):
            probed.sql(f"SELECT {call}")


def test_the_wheel_adds_names_to_this_session_and_to_new_ones(probed):
    sql = "SELECT native_add(id, 2), native.add(id, 3), suite_add(id, 4) FROM range(1)"
    for session in (probed, probed.newSession()):
        assert rows(session, sql) == [("0 and 2", "0 and 3", 4)]


def test_a_name_that_is_taken_is_not_replaced(probed):
    assert rows(probed, "SELECT array_max(array(1, 2)), native.array_max()") == [(2, -1)]
    assert rows(probed, "SELECT suite.suite_lambda_(), native.suite_lambda_()") == [(1, -1)]
    with pytest.raises(AnalysisException, match="udf.suite.Catalog and udf.native_.Catalog both have suite_lambda_"):
        probed.sql("SELECT suite_lambda_()")


def test_a_name_in_two_namespaces_needs_one(probed):
    assert rows(probed, "SELECT native.left.side(), native.right_side()") == [(-1, 1)]
    with pytest.raises(AnalysisException, match="call left_side or right_side"):
        probed.sql("SELECT native.side()")


def test_sparks_types_come_back_unchanged(probed):
    values = [
        "-99999999999999999999999999999999999.999",
        "-9223372036854775808BD",
        "float('NaN')",
        "TIME '23:59:59.999999'",
        "CAST('1969-12-31 23:59:59.123456789' AS TIMESTAMP_NTZ(9))",
        "INTERVAL '-1 02:03:04.5' DAY TO SECOND",
        "CAST('é' AS VARCHAR(3))",
        "'a' COLLATE UTF8_LCASE",
        "named_struct('a b', array(1Y, NULL), '\"', map('k', array(x'00')), 'n', NULL)",
        "array(named_struct('only', named_struct('x', 1S)), NULL)",
        "named_struct('a', " * 40 + "1" + ")" * 40,
        "repeat('x', 3000000)",
    ]
    # The column keeps the driver from folding the call.
    pairs = (f"string(native.same(if(id = 0, {value}, NULL))) = string({value})" for value in values)
    with spark_cluster.settings(probed, {"timestampNanosTypes.enabled": "true"}):
        [results] = rows(probed, f"SELECT {', '.join(pairs)} FROM range(1)")
    assert dict(zip(values, results, strict=True)) == dict.fromkeys(values, True)
    assert rows(probed, "SELECT suite.bag_sum(array(named_struct('n', 1), NULL, named_struct('n', 2)))") == [(3,)]


def test_no_native_memory_is_left_behind(probed):
    def work(count):
        source = f"(SELECT id, repeat('x', 100) AS text FROM range(0, {count}, 1, 2))"
        assert rows(probed, f"SELECT native.kept(text) FROM {source}") == [(count,)]
        assert len(rows(probed, f"SELECT native.kept(text) FROM {source} GROUP BY id % 300 LIMIT 1")) == 1
        with pytest.raises(Exception, match="a bad text"):
            rows(probed, f"SELECT native.kept(if(id = {count - 1}, 'bad', native.same(text))) FROM {source}")

    work(1000)
    before = held_bytes(probed)
    work(50_000)
    # A failed job's other task ends a moment later.
    deadline = time.monotonic() + 20
    while (after := held_bytes(probed)) != before and time.monotonic() < deadline:
        time.sleep(0.2)
    assert after == before


def test_a_jar_for_another_platform_is_refused_by_name(spark, dist, tmp_path):
    def foreign(name, contents):
        return b"macos-riscv64" if name.endswith("native/platforms") else contents

    spark.conf.set("spark.sql.catalog.foreign", "udf.suite.Catalog")
    refusal = pytest.raises(Exception, match="udf.suite was built for macos-riscv64, but this JVM runs on linux-")
    with spark_cluster.altered_jar(spark, dist, tmp_path, foreign), refusal:
        spark._jsparkSession.sessionState().catalogManager().catalog("foreign")


def test_without_spark_or_a_jdk_the_rest_is_built(udf, probes_crate, tmp_path):
    def build(**environment):
        (tmp_path / "out").mkdir(exist_ok=True)
        (tmp_path / "out" / "native.jar").write_text("outdated")
        command = [udf, "build", probes_crate, "--out", tmp_path / "out"]
        said = subprocess.run(command, env=os.environ | environment, check=True, capture_output=True, text=True).stdout
        assert {path.name for path in (tmp_path / "out").iterdir()} == {"libnative.so", "registry.json"}
        return said

    assert f"Spark: left out, since SPARK_HOME is {tmp_path}, which has no" in build(SPARK_HOME=str(tmp_path))
    tools = tmp_path / "bin"
    tools.mkdir()
    for tool in filter(None, map(shutil.which, ("cargo", "rustc", "rustup", "cc", "ld", "python3"))):
        (tools / Path(tool).name).symlink_to(tool)
    assert "Spark: left out, since there is no `javac`" in build(PATH=str(tools), JAVA_HOME=str(tmp_path))


def test_an_aggregation_outlives_its_executor(probed, tmp_path):
    executors, note = held_bytes(probed), tmp_path / "stalled"
    sql = f"SELECT id % 2, native.stalling_sum(id, '{note}') FROM range(0, 100000, 1, 6) GROUP BY 1"
    with ThreadPoolExecutor() as pool:
        job = pool.submit(rows, probed, sql)
        while not job.done() and not (note.exists() and note.read_text().endswith("\n")):
            time.sleep(0.05)
        victim = int(note.read_text())
        assert victim in executors
        os.kill(victim, signal.SIGKILL)
        assert sorted(job.result()) == [(0, sum(range(0, 100_000, 2))), (1, sum(range(1, 100_000, 2)))]


def test_a_result_whose_type_differs_on_an_executor_is_refused(probed):
    with pytest.raises(Exception, match="native.fickle failed: its result's type changed"):
        rows(probed, "SELECT native.fickle(id + 2000000000) FROM range(2)")

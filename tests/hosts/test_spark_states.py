"""States of fixed width, which lie in Spark's own hash table."""

import pytest
import spark_cluster
from spark_cluster import rows

NUMBERS = "(SELECT id % 3000 AS g, nullif(id % 7, 0) AS x, id FROM range(0, 20000, 1, 4))"
TWINS = {
    "suite_mean(x)": "avg(x)",
    "suite_mean(id)": "avg(id)",
    "suite_sum(x) FILTER (WHERE id > 9000)": "sum(x) FILTER (WHERE id > 9000)",
    "suite_count_nulls(x)": "count_if(x IS NULL)",
    "suite_max(x)": "max(x)",
    "suite_decimal_total(x * 0.25)": "sum(x * 0.25)",
}


@pytest.fixture(scope="module")
def spark(dist):
    return spark_cluster.session(dist)


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"subexpressionElimination.enabled": "false"},
        {"codegen.wholeStage": "false"},
        {"codegen.wholeStage": "false", "codegen.factoryMode": "NO_CODEGEN"},
    ],
    ids=str,
)
def test_they_give_the_built_ins_results_however_spark_evaluates_them(spark, settings):
    ours, theirs = (f"SELECT g, {', '.join(calls)} FROM {NUMBERS} GROUP BY g" for calls in (TWINS, TWINS.values()))
    with spark_cluster.settings(spark, settings):
        assert "ObjectHashAggregate" not in plan(spark.sql(ours))
        assert sorted(rows(spark, ours)) == sorted(rows(spark, theirs))


@pytest.mark.parametrize("groups", ["", "GROUP BY id % 1"])
def test_a_filter_keeps_a_row_from_the_arguments_and_from_the_function(spark, groups):
    calls = ("suite_mean(12 / id)", "suite_max(12 / id)", "suite_sum(suite_divide(12, id))")
    filtered = ", ".join(f"{call} FILTER (WHERE id IN (3, 4))" for call in calls)
    assert rows(spark, f"SELECT {filtered} FROM range(5) {groups}") == [(3.5, 4.0, 7)]
    huge = "suite_product(4000000000 + id) FILTER (WHERE id = 1)"
    assert rows(spark, f"SELECT {huge} FROM range(5) {groups}") == [(4_000_000_001,)]


def test_a_scalar_subquery_has_them_too(spark):
    frame = spark.sql(f"SELECT (SELECT suite_sum(x) FROM {NUMBERS}), (SELECT sum(x) FROM {NUMBERS} WHERE id >= 0)")
    assert "ObjectHashAggregate" not in plan(frame)
    assert tuple(frame.first()) == (59997, 59997)


def test_a_state_with_a_zone_is_not_sent_to_another_process_as_words(spark):
    frame = spark.sql(f"SELECT unix_seconds(suite_earliest(timestamp_seconds(id + 5))) FROM {NUMBERS}")
    assert "ObjectHashAggregate" in plan(frame)
    assert frame.first()[0] == 5


def test_a_stream_stores_no_words(spark, tmp_path):
    spark.range(5).write.parquet(str(tmp_path / "in"))
    means = spark.readStream.schema("id LONG").parquet(str(tmp_path / "in")).selectExpr("suite_mean(id)")
    stream = means.writeStream.format("memory").queryName("means").outputMode("complete")
    query = stream.option("checkpointLocation", str(tmp_path / "kept")).trigger(availableNow=True).start()
    query.awaitTermination()
    assert rows(spark, "SELECT * FROM means") == [(2.0,)]
    stored = spark.read.format("statestore").load(str(tmp_path / "kept")).schema["value"].dataType
    assert [field.dataType.typeName() for field in stored] == ["binary"]

"""What expressions of our own see and do in Spark, and the catalog interface that stands in where they do not link."""

import re
from datetime import date
from decimal import Decimal

import pytest
import spark_cluster
from pyspark.errors import AnalysisException
from pyspark.sql import Observation
from pyspark.sql.functions import call_function, col, expr, lit
from spark_cluster import rows

SOURCE = "VALUES (1, 'w0', 5), (1, 'w0', NULL), (1, 'w1', 7), (1, 'w1', 8), (1, 'w2', NULL) AS v(k, s, x)"
both_names = pytest.mark.parametrize("suite", ["suite.", "suite_"])


@pytest.fixture(scope="module")
def spark(dist):
    return spark_cluster.session(dist)


@pytest.fixture(scope="module")
def plain(spark, dist, tmp_path_factory):
    """The name of a catalog whose expressions fail to link."""

    def without_a_class(name, contents):
        return None if name.endswith("/Seqs.class") else contents

    spark.conf.set("spark.sql.catalog.plain", "udf.suite.Catalog")
    with spark_cluster.altered_jar(spark, dist, tmp_path_factory.mktemp("plain"), without_a_class):
        spark._jsparkSession.sessionState().catalogManager().catalog("plain")
    return "plain"


def test_a_new_session_has_the_names_in_its_first_query(spark):
    sql = "SELECT suite_add(1, 2), SUITE_TRY_PARSE_LONG('x'), try_suite_parse_long('4'), n FROM suite_count_to(1)"
    assert rows(spark.newSession(), sql) == [(3, None, 4, 1)]


def test_a_catalog_adds_the_names_to_a_session_that_lacks_them(spark):
    session = spark.newSession()
    session._jsparkSession.sessionState().functionRegistry().clear()
    with pytest.raises(AnalysisException, match="UNRESOLVED_ROUTINE"):
        session.sql("SELECT suite_add(1, 2)")
    session.sql("SHOW FUNCTIONS IN suite")
    assert rows(session, "SELECT suite_add(1, 2)") == [(3,)]


def test_a_function_is_described(spark):
    assert "The first `count` characters" in str(rows(spark, "DESCRIBE FUNCTION suite_first_characters"))


@both_names
def test_a_subquery_with_no_match_has_the_result_over_no_rows(spark, suite):
    calls = ("count(b.id)", "sum(b.id)", "product(b.id + 2)", "top(b.id, 2)", "all_positive(nullif(b.id, 0))")
    subqueries = ", ".join(f"(SELECT {suite}{call} FROM range(1) b WHERE b.id = a.id)" for call in calls)
    found = rows(spark, f"SELECT {subqueries} FROM range(2) a ORDER BY id")
    assert found == [(1, 0, 2, [0], None), (0, None, 1, [], True)]


def test_an_aggregate_that_fails_over_no_rows_is_null_in_a_subquery_with_no_match(spark):
    sql = "SELECT (SELECT suite_longest_text('ab') FROM range(1) b WHERE b.id = a.id) FROM range(2) a ORDER BY id"
    assert rows(spark, sql) == [(2,), (None,)]
    with pytest.raises(Exception, match="there is no text"):
        rows(spark, "SELECT suite_longest_text('ab') FROM range(0)")


def test_beside_distinct_aggregates_no_rows_and_a_null_result_differ(spark):
    calls = "count(DISTINCT s), count(DISTINCT x), suite_count(x), suite_all_positive(x) AS positive"
    sql = f"SELECT *, positive IS NULL FROM (SELECT {calls} FROM {SOURCE} WHERE k = {{}} ORDER BY 1 LIMIT 5)"
    assert rows(spark, sql.format(1)) == [(3, 3, 3, None, True)]
    assert rows(spark, sql.format(2)) == [(0, 0, 0, True, False)]
    total = "count(DISTINCT s) + count(DISTINCT x) + suite_product(k + 1) + suite_product(2)"
    assert rows(spark, f"SELECT (SELECT {total} FROM {SOURCE} WHERE k = id) FROM range(2) ORDER BY id") == [(2,), (70,)]


@pytest.mark.parametrize("condition", ["k > 5", "k > 5 AND rand() >= 0", "k + rand() > 5"])
def test_beside_distinct_aggregates_no_rows_give_the_result_even_if_planning_knows(spark, condition):
    calls = "suite_count(DISTINCT k), suite_count(DISTINCT x), suite_count(x), suite_top(x, 2), suite_sum(x)"
    assert rows(spark, f"SELECT {calls} FROM {SOURCE} WHERE {condition}") == [(0, 0, 0, [], None)]


def test_a_zone_has_our_rules_whatever_the_jvm_has(spark):
    with spark_cluster.settings(spark, {"session.timeZone": "America/Vancouver"}):
        midnight = "unix_seconds(suite_start_of_day(timestamp_seconds(1798273800)))"
        assert rows(spark, f"SELECT {midnight}") == [(1798268400,)]


@both_names
@pytest.mark.parametrize(
    ("call", "why"),
    [
        ("listed(id) WITHIN GROUP (ORDER BY id DESC)", "does not support WITHIN GROUP"),
        ("count_nulls(id) IGNORE NULLS", "does not support IGNORE NULLS"),
        ("square(DISTINCT id)", "does not support DISTINCT"),
        ("square(id) FILTER (WHERE id > 1)", "does not support FILTER"),
        ("square(x -> x)", "lambda"),
        ("divide(a => 1, c => 2)", r"(?s)these named arguments fit no overload.*divide\(a, b\)"),
    ],
)
def test_what_cannot_be_honoured_is_refused(spark, suite, call, why):
    with pytest.raises(AnalysisException, match=why):
        spark.sql(f"SELECT {suite}{call} FROM range(3)")


@pytest.mark.parametrize(
    ("key", "why"),
    [("CAST(id AS STRING) COLLATE utf8_lcase", "cannot have a collation"), ("struct(id, 1)", "list the parts as keys")],
)
def test_a_key_that_spark_would_sort_otherwise_is_refused(spark, key, why):
    with pytest.raises(AnalysisException, match=why):
        spark.sql(f"SELECT suite_trail(id) WITHIN GROUP (ORDER BY {key}) FROM range(3)")


@both_names
def test_pivot_hides_the_rows_of_other_values(spark, suite):
    calls = f"{suite}count_nulls(x) n, {suite}top(x, 1) t, {suite}sum(1) o, {suite}count_nulls(DISTINCT x) d, max(s) b"
    found = rows(spark, f"SELECT * FROM {SOURCE} PIVOT ({calls} FOR s IN ('w0', 'w1'))")
    assert found == [(1, 1, [5], 2, 1, "w0", 0, [8], 2, 0, "w1")]


@both_names
def test_a_column_is_named_after_its_call(spark, suite, tmp_path):
    calls = [f"{suite}sum(id)", f"{suite}count(DISTINCT id)", f"{suite}top(id, 2)", f"{suite}square({suite}max(id))"]
    spark.sql(f"SELECT {', '.join(calls)} FROM range(3)").write.parquet(str(tmp_path / "out"))
    assert spark.read.parquet(str(tmp_path / "out")).first().asDict() == dict(
        zip(calls, (3, 3, [2, 1], 4), strict=True)
    )


@both_names
def test_arguments_go_by_name(spark, suite):
    calls = ("divide(b => 2, a => 10)", "divide(10, B => id)", "scaled(factor => 3, n => id)", "next_uint(n => id)")
    assert rows(spark, f"SELECT {', '.join(suite + call for call in calls)} FROM range(5, 6)") == [(5, 2, 15, 6)]


@both_names
def test_a_volatile_call_is_a_key_of_its_own(spark, suite):
    for key in ("1", f"{suite}counter(id)"):
        found = rows(spark, f"SELECT {suite}counter(id), count(*) FROM range(4) GROUP BY {key}")
        assert len(set(found)) == 4 and {count for _, count in found} == {1}


def test_equal_volatile_calls_both_run(spark):
    [(first, second)] = rows(spark, "SELECT (SELECT suite_counter()), (SELECT suite_counter())")
    assert first != second
    grouped = "SELECT suite_counter() FROM range(3) GROUP BY 1"
    with spark_cluster.settings(spark, {"adaptive.enabled": "true"}):
        assert len(set(rows(spark, f"{grouped} UNION ALL {grouped}"))) == 6


def test_a_frame_is_observed(spark):
    observation = Observation()
    calls = (expr("suite.sum(id)").alias("sum"), call_function("suite_top", col("id"), lit(2)).alias("top"))
    spark.range(0, 5, 1, 2).observe(observation, *calls).collect()
    assert observation.get == {"sum": 10, "top": [4, 3]}


@both_names
def test_constants_are_known_at_analysis(spark, suite):
    calls = ("round_to(1.2345, nvl(NULL, 1) + 1)", "next_date('2024-12-31')", "which_small(1L)", "next_uint(1)")
    found = spark.sql(f"SELECT {', '.join(suite + call for call in calls)}")
    assert found.dtypes[0][1] == "decimal(38,2)"
    assert tuple(found.first()) == (Decimal("1.23"), date(2025, 1, 1), "int", 2)
    with pytest.raises(AnalysisException, match="the prefix is empty"):
        spark.sql(f"SELECT {suite}has_prefix('a', '')")


def test_what_analysis_cannot_know_is_a_column(spark):
    today = "suite_has_prefix(string(current_date()), {})"
    calls = [today.format(prefix) for prefix in ("string(current_date())", "string(CAST('today' AS DATE))")]
    calls += [
        "if(id < 0, suite_scaled(id, 1 DIV 0), 0)",
        "suite_has_prefix(repeat('x', 3000000), repeat('x', 2000000))",
    ]
    for ansi in ("true", "false"):
        with spark_cluster.settings(spark, {"ansi.enabled": ansi}):
            assert rows(spark, f"SELECT {', '.join(calls)} FROM range(1)") == [(True, True, 0, True)]


@both_names
def test_an_aggregate_with_a_constant_has_a_result_over_no_rows(spark, suite):
    assert rows(spark, f"SELECT {suite}top(id, 2), {suite}least_above(id, 1) FROM range(0)") == [([], None)]
    frame = "OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING)"
    assert rows(spark, f"SELECT {suite}top(id, 2) {frame} FROM range(2)") == [([],), ([0],)]


def test_over_no_rows_a_column_brings_no_constant(spark):
    assert rows(spark, "SELECT suite_least_above(id, id) FROM range(0)") == [(None,)]
    with pytest.raises(Exception, match="suite.top has no result for no rows"):
        rows(spark, "SELECT suite_top(id, id) FROM range(0)")


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        ("next_uint", "string(id)"),
        ("next_ulong", "string(id)"),
        ("next_biginteger", "string(id)"),
        ("same_decimal", "string(id)"),
        ("bag_sum", "array(string(id))"),
        ("look_up", "map('k', string(id)), 'k'"),
        ("antipode", "named_struct('lat', string(id), 'Lon', 1D)"),
        ("day_later", "concat('200', id)"),
        ("twice_as_long", "concat(id, ' 00:00:00')"),
    ],
)
def test_advice_to_cast_is_sparks_sql(spark, function, argument):
    with pytest.raises(AnalysisException, match="fits no overload") as refusal:
        spark.sql(f"SELECT suite_{function}({argument}) FROM range(1)")
    ty = re.search(r"cast argument 1 to (.*?)(?:[.;]|$| SQLSTATE)", str(refusal.value), re.MULTILINE)[1]
    first, *rest = argument.rsplit(", ", 1) if function == "look_up" else [argument]
    assert spark.sql(f"SELECT suite_{function}({', '.join([f'CAST({first} AS {ty})', *rest])}) FROM range(1)").columns


def test_a_table_function_stands_wherever_a_table_does(spark):
    lines = "VALUES (1, 'a b'), (2, NULL) AS t(id, line)"
    found = rows(spark, f"SELECT id, w FROM {lines} LEFT JOIN suite_words(line) AS f(w) ON w > 'a' ORDER BY id")
    assert found == [(1, "b"), (2, None)]
    assert rows(spark, f"SELECT piece FROM {lines}, LATERAL suite_pieces(line, left(line, 1))") == [("",), (" b",)]
    assert rows(spark, "SELECT * FROM suite_count_to(9000000000000000000) LIMIT 2") == [(1,), (2,)]
    many = spark.sql("SELECT * FROM suite_count_to(600)")
    assert many.crossJoin(many.hint("shuffle_replicate_nl")).distinct().count() == 360_000


def test_a_plan_can_be_copied_and_written_as_json(spark):
    analysed = spark.sql("SELECT suite_sum(suite_square(n)) FROM suite_count_to(2)")._jdf.queryExecution().analyzed()
    assert analysed.clone().sameResult(analysed)
    assert all(f"udf.suite.{kind}Call" in analysed.toJSON() for kind in ("Scalar", "Aggregate", "Table"))


def test_without_expressions_the_catalog_interface_answers(spark, plain):
    calls = "plain.add(id, 1), plain.negative_or_zero(nullif(id, 1)), plain.scaled(id, 3), plain.words('a b')"
    assert rows(spark, f"SELECT {calls}, plain.bag_sum(array(id)) FROM range(1, 2)") == [(2, 0, 3, ["a", "b"], 1)]
    grouped = spark.sql("SELECT plain.mean(id), plain.top(id, 2) FROM range(0, 4, 1, 2)")
    assert tuple(grouped.first()) == (1.5, [3, 2])
    assert "v2aggregator" in grouped.columns[0]
    with pytest.raises(AnalysisException, match="must be a constant when the query is planned"):
        spark.sql("SELECT plain.round_to(1.25, 1)")


def test_what_the_catalog_interface_cannot_see(spark, plain):
    assert rows(spark, "SELECT (SELECT plain.count(b.id) FROM range(1) b WHERE b.id = a.id) FROM range(1, 2) a") == [
        (None,)
    ]
    assert rows(spark, "SELECT plain.listed(id) WITHIN GROUP (ORDER BY id DESC) FROM range(0, 2, 1, 1)") == [("0,1",)]
    assert rows(spark, f"SELECT * FROM {SOURCE} PIVOT (plain.count_nulls(x) n, max(s) b FOR s IN ('w1'))") == [
        (1, 3, "w1")
    ]


def test_a_stream_resumes_from_the_catalog_interfaces_checkpoint(spark, plain, tmp_path):
    def run(catalog, numbers):
        numbers.write.mode("append").parquet(str(tmp_path / "in"))
        calls = (f"{catalog}.sum(id) AS total", f"{catalog}.top(id, 2) AS best")
        totals = spark.readStream.schema("id long").parquet(str(tmp_path / "in")).selectExpr(*calls)
        sink = totals.writeStream.format("memory").queryName("resumed").outputMode("complete")
        sink.option("checkpointLocation", str(tmp_path / "state")).trigger(availableNow=True).start().awaitTermination()
        return rows(spark, "SELECT * FROM resumed")

    assert run(plain, spark.range(5, 7)) == [(11, [6, 5])]
    assert run("suite", spark.range(3)) == [(14, [6, 5])]

"""Rust functions against Spark's built-ins and Python's `arrow_udf`: `spark_bench.py DIST [WORD]`.

WORD picks races by name.
"""

import math
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "hosts"))
import spark_cluster

ROWS, ROUNDS = 10_000_000, 5
MEANS = ("avg(x)", "ours.mean(x)", "py_mean(x)")

# A name, a query, its built-in, Rust and Python expression, and the most that ours should take over the built-in.
SCALAR, GROUPED = "SELECT sum({}) FROM t", "SELECT sum(m) FROM (SELECT {{}} AS m FROM t GROUP BY a % {})"
RACES = [
    ("scalar: long + long", SCALAR, ("a + b", "ours.checked_add(a, b)", "py_add(a, b)"), 1.5),
    ("scalar: hypot", SCALAR, ("hypot(x, x)", "ours.hypot(x, x)", "py_hypot(x, x)"), 1.5),
    ("scalar: count characters", SCALAR, ("length(s)", "ours.characters(s)", "py_characters(s)"), 2),
    ("scalar: upper case", "SELECT sum(hash({})) FROM t", ("upper(s)", "ours.upper(s)", "py_upper(s)"), 2),
    ("mean of 100 groups", GROUPED.format(100), MEANS, 1.3),
    ("mean of 10,000 groups", GROUPED.format(10_000), MEANS, 1.3),
]


def register_python(spark: SparkSession) -> None:
    """Each is Arrow's own kernel, which is as fast as a Python function gets."""

    def add(a: pa.Array, b: pa.Array) -> pa.Array:
        return pc.add_checked(a, b)

    def hypot(a: pa.Array, b: pa.Array) -> pa.Array:
        return pc.sqrt(pc.add(pc.multiply(a, a), pc.multiply(b, b)))

    def characters(text: pa.Array) -> pa.Array:
        return pc.utf8_length(text)

    def upper(text: pa.Array) -> pa.Array:
        return pc.utf8_upper(text)

    def mean(x: pa.Array) -> float:
        return float(pc.mean(x).as_py())

    for function, result in {add: "long", hypot: "double", characters: "int", upper: "string", mean: "double"}.items():
        spark.udf.register(f"py_{function.__name__}", arrow_udf(function, result))


def write_table(spark: SparkSession, path: Path) -> None:
    numbers = spark.range(0, ROWS, 1, 2).selectExpr("pmod(xxhash64(id), 1000000000) AS a", "id AS b", "rand(0) AS x")
    text = "left(concat(a, ' is a number of some size'), b % 30 + 1) AS s"
    numbers.selectExpr("*", text).write.parquet(str(path))
    spark.read.parquet(str(path)).createOrReplaceTempView("t")


def seconds(spark: SparkSession, sql: str) -> float:
    start = time.perf_counter()
    spark.sql(sql).collect()
    return time.perf_counter() - start


def report(spark: SparkSession, name: str, queries: list[str], target: float) -> None:
    # This also warms up the JVM and Python's workers.
    first, *others = (spark.sql(sql).collect()[0][0] for sql in queries)
    if not all(other == first or math.isclose(other, first) for other in others):
        raise SystemExit(f"{name}: the answers differ: {first} and {others}")
    rounds = [[seconds(spark, sql) for sql in queries] for _ in range(ROUNDS)]
    builtin, ours, python = (statistics.median(side) for side in zip(*rounds, strict=True))
    verdict = "met" if ours <= target * builtin else "MISSED"
    ratios = f"{ours / builtin:>9.2f} <= {target:<4}{verdict:<7}{python / ours:>12.2f}"
    print(f"{name:<26}{builtin:>9.2f}{ours:>7.2f}{python:>8.2f}{ratios}", flush=True)


def report_shuffle(spark: SparkSession) -> None:
    # An adaptive plan hides its exchange.
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    for rows, groups in ((100_000, 100), (10_000_000, 100), (100_000, 10_000)):
        frame = spark.sql(f"SELECT ours.mean(id) FROM range(0, {rows}, 1, 2) GROUP BY id % {groups}")
        print(f"shuffled for {rows:,} rows in {groups:,} groups: {spark_cluster.shuffled_bytes(frame):,} bytes")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.jars": str(Path(sys.argv[1]).resolve() / "race.jar"),
            "spark.sql.catalog.ours": "udf.race.Catalog",
            "spark.driver.memory": "2g",
        }
        spark = spark_cluster.start("local[2]", settings)
        register_python(spark)
        write_table(spark, Path(folder) / "table")
        print(f"Spark {spark.version}, local[2], {ROWS:,} rows of Parquet; the median of {ROUNDS} alternating runs")
        print(f"{'seconds':<26}{'built-in':>9}{'udf':>7}{'Python':>8}{'udf / built-in':>18}{'Python / udf':>19}")
        for name, query, expressions, target in RACES:
            if "".join(sys.argv[2:]) in name:
                report(spark, name, [query.format(expression) for expression in expressions], target)
        report_shuffle(spark)


if __name__ == "__main__":
    main()

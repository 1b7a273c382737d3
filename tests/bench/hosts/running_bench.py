"""Running ordered aggregates at two sizes in each host: `running_bench.py DIST UDF [HOST]`.

Each host and size gets a process of its own, for its peak memory. That of Spark's JVM says nothing, and is left out.
"""

import math
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from engines import connect, quoted, wheel

SIZES, FUNCTIONS, ROUNDS = (100_000, 1_000_000), ("forward_fill", "ewma"), 5
SQL = "SELECT sum(r) FROM (SELECT race_{}(x) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS r FROM {})"

# Runs a function over the table, and gives the sum of its results.
Host = Callable[[str], float]


def table(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"id": np.arange(rows), "x": random.random(rows), "is_kept": random.random(rows) < 0.7})
    return frame.select("id", x=pl.when(pl.col("is_kept") | (pl.col("id") == 0)).then("x"))


def built_in(function: str) -> pl.Expr:
    smoothed = pl.col("x").ewm_mean(alpha=0.25, adjust=False, ignore_nulls=True)
    return (smoothed if function == "ewma" else pl.col("x")).forward_fill()


def start(name: str, dist: Path, udf: Path, frame: pl.DataFrame, file: Path) -> Host:
    if name == "DuckDB":
        duck = connect(dist)
        duck.execute(f"CREATE TABLE t AS FROM {quoted(file)}")
        return lambda function: float(duck.execute(SQL.format(function, "t")).fetchall()[0][0])
    if name == "DataFusion":
        command = [str(udf), "query", "--lib", str(dist / "librace.so"), "--format", "csv"]
        return lambda function: float(
            subprocess.check_output([*command, SQL.format(function, quoted(file))]).split()[-1]
        )
    if name == "SQLite":
        import apsw

        lite = apsw.Connection(":memory:")
        lite.enable_load_extension(True)
        lite.load_extension(str(dist / "librace.so"))
        lite.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, x)")
        with lite:
            lite.executemany("INSERT INTO t VALUES (?, ?)", frame.iter_rows())
        return lambda function: float(lite.execute(SQL.format(function, "t")).get)
    from pyspark.sql import SparkSession

    settings = {"spark.jars": str(dist / "race.jar"), "spark.ui.enabled": "false", "spark.log.level": "OFF"}
    settings |= {"spark.ui.showConsoleProgress": "false", "spark.driver.host": "127.0.0.1"}
    spark = SparkSession.builder.master("local[2]").config(map=dict(settings)).getOrCreate()
    spark.read.parquet(str(file)).createTempView("t")
    return lambda function: float(spark.sql(SQL.format(function, "t")).collect()[0][0])


def median_seconds(*works: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    def timed(work: Callable[[], object]) -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return [statistics.median(times) for times in zip(*([*map(timed, works)] for _ in range(rounds)), strict=True)]


def measure(name: str, rows: int, dist: Path, udf: Path) -> None:
    frame = table(rows)
    with tempfile.TemporaryDirectory() as folder, wheel(dist) as race:
        frame.write_parquet(file := Path(folder) / "t.parquet")

        def in_polars(function: str) -> float:
            return float(frame.select(getattr(race, f"cum_{function}")("x").sum()).item())

        host = in_polars if name == "Polars" else start(name, dist, udf, frame, file)
        for function in FUNCTIONS:
            assert math.isclose(host(function), frame.select(built_in(function).sum()).item(), rel_tol=1e-9)
        seconds = median_seconds(*(lambda function=function: host(function) for function in FUNCTIONS))  # type: ignore[misc]
        peak = resource.getrusage(resource.RUSAGE_CHILDREN if name == "DataFusion" else resource.RUSAGE_SELF).ru_maxrss
        times = ", ".join(f"{function} {each * 1e3:.1f} ms" for function, each in zip(FUNCTIONS, seconds, strict=True))
        print(f"{name}, {rows:,} rows: {times}" + ("" if name == "Spark" else f"; peak {peak >> 10} MiB"))
        if name == "Polars":
            ours, theirs = race.cum_forward_fill("x"), built_in("forward_fill")
            assert frame.select(ours).equals(frame.select(theirs))
            ours_took, theirs_took = median_seconds(lambda: frame.select(ours), lambda: frame.select(theirs), rounds=31)
            print(f"  cum_forward_fill over forward_fill: {ours_took / theirs_took:.2f} ({theirs_took * 1e3:.2f} ms)")


if __name__ == "__main__":
    if len(sys.argv) == 5:
        measure(sys.argv[3], int(sys.argv[4]), Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
    else:
        for host_name in sys.argv[3:] or ("DuckDB", "DataFusion", "SQLite", "Spark", "Polars"):
            for size in SIZES:
                subprocess.run([sys.executable, *sys.argv[:3], host_name, str(size)], check=True)

"""The wheel's `eager` and `spark` against what they replace: `python_bench.py DIST [WORD]`."""

import statistics
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

sys.path[:0] = [str(Path(__file__).resolve().parents[3] / part) for part in ("udf-runtime/cli/python", "tests/hosts")]

from udf_hosts.host import imported


def race(
    title: str, ours: Callable[[], Any], theirs: Callable[[], Any], same: Callable[[Any, Any], Any], rounds: int = 15
) -> None:
    if not same(ours(), theirs()):
        sys.exit(f"{title}: the answers differ")

    def seconds(side: Callable[[], Any]) -> float:
        started = time.perf_counter()
        side()
        return time.perf_counter() - started

    times = [(seconds(ours), seconds(theirs)) for _ in range(rounds)]
    a, b = (statistics.median(side) * 1000 for side in zip(*times, strict=True))
    print(f"{title:<52}{a:>9.1f}{b:>11.1f}{a / b:>7.2f}", flush=True)


def eager(library: Any) -> None:
    f = library.eager
    x, y = np.random.default_rng(0).random((2, 10_000_000))
    arrows = pa.array(x), pa.array(y)
    for kind, (a, b) in {"NumPy": (x, y), "pyarrow": arrows}.items():
        race(
            f"multiply, 10M doubles from {kind}",
            lambda a=a, b=b: f.multiply(a, b),
            lambda: pc.multiply(*arrows),
            np.array_equal,
        )
        race(f"square root, 10M doubles from {kind}", lambda a=a: f.root(a), lambda: pc.sqrt(arrows[0]), np.array_equal)
    words = pd.Series([f" Word {n * 7919 % 1_000_003} " for n in range(1_000_000)])
    for name, python in {"upper": str.upper, "trim": str.strip, "characters": len}.items():
        ours = getattr(f, name)
        race(
            f"{name}, a Series of 1M, against Series.map",
            lambda f=ours: f(words),
            lambda f=python: words.map(f),
            pd.Series.equals,
            7,
        )
    for call in ("f.wrapping_add(1, 2)", "f.root(2.0)", "f.upper('hello')", "f.starts_with('hello', 'he')"):
        print(f"{call:<52}{min(timeit.repeat(call, globals={'f': f}, number=20_000, repeat=7)) * 50:>9.2f} µs")


def spark(library: Any) -> None:
    import spark_cluster
    from pyspark.sql import functions as F

    session = spark_cluster.start("local[1]", {})

    def shout(text: str) -> str:
        return text.upper() + "!"

    @F.arrow_udf("string")
    def in_arrow(texts: pa.Array) -> pa.Array:
        return pa.array([None if text is None else shout(text) for text in texts.to_pylist()], pa.string())

    rows = session.range(2_000_000, numPartitions=1).select(F.concat(F.lit("word "), "id").alias("s")).cache()

    def total(column: Any) -> Any:
        return rows.select(F.sum(F.crc32(column.cast("binary")))).first()

    title = "a Python script in Spark, 2M rows, against arrow_udf"
    race(title, lambda: total(library.spark.script_shout("s")), lambda: total(in_arrow("s")), lambda a, b: a == b, 7)


if __name__ == "__main__":
    print(f"{'':<52}{'udf ms':>9}{'theirs ms':>11}{'ratio':>7}")
    for part in (eager, spark):
        if "".join(sys.argv[2:]) in part.__name__:
            part(imported(next(Path(sys.argv[1]).glob("*.whl"))))

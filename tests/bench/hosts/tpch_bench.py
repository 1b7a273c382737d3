"""TPC-H's first query on our functions and on the built-ins: `tpch_bench.py DIST LINEITEM DATAFUSION_RUNNER`.

Each run plans the query, reads the Parquet file and fetches the result.
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from duckdb_bench import connect

ROUNDS, TARGET = 15, 1.1

QUERY = """
SELECT {sum}(l_quantity), {sum}(l_extendedprice), {sum}({discounted}), {sum}({charged}),
       {avg}(l_quantity), {avg}(l_extendedprice), {avg}(l_discount), count(*)
FROM {table} WHERE l_shipdate <= DATE '1998-09-02' GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus
"""
BUILT_IN = {
    "sum": "sum",
    "avg": "avg",
    "discounted": "l_extendedprice * (1 - l_discount)",
    "charged": "l_extendedprice * (1 - l_discount) * (1 + l_tax)",
}
OURS = {
    "sum": "race_total",
    "avg": "race_mean",
    "discounted": "race_discounted(l_extendedprice, l_discount)",
    "charged": "race_taxed(race_discounted(l_extendedprice, l_discount), l_tax)",
}
MONEY = ("l_quantity", "l_extendedprice", "l_discount", "l_tax")

# Runs a query, and gives its seconds and the numbers of its result.
Engine = Callable[[str], tuple[float, list[float]]]


def quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def race(title: str, engine: Engine, file: Path) -> None:
    queries = [QUERY.format(table=quoted(file), **words) for words in (BUILT_IN, OURS)]
    right, given = (engine(sql)[1] for sql in queries)
    # DataFusion cuts the mean of decimals to six places.
    if not right or not all(math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-6) for a, b in zip(right, given, strict=True)):
        sys.exit(f"{title}: the answers differ: {right} and {given}")
    rounds = [[engine(sql)[0] for sql in queries] for _ in range(ROUNDS)]
    theirs, ours = (statistics.median(side) * 1000 for side in zip(*rounds, strict=True))
    verdict = "met" if ours <= TARGET * theirs else "MISSED"
    print(f"{title:<24}{theirs:>12.0f}{ours:>9.0f}{ours / theirs:>7.2f}  {verdict}", flush=True)


def main() -> None:
    dist, decimals, runner = map(Path, sys.argv[1:])
    connection = connect(dist)

    def duckdb(sql: str) -> tuple[float, list[float]]:
        start = time.perf_counter()
        rows = connection.execute(sql).fetchall()
        return time.perf_counter() - start, [float(value) for row in rows for value in row]

    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([runner], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process,
    ):

        def datafusion(sql: str) -> tuple[float, list[float]]:
            assert process.stdin and process.stdout
            print(json.dumps(sql), file=process.stdin, flush=True)
            seconds, numbers = json.loads(process.stdout.readline())
            return seconds, numbers

        doubles = Path(folder) / "lineitem.parquet"
        casts = ", ".join(f"{column}::DOUBLE AS {column}" for column in MONEY)
        connection.execute(f"COPY (SELECT * REPLACE ({casts}) FROM {quoted(decimals)}) TO {quoted(doubles)}")
        print(f"TPC-H query 1 over Parquet; the median of {ROUNDS} alternating runs")
        print(f"{'':<24}{'built-in ms':>12}{'udf ms':>9}{'ratio':>7}  target {TARGET}")
        for name, engine in (("DataFusion", datafusion), ("DuckDB", duckdb)):
            race(f"{name}, decimals", engine, decimals)
            race(f"{name}, doubles", engine, doubles)


if __name__ == "__main__":
    main()

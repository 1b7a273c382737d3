"""TPC-H's first query on our functions and on the built-ins: `tpch_bench.py DIST LINEITEM DATAFUSION_RUNNER`.

Each run plans the query, reads the Parquet file and fetches the result.
"""

import math
import statistics
import sys
import tempfile
from pathlib import Path

import engines
from engines import Engine, quoted

ROUNDS = 15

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

# The same columns, filter and groups, with next to no work on them.
SCAN = """
SELECT count(*) FROM {table} WHERE l_shipdate <= DATE '1998-09-02' GROUP BY l_returnflag, l_linestatus
HAVING first_value(l_quantity) + first_value(l_extendedprice) + first_value(l_discount) + first_value(l_tax) > 0
"""


def race(title: str, engine: Engine, file: Path) -> None:
    queries = [QUERY.format(table=quoted(file), **words) for words in (BUILT_IN, OURS)]
    right, given = (engine(sql)[1] for sql in queries)
    # DataFusion cuts the mean of decimals to six places.
    if not right or not all(math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-6) for a, b in zip(right, given, strict=True)):
        sys.exit(f"{title}: the answers differ: {right} and {given}")
    scan = SCAN.format(table=quoted(file)).replace("first_value", "first" if "DuckDB" in title else "first_value")
    rounds = [[engine(sql)[0] for sql in (scan, *queries)] for _ in range(ROUNDS)]
    reading, theirs, ours = (statistics.median(side) * 1000 for side in zip(*rounds, strict=True))
    print(f"{title:<24}{reading:>9.0f}{theirs:>12.0f}{ours:>9.0f}{ours / theirs:>7.2f}", flush=True)


def main() -> None:
    dist, decimals, runner = map(Path, sys.argv[1:])
    connection = engines.connect(dist)
    with tempfile.TemporaryDirectory() as folder, engines.datafusion(runner) as datafusion:
        doubles = Path(folder) / "lineitem.parquet"
        casts = ", ".join(f"{column}::DOUBLE AS {column}" for column in MONEY)
        connection.execute(f"COPY (SELECT * REPLACE ({casts}) FROM {quoted(decimals)}) TO {quoted(doubles)}")
        print(f"TPC-H query 1 over Parquet; the median of {ROUNDS} alternating runs")
        print(f"{'':<24}{'scan ms':>9}{'built-in ms':>12}{'udf ms':>9}{'ratio':>7}")
        for name, engine in (("DataFusion", datafusion), ("DuckDB", engines.timed(connection))):
            race(f"{name}, decimals", engine, decimals)
            race(f"{name}, doubles", engine, doubles)


if __name__ == "__main__":
    main()

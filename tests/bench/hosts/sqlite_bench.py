"""Functions of a udf library in SQLite, beside the same ones written directly on rusqlite, the built-in and Python.

Each figure is the best of several interleaved runs over a table in memory.
Usage: `sqlite_bench.py DIST`.
"""

import math
import sys
import time
from pathlib import Path

import apsw

ROWS = 10_000_000
ROUNDS = 5
GROUPS = 100_000

# The query, then the call through udf, directly on rusqlite, built in, and in Python.
ADD = ("race_wrapping_add(n, g)", "direct_add(n, g)", "n + g", "python_add(n, g)")
CAPITALS = ("race_ascii_upper(s)", "direct_capitals(s)", "upper(s)", "python_capitals(s)")
MEAN = ("race_mean(x)", "direct_mean(x)", "avg(x)", "python_mean(x)")
BENCHMARKS = {
    "numeric scalar": ("SELECT sum({}) FROM t", ADD),
    "text scalar": ("SELECT sum({} > 'ROW NUMBER 5') FROM t", CAPITALS),
    "aggregate": ("SELECT {} FROM t", MEAN),
    "100,000 groups": ("SELECT sum(m) FROM (SELECT {} AS m FROM t GROUP BY g)", MEAN),
}


class Mean:
    def __init__(self) -> None:
        self.sum, self.rows = 0.0, 0

    def step(self, x: float | None) -> None:
        if x is not None:
            self.sum += x
            self.rows += 1

    def final(self) -> float | None:
        return self.sum / self.rows if self.rows else None


def connect(library: str) -> apsw.Connection:
    connection = apsw.Connection(":memory:")
    connection.enable_load_extension(True)
    connection.load_extension(library)
    connection.load_extension(library, "sqlite3_direct_init")
    connection.create_scalar_function("python_add", lambda *pair: None if None in pair else sum(pair), 2)
    connection.create_scalar_function("python_capitals", lambda text: text and text.upper(), 1)
    connection.create_aggregate_function("python_mean", Mean, 1)
    # The key is in the order of the groups, so that no sort hides the cost of the aggregate.
    connection.execute("CREATE TABLE t(g INTEGER, n INTEGER, x REAL, s TEXT, PRIMARY KEY (g, n)) WITHOUT ROWID")
    connection.execute(
        """WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT ?1)
        INSERT INTO t SELECT n * ?2 / ?1, n, n % 1000 + 0.5, 'row number ' || n FROM numbers""",
        (ROWS, GROUPS),
    )
    return connection


def timed(connection: apsw.Connection, sql: str) -> tuple[float, float]:
    start = time.process_time()
    answer = connection.execute(sql).get
    return time.process_time() - start, answer


def main() -> None:
    connection = connect(str(Path(sys.argv[1]) / "librace"))
    print(f"SQLite {apsw.sqlite_lib_version()}, {ROWS:,} rows, ns a row; the target is 1.15 times rusqlite")
    print(f"{'':16}{'udf':>10}{'rusqlite':>10}{'built-in':>10}{'Python':>10}{'udf/rusqlite':>14}")
    for first, *others in (ADD, CAPITALS):
        differs = " OR ".join(f"{first} IS NOT {other}" for other in others[:2])
        assert connection.execute(f"SELECT count(*) FROM t WHERE {differs}").get == 0, "the values differ"
    for name, (query, (*native, python)) in BENCHMARKS.items():
        rounds = [[timed(connection, query.format(call)) for call in native] for _ in range(ROUNDS)]
        best = [*map(min, zip(*rounds, strict=True)), timed(connection, query.format(python))]
        assert all(math.isclose(answer, best[0][1]) for _, answer in best), f"the answers differ: {best}"
        figures = "".join(f"{seconds / ROWS * 1e9:10.1f}" for seconds, _ in best)
        print(f"{name:16}{figures}{best[0][0] / best[1][0]:14.2f}", flush=True)


if __name__ == "__main__":
    main()

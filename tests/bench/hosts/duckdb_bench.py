"""Rust functions against DuckDB's own and against its Python functions: `duckdb_bench.py DIST [WORD]`.

WORD picks races by name.
"""

import math
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.compute as pc  # type: ignore[import-untyped]
from duckdb.func import PythonUDFType
from engines import connect

ROWS, ROUNDS = 10_000_000, 7

# The texts have 1 to 30 bytes, so that some lie in their 16-byte headers and some do not.
TABLE = f"""
CREATE TABLE t AS
SELECT a, b, CASE WHEN b % 10 > 0 THEN a END AS gappy, a / 1e9 AS x, (b % 100000)::INT AS g, (b % 100)::INT AS few,
       left(a || ' is a number of some size', b % 30 + 1) AS s, left(b || ' is another of the same', a % 30 + 1) AS r
FROM (SELECT (hash(i) >> 34)::BIGINT AS a, (hash(-1 - i) >> 34)::BIGINT AS b FROM range({ROWS}) AS numbers(i))
"""

# The sum of hashes compares the texts themselves.
NUMBER, TEXT = "SELECT sum({}) FROM t", "SELECT sum(hash({}) >> 32) FROM t"
GROUPED = "SELECT sum(m) FROM (SELECT {{}} AS m FROM t GROUP BY {})"

# The race, its query, then the call of DuckDB's function, ours and Python's. Python has no aggregates.
RACES = [
    ("long + long", NUMBER, "a + b", "race_checked_add(a, b)", "py_plus(a, b)"),
    ("long + long, under max", "SELECT max({}) FROM t", "a + b", "race_checked_add(a, b)", "py_plus(a, b)"),
    ("long + long, 10% nulls", NUMBER, "gappy + b", "race_checked_add(gappy, b)", "py_plus(gappy, b)"),
    ("double * constant", NUMBER, "x * 2.5", "race_multiply(x, 2.5)", "py_times(x, 2.5)"),
    ("square root", NUMBER, "sqrt(x)", "race_root(x)", "py_root(x)"),
    ("count characters", NUMBER, "length(s)", "race_characters(s)", "py_characters(s)"),
    ("starts with", NUMBER, "starts_with(s, '10')::INT", "race_starts_with(s, '10')::INT", "py_begins(s, '10')::INT"),
    ("trim", TEXT, "trim(s)", "race_trim(s)", "py_trimmed(s)"),
    ("upper case", TEXT, "upper(s)", "race_upper(s)", "py_shout(s)"),
    ("concatenate", TEXT, "s || r", "race_concat(s, r)", "py_glue(s, r)"),
    ("mean, no groups", "SELECT {} FROM t", "avg(x)", "race_mean(x)", None),
    ("mean, 100 groups", GROUPED.format("few"), "avg(x)", "race_mean(x)", None),
    ("mean, 100,000 groups", GROUPED.format("g"), "avg(x)", "race_mean(x)", None),
]

# Arrow functions, which are the faster of DuckDB's two kinds of Python function.
PYTHON: dict[str, tuple[Any, list[Any], Any]] = {
    "plus": (lambda a, b: pc.add_checked(a, b), ["BIGINT", "BIGINT"], "BIGINT"),
    "times": (lambda a, b: pc.multiply(a, b), ["DOUBLE", "DOUBLE"], "DOUBLE"),
    "root": (lambda x: pc.sqrt(x), ["DOUBLE"], "DOUBLE"),
    "characters": (lambda s: pc.utf8_length(s), ["VARCHAR"], "BIGINT"),
    "begins": (lambda s, start: pc.starts_with(s, start[0].as_py()), ["VARCHAR", "VARCHAR"], "BOOLEAN"),
    "trimmed": (lambda s: pc.utf8_trim_whitespace(s), ["VARCHAR"], "VARCHAR"),
    "shout": (lambda s: pc.utf8_upper(s), ["VARCHAR"], "VARCHAR"),
    "glue": (lambda a, b: pc.binary_join_element_wise(a, b, ""), ["VARCHAR", "VARCHAR"], "VARCHAR"),
}


def milliseconds(connection: duckdb.DuckDBPyConnection, sql: str, answer: float) -> float:
    start = time.perf_counter()
    [(result,)] = connection.execute(sql).fetchall()
    elapsed = time.perf_counter() - start
    if result != answer and not (isinstance(answer, float) and math.isclose(result, answer, rel_tol=1e-9)):
        sys.exit(f"{sql} gave {result}, not {answer}")
    return elapsed * 1000


def main() -> None:
    connection = connect(Path(sys.argv[1]))
    for name, (function, parameters, result) in PYTHON.items():
        connection.create_function(f"py_{name}", function, parameters, result, type=PythonUDFType.ARROW)
    connection.execute(TABLE)
    [(threads,)] = connection.execute("SELECT current_setting('threads')").fetchall()
    print(f"DuckDB {duckdb.__version__}, {threads} threads, {ROWS:,} rows; the median of {ROUNDS} alternating runs")
    print(f"{'':<24}{'built-in ms':>12}{'udf ms':>9}{'ratio':>7}{'Python ms':>11}")
    for name, query, builtin, udf, python in RACES:
        if "".join(sys.argv[2:]) not in name:
            continue
        [(answer,)] = connection.execute(query.format(builtin)).fetchall()
        rounds = [
            [milliseconds(connection, query.format(call), answer) for call in (builtin, udf)] for _ in range(ROUNDS)
        ]
        theirs, ours = (statistics.median(side) for side in zip(*rounds, strict=True))
        slow = f"{milliseconds(connection, query.format(python), answer):.0f}" if python else "none"
        print(f"{name:<24}{theirs:>12.1f}{ours:>9.1f}{ours / theirs:>7.2f}{slow:>11}", flush=True)


if __name__ == "__main__":
    main()

"""Everyday functions against the built-ins of three engines: `everyday_bench.py DIST DATAFUSION_RUNNER [PATTERN]`.

PATTERN picks engines or functions by name. Every value of ours is first compared with the built-in's.
"""

import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

os.environ["POLARS_MAX_THREADS"] = "1"

import engines
import polars as pl
from polars.testing import assert_frame_equal

ROWS, GROUPS, ROUNDS = 1_000_000, 50_000, 9

# One name in 25 has an accent. The other texts are ASCII, for which each engine has short cuts.
TABLE = f"""
WITH words AS (SELECT
    ['Ada', 'Grace', 'Alan', 'Barbara', 'Edsger', 'Margaret', 'Tim', 'Katherine', 'Dennis', 'Jo'] AS firsts,
    ['Hill', 'Anderson', 'Wu', 'Okafor', 'Fernandez', 'Smith', 'Krishnamurthy', 'Novak', 'Lee', 'Haddad'] AS lasts,
    ['mail.com', 'example.org', 'university.edu', 'shop.co.uk', 'a.org'] AS domains,
    ['parcel', 'was', 'late', 'left', 'at', 'the', 'door', 'customer', 'asked', 'for', 'a', 'refund'] AS words),
random AS (SELECT i, list_transform(range(16), lambda k: (hash(i, k) >> 24)::BIGINT) AS r FROM range({ROWS}) AS t(i))
SELECT
    CASE WHEN r[1] % 25 = 0 THEN 'Zoë' ELSE firsts[r[2] % 10 + 1] END || ' ' || lasts[r[3] % 10 + 1] AS name,
    lower(firsts[r[2] % 10 + 1]) || r[4] % 10000 || '@' || domains[r[5] % 5 + 1] AS email,
    chr(65 + (r[6] % 26)::INT) || '-' || left(r[7]::VARCHAR, r[8] % 5 + 2) || '-' || r[9] % 100 AS code,
    array_to_string(list_transform(r[:r[10] % 6 + 3], lambda n: words[n % 12 + 1]), ' ') AS note,
    repeat(' ', r[11] % 3) || name || repeat(' ', r[12] % 3) AS spaced,
    DATE '1990-01-01' + (r[13] % 14600)::INT AS day,
    make_timestamp(1500000000000000 + r[14] * 271) AS moment,
    r[15] / 1e12 AS x, r[16] / 1e12 AS y, CASE WHEN r[1] % 10 > 0 THEN x END AS gappy,
    list_transform(r, lambda n: n / 1e12) AS u, list_reverse(u) AS v, r[4] AS n, r[5] % {GROUPS} AS g
FROM random, words ORDER BY i
"""


@dataclass(frozen=True)
class Race:
    title: str
    functions: Sequence[str]  # the obvious body, and then the tuned one if it differs
    arguments: Sequence[str]
    polars: pl.Expr
    duckdb: str
    datafusion: str = ""  # if it is not DuckDB's
    is_float: bool = False
    is_aggregate: bool = False


def both(name: str) -> list[str]:
    return [f"plain_{name}", f"tuned_{name}"]


name, email, code, note, spaced = map(pl.col, ("name", "email", "code", "note", "spaced"))
day, moment, x, y, gappy, u, v, n = map(pl.col, ("day", "moment", "x", "y", "gappy", "u", "v", "n"))
RACES = [
    Race("count characters", both("length"), ["name"], name.str.len_chars(), "length(name)"),
    Race("ends with", ["plain_ends"], ["email"], email.str.ends_with(".org"), "ends_with(email, '.org')"),
    Race("contains", ["plain_contains"], ["note"], note.str.contains("late", literal=True), "contains(note, 'late')"),
    Race("trim", ["plain_trim"], ["spaced"], spaced.str.strip_chars(), "trim(spaced)"),
    Race(
        "second part", both("domain"), ["email"], email.str.split_exact("@", 1).struct[1], "split_part(email, '@', 2)"
    ),
    Race("lower case", both("lower"), ["name"], name.str.to_lowercase(), "lower(name)"),
    Race("first five", both("head"), ["name"], name.str.head(5), "left(name, 5)"),
    Race("replace", both("replace"), ["code"], code.str.replace_all("-", "", literal=True), "replace(code, '-', '')"),
    Race("pad", both("pad"), ["code"], code.str.pad_start(16, "0"), "lpad(code, 16, '0')"),
    Race(
        "join two", both("join"), ["name", "code"], pl.concat_str(name, code, separator=" "), "concat(name, ' ', code)"
    ),
    Race("split", both("words"), ["note"], note.str.split(" "), "string_to_array(note, ' ')"),
    Race("year of a date", both("year"), ["day"], day.dt.year(), "date_part('year', day)"),
    Race("weekday", both("weekday"), ["day"], day.dt.weekday(), "date_part('isodow', day)"),
    Race(
        "start of the month",
        both("month_start"),
        ["day"],
        day.dt.truncate("1mo"),
        "CAST(date_trunc('month', day) AS DATE)",
    ),
    Race("hour of a datetime", both("hour"), ["moment"], moment.dt.hour(), "date_part('hour', moment)"),
    Race("day of a datetime", both("day"), ["moment"], moment.dt.day(), "date_part('day', moment)"),
    Race("default for a null", ["plain_or_else"], ["gappy", "y"], gappy.fill_null(y), "coalesce(gappy, y)"),
    Race(
        "a record of two",
        ["plain_bounds"],
        ["x", "y"],
        pl.struct(low=x - y, high=x + y),
        "{'low': x - y, 'high': x + y}",
        "named_struct('low', x - y, 'high', x + y)",
    ),
    Race("distance", ["plain_distance"], ["x", "y"], (x * x + y * y).sqrt(), "sqrt(x * x + y * y)", is_float=True),
    Race(
        "dot product of 16",
        ["plain_dot"],
        ["u", "v"],
        u.arr.dot(v),
        "list_inner_product(u, v)",
        "inner_product(u, v)",
        is_float=True,
    ),
    Race("grouped mean", ["race_mean"], ["x"], x.mean(), "avg(x)", is_float=True, is_aggregate=True),
    Race("grouped maximum", ["plain_max"], ["n"], n.max(), "max(n)", is_aggregate=True),
]

# Checks a race's answers, and gives a timer for the built-in and then for each of ours.
Timers = Callable[[Race], list[Callable[[], float]]]


def in_sql(engine: engines.Engine, is_duckdb: bool) -> Timers:
    # Each makes the engine compute every row, and costs next to nothing.
    consume = "any_value(r) IS NULL" if is_duckdb else "count(r)"

    def timers(race: Race) -> list[Callable[[], float]]:
        builtin = race.duckdb if is_duckdb else race.datafusion or race.duckdb
        calls = [f"{function}({', '.join(race.arguments)})" for function in race.functions]
        source, rows = ("t GROUP BY g", GROUPS) if race.is_aggregate else ("t", ROWS)
        same = "abs(a - b) <= 1e-12 * abs(a)" if race.is_float else "a = b"
        for call in calls:
            _, alike = engine(f"SELECT count(*) FROM (SELECT {builtin} AS a, {call} AS b FROM {source}) WHERE {same}")
            if alike != [rows]:
                sys.exit(f"{call} and {builtin} agree on {alike} of {rows} rows")

        def timer(call: str) -> Callable[[], float]:
            return lambda: engine(f"SELECT {consume} FROM (SELECT {call} AS r FROM {source})")[0]

        return [timer(call) for call in (builtin, *calls)]

    return timers


def in_polars(ours: ModuleType, table: pl.DataFrame) -> Timers:
    def timers(race: Race) -> list[Callable[[], float]]:
        calls = [getattr(ours, function.removeprefix("race_"))(*race.arguments) for function in race.functions]
        select = table.lazy().group_by("g").agg if race.is_aggregate else table.lazy().select
        queries = [select(r=call) for call in (race.polars, *calls)]
        for query in queries[1:]:
            frames = (each.collect() for each in (queries[0], query))
            assert_frame_equal(*frames, check_dtypes=False, check_row_order=not race.is_aggregate, rel_tol=1e-12)

        def timer(query: pl.LazyFrame) -> Callable[[], float]:
            def seconds() -> float:
                start = time.perf_counter()
                query.collect()
                return time.perf_counter() - start

            return seconds

        return [timer(query) for query in queries]

    return timers


def report(engine: str, timers: Timers) -> None:
    word, ratios = "".join(sys.argv[3:]), []
    for race in (race for race in RACES if re.search(word, f"{engine} {race.title}")):
        sides = timers(race)
        rounds = [[seconds() for seconds in sides] for _ in range(ROUNDS)]
        builtin, *ours = (statistics.median(side) for side in zip(*rounds, strict=True))
        ratios.append((ours[0] / builtin, ours[-1] / builtin))
        figures = f"{builtin / ROWS * 1e9:.1f} | {ratios[-1][0]:.2f} | {ratios[-1][1]:.2f}"
        print(f"| {engine} | {race.title} | {figures} |", flush=True)
    if ratios:
        obvious, tuned = (statistics.geometric_mean(form) for form in zip(*ratios, strict=True))
        print(f"| {engine} | geometric mean | | {obvious:.2f} | {tuned:.2f} |", flush=True)


def main() -> None:
    dist, runner = map(Path, sys.argv[1:3])
    connection = engines.connect(dist)
    connection.execute(f"CREATE TABLE t AS {TABLE}; SET threads = 1")
    print(
        f"{ROWS:,} rows in memory, one thread, the median of {ROUNDS} alternating runs; ours over the built-in's time"
    )
    print("\n| engine | function | built-in, ns a row | obvious | tuned |\n|---|---|---|---|---|")
    report("DuckDB", in_sql(engines.timed(connection), is_duckdb=True))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.parquet"
        connection.execute(f"COPY t TO {engines.quoted(file)}")
        with engines.wheel(dist) as ours:
            # Polars has a dot product only for arrays.
            table = pl.read_parquet(file).cast(dict.fromkeys("uv", pl.Array(pl.Float64, 16)))
            report("Polars", in_polars(ours, table))
        with engines.datafusion(runner, dist.resolve() / "librace.so") as datafusion:
            datafusion("SET datafusion.execution.target_partitions = 1")
            datafusion(f"CREATE TABLE t AS SELECT * FROM {engines.quoted(file)}")
            report("DataFusion", in_sql(datafusion, is_duckdb=False))


if __name__ == "__main__":
    main()

"""What DuckDB's planner and storage do with our calls: merging, copying, folding, indexes and recovery."""

import itertools
import subprocess

import duckdb
import pytest
from adapter_duckdb import connect, interrupted, load
from duckdb_clients import COMMAND, FILES

every_file = pytest.mark.parametrize("file", FILES.values(), ids=FILES)


@pytest.fixture(scope="module", params=FILES)
def connection(request, dist):
    with connect(dist / FILES[request.param], threads=2) as connection:
        connection.execute("CREATE TABLE t AS FROM range(10) AS numbers(i); CREATE SEQUENCE serial")
        yield connection


def one(connection, sql):
    [(value,)] = connection.execute(sql).fetchall()
    return value


@pytest.mark.parametrize(
    "scan",
    [
        "SELECT n FROM ticks(2) GROUP BY n",
        "SELECT DISTINCT n FROM suite_ticks(2)",
        "SELECT a.n FROM ticks(2) AS a, count_to(1) AS b",
        "SELECT DISTINCT unnest(ticks(2)) AS n",
        "FROM grouped_ticks",
    ],
)
def test_each_call_of_a_volatile_table_function_runs(connection, scan):
    connection.execute("CREATE OR REPLACE VIEW grouped_ticks AS SELECT n FROM ticks(2) GROUP BY n")
    assert one(connection, f"SELECT count(DISTINCT n) FROM ({scan} UNION ALL {scan} UNION ALL {scan})") == 6


@pytest.mark.parametrize(
    "query",
    [
        "FROM (SELECT {} AS c FROM t) WHERE c % 2 = 0",
        "FROM (SELECT {} AS c FROM t) WHERE c BETWEEN 0 AND 1e18 AND c % 2 IN (0, 3)",
        "FROM (SELECT DISTINCT {} AS c FROM t) WHERE c % 2 = 0",
        "FROM (SELECT {} AS c FROM t GROUP BY 1) WHERE c % 2 = 0",
        "FROM (SELECT unnest([{}]) AS c FROM t) WHERE c % 2 = 0",
        "FROM (SELECT {} AS c FROM t) JOIN range(1) ON c % 2 = range",
    ],
)
def test_a_volatile_call_in_a_filtered_subquery_runs_once_a_row(connection, query):
    before = one(connection, "SELECT counter()")
    kept = [row[0] for row in connection.execute(query.format("counter()")).fetchall()]
    assert sorted(kept) == [c for c in range(before + 1, before + 11) if c % 2 == 0]
    assert one(connection, "SELECT counter()") == before + 11


def test_unnest_runs_a_volatile_call_for_each_field_unless_it_is_in_a_subquery(connection):
    """DuckDB copies the expression, as it does its own."""
    unequal = "SELECT count(*) FROM ({}) AS pairs(a, b) WHERE a <> b"
    theirs = "list_transform([nextval('serial')], lambda n: {'a': n, 'b': n})[1]"
    for call in ("same_twice()", theirs):
        assert one(connection, unequal.format(f"SELECT unnest({call}) FROM t")) == 10
        assert one(connection, unequal.format(f"SELECT unnest(s) FROM (SELECT {call} AS s FROM t)")) == 0


@pytest.mark.parametrize(
    "around", ["{}", "scaled({}, 1)", "sum_all(0, {})", "first_characters('ab', 1::BIGINT).len() * {}"]
)
def test_calls_nested_on_a_constant_run_a_few_times_each(connection, around):
    call = "7"
    for _ in range(150):
        call = around.format(f"counted({call})")
    one(connection, "SELECT counted_runs()")
    assert one(connection, f"SELECT {call}") == 7
    assert one(connection, "SELECT counted_runs()") < 5 * 150


def test_a_deep_constant_still_reaches_what_needs_its_value(connection):
    deep = "next_long(" * 40 + "-38" + ")" * 40
    calls = f"scaled(3, {deep}), first_characters('abc', {deep}), next_tinyint({deep}), len(top(i, {deep}))"
    assert connection.execute(f"SELECT {calls} FROM t").fetchall() == [(6, "ab", 3, 2)]


def test_collations_are_ignored(dist):
    with connect(dist / FILES["v2"]) as connection:
        assert one(connection, "SELECT joined('-', 'a' COLLATE nocase, 'b' COLLATE noaccent)") == "a-b"
        assert one(connection, "SELECT has_prefix('abc' COLLATE nocase, 'A' COLLATE noaccent)") is False
        assert one(connection, "SELECT same_text('a' COLLATE nocase) = 'A'") is False


@every_file
def test_a_prepared_statement_follows_the_sessions_zone(dist, file):
    with connect(dist / file) as connection:
        connection.execute("CREATE TABLE z AS SELECT TIMESTAMPTZ '2025-06-01 20:00:00+00' AS z")
        connection.execute("PREPARE offsets AS SELECT seconds_east(z) FROM z")
        assert one(connection, "EXECUTE offsets") == 0
        connection.execute("SET TimeZone = 'Asia/Kolkata'")
        assert one(connection, "EXECUTE offsets") == 19_800


def attached(extension, database):
    connection = connect(extension)
    connection.execute(f"ATTACH '{database}' AS kept; USE kept")
    return connection


def test_the_v2_file_refuses_an_index_and_harms_no_table_that_has_one(dist, tmp_path):
    index, changes = "CREATE INDEX i ON n (square(a))", ("INSERT INTO n VALUES (3)", "DELETE FROM n WHERE a = 1")
    refused = pytest.raises(duckdb.Error, match='Cannot use "square" in this context')
    with attached(dist / FILES["v2"], tmp_path / "kept.db") as connection:
        connection.execute("CREATE TABLE n (a BIGINT)")
        for change in changes:
            with refused:
                connection.execute(index)
            connection.execute(change)
    with attached(dist / FILES["v1"], tmp_path / "kept.db") as connection:
        connection.execute(f"{index}; INSERT INTO n VALUES (1), (2); DELETE FROM n WHERE a = 2")
    with attached(dist / FILES["v2"], tmp_path / "kept.db") as connection:
        for change in changes:
            with refused:
                connection.execute(change)
        connection.execute(f"DROP INDEX i; {changes[1]}")
        assert one(connection, "SELECT list(a) FROM n") == [3]


@every_file
def test_the_way_into_a_file_whose_log_needs_the_extension(dist, file, tmp_path):
    database = tmp_path / "kept.db"
    script = (
        "CREATE TABLE n (a BIGINT, b AS (next_long(a))); INSERT INTO n VALUES (1); CHECKPOINT; "
        "ALTER TABLE n ADD COLUMN c BIGINT; PRAGMA disable_checkpoint_on_shutdown"
    )
    subprocess.run([*COMMAND, database, "-c", load(dist / file), "-c", script], capture_output=True, check=True)
    with pytest.raises(duckdb.Error, match="next_long"):
        duckdb.connect(database)
    attached(dist / file, database).execute("CHECKPOINT kept").close()
    duckdb.connect(database).close()
    with attached(dist / file, database) as connection:
        assert connection.execute("FROM n").fetchall() == [(1, 2, None)]


@pytest.mark.parametrize("call", ["pause(600 + i)", "try_pause(600 + i)", "TRY(pause(600 + i))"])
def test_an_interrupt_stops_a_scripts_batch(dist, call):
    """The batch would outlast the whole test run."""
    with connect(dist / FILES["v2"]) as connection:
        with interrupted(connection, every=0.5), pytest.raises(duckdb.InterruptException):
            connection.execute(f"SELECT {call} FROM range(9) AS numbers(i)").fetchall()
        assert one(connection, "SELECT pause(0)") == 0


def test_a_prepared_statement_runs_a_volatile_factory_again_only_if_it_reads_a_table(dist, tmp_path):
    (file := tmp_path / "stamp").write_text("one")
    with connect(dist / FILES["v2"]) as connection:
        connection.execute(f"CREATE TABLE t AS SELECT 1 AS i; PREPARE bare AS SELECT file_stamp(1, '{file}')")
        connection.execute(f"PREPARE reading AS SELECT file_stamp(i, '{file}') FROM t")
        file.write_text("two")
        assert [one(connection, f"EXECUTE {name}")[:3] for name in ("bare", "reading")] == ["one", "two"]


def test_calls_that_differ_only_in_their_names_are_not_merged(dist):
    pairs = (
        ("max(suite_divide(a => x, b => y))", "max(suite_divide(b => x, a => y))", (5, 0)),
        ("max(suite_affine(x, times => y))", "max(suite_affine(x, plus => y))", (120, 22)),
        ("suite_weighted_mean(x => x, weight => y)", "suite_weighted_mean(weight => x, x => y)", (10, 2)),
        (
            "suite_weighted_mean(x => x, weight => y) OVER ()",
            "suite_weighted_mean(weight => x, x => y) OVER ()",
            (10, 2),
        ),
        ("suite_divide(a => 10, b => 2)", "suite_divide(b => 10, a => 2)", (5, 0)),
    )
    places = (
        "SELECT {}, {} FROM pair",
        "SELECT (SELECT {} FROM pair), (SELECT {} FROM pair)",
        "SELECT (SELECT {} FROM pair WHERE x = z), (SELECT {} FROM pair WHERE x = z) FROM (SELECT x AS z FROM pair)",
        "SELECT * FROM (SELECT {} FROM pair GROUP BY x, y), (SELECT {} FROM pair GROUP BY x, y)",
    )
    with connect(dist / "suite.duckdb_extension") as connection:
        connection.execute("CREATE TABLE pair AS SELECT 10 AS x, 2 AS y")
        for (first, second, answer), place in itertools.product(pairs, places):
            assert connection.sql(sql := place.format(first, second)).fetchall() == [answer], sql


def test_ordered_aggregates_keep_their_order_over_many_threads(dist):
    digits = "SELECT i, (hash(i) % 1000003)::BIGINT AS k, (hash(i + 1) % 10)::BIGINT AS d FROM range(300000) AS r(i)"
    ends = "CURRENT ROW", "UNBOUNDED FOLLOWING"
    with connect(dist / "suite.duckdb_extension", threads=4) as connection:
        connection.execute(f"CREATE TABLE digits AS {digits}")
        running = [0]
        for (digit,) in connection.sql("SELECT d FROM digits ORDER BY k, i").fetchall():
            running.append((running[-1] * 10 + digit) % 1_000_003)
        for name in "suite_trail", "suite_merged_trail":
            frames = (f"{name}(d) OVER (ORDER BY k, i ROWS BETWEEN UNBOUNDED PRECEDING AND {end})" for end in ends)
            rows = connection.sql(f"SELECT {', '.join(frames)} FROM digits ORDER BY k, i").fetchall()
            assert rows == [(number, running[-1]) for number in running[1:]]
            whole = connection.sql(f"SELECT {name}(d ORDER BY k, i), {name}_by((k, i), d) FROM digits").fetchall()
            assert whole == [(running[-1], running[-1])]

"""What is particular to PostgreSQL: its types, its plans, and what a backend must survive."""

import random
import re
import time
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest
from conformance.host import adapter
from manual import blocks

PARALLEL = (
    "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0; "
    "SET max_parallel_workers_per_gather = 2"
)


@pytest.fixture(scope="module")
def host(dist, udf, tmp_path_factory):
    host = adapter("postgres").start(dist, udf, tmp_path_factory.mktemp("postgres"))
    host.execute("CREATE TABLE numbers AS SELECT n::bigint, n % 7 AS g FROM generate_series(1, 100000) AS n")
    host.execute("ANALYZE numbers")
    yield host
    host.close()


@pytest.fixture
def session(host):
    with host.server.connect() as connection:
        yield connection


def shown(session, sql):
    """The first row, as `psql` prints it."""
    result = session.execute(sql.encode()).pgresult
    cells = (result.get_value(0, column) for column in range(result.nfields * bool(result.ntuples)))
    return "|".join("NULL" if cell is None else cell.decode() for cell in cells)


def failure(session, sql):
    with pytest.raises(psycopg.Error) as raised:
        session.execute(sql.encode())
    assert shown(session, "SELECT suite.add(1, 2)") == "3"
    return raised.value


def test_the_examples_of_the_manual(session):
    lines = [line.partition(" -- ") for line in "".join(blocks("docs/hosts/postgres.md", "sql")).splitlines()]
    assert len(lines) > 10
    for sql, _, printed in lines:
        assert shown(session, sql) == printed, sql


GIVES = {
    "suite.which(1::smallint), suite.which(1.5), suite.which('x'::varchar), suite.which('x'::char(3))": "long|double|chararray|chararray",
    "pg_typeof(suite.square(3)), pg_typeof(suite.square(3::smallint)), pg_typeof(suite.square(3::real))": "bigint|bigint|double precision",
    "pg_typeof(suite.greater(1, 2)), pg_typeof(suite.reverse_bag(ARRAY[1.5])), pg_typeof(suite.next_ulong(1))": "integer|numeric[]|numeric",
    "suite.upper('a'::char(3)) || '.', suite.upper('a'::name), suite.is_loopback('::1'::inet)": "A.|A|t",
    "suite.half_double('NaN'::numeric), suite.half_double(1e100), suite.half_double(1 / 3.0)": "NaN|5e+99|0.16666666666666666",
    "suite.same_decimal(1.50), suite.same_decimal(0.000), suite.same_decimal(1e20), suite.same_decimal(-0.00012)": "1.50|0.000|100000000000000000000|-0.00012",
    "suite.same_decimal(round(1.5, 60)), suite.same_decimal(round(0, 60))": "1.5|0",
    "suite.next_uuid('f81d4fae-7dec-11d0-a765-00a0c91e6bf6'::uuid)": "f81d4fae-7dec-11d0-a765-00a0c91e6bf7",
    "suite.wrapped_json('[1]'::jsonb) -> 'in', suite.wrapped_json('[1]'::json)": '[1]|{"in": [1]}',
    "suite.doubled_interval(interval '1 year -2 days 0.25 s'), suite.twice_as_long(interval '1 day')": "2 years -4 days +00:00:00.5|48:00:00",
    "suite.next_date(date '0001-12-31 BC'), suite.day_later(timestamp '1999-12-31 23:59:59.999999')": "0001-01-01|2000-01-01 23:59:59.999999",
    "suite.antipode(t) FROM (SELECT 10::float8 AS lon, 51.5::float8 AS lat) AS t": "(-51.5,-170)",
    """suite.antipode('{"lat": 1, "Lon": 2}'::jsonb), suite.bag_sum('{1, 2}'), suite.bag_sum('[3:4]={1,2}'::int[])""": "(-1,-178)|3|3",
    "suite.reverse_series(ARRAY[ROW('a', ARRAY[1, 2]), ROW('b', NULL::int[])]) IS NULL": "t",
    "suite.greater(ROW(1, 'a'::text)::pair, ROW(1, 'b'::text)::pair), suite.greater('a'::letter, 'b'::letter)": "(1,b)|b",
    "suite.add(2::positive, 3), suite.greater(2::positive, 3::positive)": "5|3",
    "suite.upper(repeat('é', 1000000)) = repeat('É', 1000000), max(length(suite.same_text(s))) FROM toasted": "t|3000000",
    "suite.try_next_date('infinity'::date), suite.try_same_decimal('NaN'::numeric), suite.try_hour_later(time '24:00')": "NULL|NULL|NULL",
    "suite.decimal_total(x) = 3.75 FROM (VALUES (1.5), (NULL), (2.25)) AS t(x)": "t",
    "suite.top(NULL::bigint, k) FROM (VALUES (2), (2)) AS t(k)": "{}",
    "array_agg(suite.same_decimal(x)) FROM (VALUES (1.5), (NULL), (2.250)) AS t(x)": "{1.5,NULL,2.250}",
    "array_agg(n) FROM generate_series(1, 2) AS last, suite.steps(last * 2, step => last) AS f(n)": "{1,2,1,3}",
    'suite."größe"(), suite.camelCase(), suite.lambda(class => 1, "in" => 2, _class => 3)': "6|7|123",
}


@pytest.fixture(scope="module")
def own_types(host):
    host.execute("CREATE TYPE pair AS (n int, gone int, s text); ALTER TYPE pair DROP ATTRIBUTE gone")
    host.execute("CREATE TYPE letter AS ENUM ('a', 'b'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)")
    host.execute("CREATE TABLE toasted AS SELECT repeat('abc', n) AS s FROM unnest(ARRAY[1, 2000, 1000000]) AS n")


@pytest.mark.parametrize("sql", GIVES)
def test_it_gives(session, own_types, sql):
    assert shown(session, f"SELECT {sql}") == GIVES[sql]


FAILS = {
    "suite.parse_long('x')": ("22000", "parse_long('x')"),
    "suite.add(1, true)": ("42883", "add(long, long)"),
    "suite.add('x', 1)": ("42883", "fits no overload"),
    "suite.has_prefix('a', '')": ("22023", "the prefix is empty"),
    "suite.divide(1, 0)": ("XX000", "panicked"),
    "suite.blanks(1100000000)": ("38000", "1 GiB"),
    "suite.next_long(1.5 + n) FROM numbers": ("22000", "2.5 does not fit"),
    "suite.next_date('-infinity'::date)": ("22000", "infinite"),
    "suite.day_later('infinity'::timestamp)": ("22000", "infinite"),
    "suite.day_later('-infinity'::timestamptz)": ("22000", "infinite"),
    "suite.same_decimal(1e40)": ("22000", "more than 38 digits"),
    "suite.bag_sum(ARRAY[[1], [2]])": ("22000", "too many dimensions"),
    "suite.upper(point(1, 2))": ("22023", "point; cast it"),
    "suite.sum_all(VARIADIC ARRAY[1, 2])": ("0A000", "list its arguments"),
    "suite.top(n, g) FROM numbers": ("38000", "the same in every row of a group"),
    "suite.decimal_total(1 / 3.0 + n) FROM numbers": ("22000", "does not fit"),
}


@pytest.mark.parametrize("sql", FAILS)
def test_it_fails_and_the_session_goes_on(session, sql):
    error, (state, text) = failure(session, f"SELECT {sql}"), FAILS[sql]
    assert (error.sqlstate, text in str(error)) == (state, True), error


def test_decimals_come_back_as_they_went(session):
    draw = random.Random(0)
    digits = (draw.choice((-1, 1)) * draw.randrange(10 ** draw.randint(1, 38)) for _ in range(3000))
    texts = [format(Decimal(f"{whole}e-{draw.randint(0, 38)}"), "f") for whole in digits]
    asked = "SELECT count(*) FROM unnest(%s::numeric[]) AS x WHERE suite.same_decimal(x)::text = x::text AND suite.same_decimal(x) = x"
    assert session.execute(asked, [texts]).fetchone() == (len(texts),)


def test_a_parameter_with_no_type_works_in_every_plan(session):
    session.execute("PREPARE p AS SELECT suite.add($1, 1), suite.first_characters($2, $3), suite.next_date($4)")
    for mode in ("force_custom_plan", "force_generic_plan"):
        session.execute(f"SET plan_cache_mode = {mode}")
        assert shown(session, "EXECUTE p(41, 'abc', 2, '2024-12-31')") == "42|ab|2025-01-01"
        assert shown(session, "EXECUTE p(NULL, 'abc', 1, NULL)") == "NULL|a|NULL"


def test_parameters_of_other_types_and_for_no_rows(session):
    session.execute("PREPARE p (float8, int) AS SELECT suite.half_float($1), suite.top(n, $2) FROM numbers WHERE n < 0")
    for mode in ("force_custom_plan", "force_generic_plan"):
        session.execute(f"SET plan_cache_mode = {mode}")
        assert shown(session, "EXECUTE p(3, 2)") == "1.5|{}"


def test_a_type_that_is_altered_under_a_kept_call(session):
    session.execute("CREATE TABLE places (lat numeric, lon numeric)")
    session.execute(
        "CREATE FUNCTION flip(p places) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN suite.antipode(p); END'"
    )
    altered = "SELECT flip(ROW(1, 2)); ALTER TABLE places ALTER lat TYPE float8; SELECT flip(ROW(1.5, 2))"
    assert "was altered" in str(failure(session, altered))


def test_a_call_that_plpgsql_keeps_follows_its_variables_and_the_zone(session):
    session.execute(
        """CREATE FUNCTION pg_temp.days() RETURNS SETOF text LANGUAGE plpgsql AS $$
        DECLARE zone text; n int := 0; at timestamptz := '2025-06-01 20:00+00';
        BEGIN FOREACH zone IN ARRAY ARRAY['UTC', 'Asia/Kolkata', '-3'] LOOP
            PERFORM set_config('timezone', zone, true); n := n + 1;
            RETURN NEXT suite.start_of_day(at) || suite.first_characters('abc', n);
        END LOOP; END $$"""
    )
    assert [row[0] for row in session.execute("SELECT pg_temp.days()")] == [
        "2025-06-01 00:00:00+00a",
        "2025-06-02 00:00:00+05:30ab",
        "2025-06-01 00:00:00-03abc",
    ]


def test_only_what_is_immutable_can_be_indexed(session):
    session.execute(
        "CREATE TEMP TABLE times (a timestamp, b timestamptz); CREATE INDEX ON times (suite.start_of_day(a))"
    )
    for call in ("suite.start_of_day(b)", "suite.counter(1)"):
        assert "IMMUTABLE" in str(failure(session, f"CREATE INDEX ON times ({call})"))


@pytest.mark.parametrize("grouping", ["", "GROUP BY g", "GROUP BY n % 5000", "AND n < 0"])
def test_parallel_plans_give_the_serial_answers(session, grouping):
    calls = (
        "mean(n)",
        "median(n)",
        "top(n, 2)",
        "count_nulls(nullif(g, 1))",
        "merged_trail_by(n, g)",
        "residues_state(n)",
    )
    sql = f"SELECT {', '.join(f'suite.{call}' for call in calls)} FROM numbers WHERE true {grouping} ORDER BY 1, 3"
    session.execute("SET max_parallel_workers_per_gather = 0")
    serial = session.execute(sql.encode()).fetchall()
    session.execute(f"{PARALLEL}; SET parallel_leader_participation = off")
    # With many groups, the planner rightly gathers the rows and not the states.
    assert "Partial" in str(session.execute(f"EXPLAIN {sql}".encode()).fetchall()) or "5000" in grouping
    assert session.execute(sql.encode()).fetchall() == serial


def test_a_panic_in_a_parallel_merge(session):
    session.execute(PARALLEL)
    assert "boom in merge" in str(failure(session, "SELECT suite.panic_at(2) FROM numbers"))


def test_groups_that_spill(session):
    session.execute("SET work_mem = '64kB'; SET enable_sort = off")
    groups = "SELECT suite.sum(n) AS a, suite.median(n) AS b FROM numbers GROUP BY n / 2"
    assert re.search(r"Batches: \d\d", str(session.execute(f"EXPLAIN ANALYZE {groups}").fetchall()))
    assert shown(session, f"SELECT sum(a), count(b) FROM ({groups}) AS s") == "5000050000|50001"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM suite.count_to(9000000000000)",
        "SELECT count(*) FROM (SELECT suite.count_to(9000000000000)) AS s",
        "SELECT suite.after_pause(600000)",
        "SELECT suite.script_after_pause(600000)",
    ],
)
def test_a_timeout_stops_it(session, sql):
    session.execute("SET statement_timeout = '300ms'")
    start = time.monotonic()
    with pytest.raises(psycopg.errors.QueryCanceled, match="statement timeout"):
        session.execute(sql)
    assert time.monotonic() - start < 20
    session.execute("RESET statement_timeout")
    assert shown(session, "SELECT suite.script_after_pause(1)") == "1"


def kilobytes(session, field):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{session.info.backend_pid}/status").read_text())[1])


def test_memory_is_flat_over_many_rows(session):
    def run(rows):
        calls = "suite.mean(suite.add(n, 1)), max(suite.upper(n::text)), count(suite.up_to(n % 3))"
        session.execute(f"SELECT {calls} FROM (SELECT suite.count_to({rows}) AS n) AS s".encode())
        return kilobytes(session, "VmHWM")

    session.execute("SET jit = off")
    before = run(10_000)
    assert run(10_000_000) - before < 4096


def test_memory_is_flat_over_many_failures(session):
    failing = (
        "SELECT suite.parse_long(repeat('x', 1000) || n) FROM numbers",
        "SELECT suite.panic_in(n, 'eval') FROM numbers",
        "SELECT suite.median(n), suite.top(n, 500), sum(1 / (n - 200)) FROM numbers",
        "SELECT 1 / (suite.count_to(1000) - 2)",
        "SELECT suite.add(1, true)",
    )

    def run(rounds):
        for sql in failing * rounds:
            with pytest.raises(psycopg.Error):
                session.execute(sql)
        return kilobytes(session, "RssAnon")

    before = run(100)
    assert run(2000) - before < 1024


def test_docs_are_comments(session):
    [comment] = session.execute(
        """SELECT obj_description('suite.lambda("any", "any", "any")'::regprocedure)"""
    ).fetchone()
    assert comment.startswith("""Quotes: \"\"\" ''' " and \\N{x} \\ and""") and comment.endswith("latin-1 \\")


def test_a_database_that_is_not_utf8(host):
    host.execute("CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'")
    assert "needs a database in UTF8, and this one is in LATIN1" in host.server.load(host.dist, "suite", "latin").stderr


def test_loading_again_keeps_what_uses_it(host):
    host.execute("CREATE VIEW kept AS SELECT suite.sum(suite.square(n)), (suite.antipode(ROW(1, 2))).lat FROM numbers")
    assert host.server.load(host.dist, "suite").returncode == 0
    assert host.execute("TABLE kept") == [(333338333350000, -1)]


def test_the_manuals_way_to_revoke(host, tmp_path):
    [line] = blocks("docs/hosts/postgres.md", "text")
    (tmp_path / "revoke.sql").write_text(line.replace("mask", "divide"))
    assert host.server.client("psql", "-X", "-f", tmp_path / "revoke.sql").stderr == ""
    callable_by_all = "SELECT DISTINCT has_function_privilege('public', oid, 'execute') FROM pg_proc WHERE probin LIKE '%suite%' AND prosrc LIKE '%divide'"
    assert host.execute(callable_by_all) == [(False,)]

"""What is particular to DuckDB: its types, vectors, planner and threads. Both files, in the package and the command."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest
from adapter_duckdb import connect, interrupted, load
from conformance.host import QueryFailed
from duckdb_clients import COMMAND, FILES, Command, Package
from manual import blocks

every_file = pytest.mark.parametrize("file", FILES.values(), ids=FILES)

# Several chunks, with nulls, and with texts on both sides of the 12 bytes that DuckDB keeps in place.
TABLE = """CREATE TABLE t AS
    SELECT i, (hash(i) % 97)::BIGINT AS g, CASE WHEN i % 7 > 0 THEN (hash(i) % 1000)::BIGINT END AS n,
           CASE WHEN i % 5 > 0 THEN repeat(chr(97 + (i % 26)::INT), i % 41) END AS s
    FROM range(5000) AS numbers(i)"""


def session(client, extension):
    client = client(extension)
    client.rows(TABLE)
    yield client
    client.close()


@pytest.fixture(
    scope="module", params=[(c, f) for c in (Package, Command) for f in FILES], ids=lambda p: f"{p[0].__name__}-{p[1]}"
)
def both(request, dist):
    yield from session(request.param[0], dist / FILES[request.param[1]])


@pytest.fixture(scope="module", params=[Package, Command])
def v2(request, dist):
    yield from session(request.param, dist / FILES["v2"])


def text_of(client, expression):
    [(text,)] = client.rows(f"SELECT ({expression})::VARCHAR")
    return text


def assert_agree(client, ours, theirs, source="t"):
    pairs = f"SELECT {ours} AS ours, {theirs} AS theirs FROM {source}"
    [(rows, wrong)] = client.rows(f"SELECT count(*), count(*) FILTER (ours IS DISTINCT FROM theirs) FROM ({pairs})")
    assert rows > 0 and wrong == 0


ANSWERS = {
    "which(1), which(1.5), which(1::FLOAT), which('a'), which('a'::BLOB)": "(long, double, double, chararray, bytearray)",
    "which('x'::ENUM('x', 'y')), which('{}'::JSON), which(NULL)": "(chararray, chararray, NULL)",
    "typeof(square(3::TINYINT)), typeof(square(3::UBIGINT)), typeof(square(1.5)), square(NULL)": "(BIGINT, DOUBLE, DOUBLE, NULL)",
    "square(3), square(1.5), square(4::UTINYINT)": "(9, 2.25, 16)",
    "first_characters('abcdef', 2::BIGINT), next_date('2024-02-28')": "(ab, 2024-02-29)",
    "bag_sum([]), bag_sum([NULL]), bag_sum([1, 2]::INT[2]), bag_sum(NULL)": "(0, 0, 3, NULL)",
    "look_up(MAP {}, 'a'), look_up(MAP {'a': 1}, 'a')": "(NULL, 1)",
    "antipode((1, 2)).lat, antipode({'Lon': 2, 'lat': 1}).lat": "(-1.0, -1.0)",
    "list_transform([1, NULL, 3], lambda x: next_long(x)), (5).next_long()": "([2, NULL, 4], 6)",
    "TRY(parse_long('x')), CASE WHEN random() > 1 THEN next_long(parse_long('x')) END": "(NULL, NULL)",
    "next_biginteger(-18446744073709551617), count_arguments()": "(-18446744073709551616, 0)",
    "SELECT list(n) FROM count_to(3)": "[1, 2, 3]",
    "SELECT count(*) FROM count_to(5000)": "5000",
    "SELECT max(word) FROM numbered_words('a ' || 'much_longer_than_twelve')": "much_longer_than_twelve",
    "SELECT count(*) FROM words(NULL)": "0",
    "SELECT count(*) FROM (FROM count_to(9000000000000000000) LIMIT 3)": "3",
    "SELECT count(*) FROM (SELECT next_long(g), count(*) FROM t GROUP BY next_long(g))": "97",
    "SELECT (top(n, 1), top(n, 2), suite_sum(n), suite_count(n)) = ([999], max(n, 2), sum(n), count(n)) FROM t": "true",
    "SELECT count(DISTINCT c) FROM (SELECT unnest([counter(), counter(), counter(1)]) AS c FROM t)": "15000",
}


@pytest.mark.parametrize("expression", ANSWERS)
def test_answers(both, expression):
    assert text_of(both, expression) == ANSWERS[expression]


FAILURES = {
    "which(DATE '2024-01-01')": r"(?s)suite\.which.*date.*\(long\).*\(chararray\)",
    "square([1])": r"(?s)suite\.square.*\(long\).*\(double\)",
    "square('3')": r"(?s)suite\.square.*\(long\).*\(double\)",
    "square(1, 2)": r"(?s)suite\.square.*\(long\).*\(double\)",
    "next_long()": r"(?s)suite\.next_long.*\(long\)",
    "tie(1, 1)": r"(?s)ambiguous.*\(double, long\).*\(long, double\)",
    "SELECT suite_sum(s) FROM t": r"(?s)suite\.sum.*chararray.*\(long\)",
    "FROM words(1)": r"(?s)suite\.words.*\(chararray\)",
    "which('1'::BIT)": "suite.which: argument 1: the DuckDB type BIT is not supported; cast it",
    "look_up(MAP {1: 2}, 'a')": r"look_up\(\[int#int\], chararray\) fits no overload",
    f"count_arguments(NULL::INT{'[]' * 70})": "nest at most",
    "count_arguments(INTERVAL 1 MONTH)": "months.* is not a duration",
    "next_date(DATE 'infinity')": r"suite\.next_date.* failed",
    "seconds_east(TIMESTAMP_NS 'infinity')": "seconds_east.* an infinite timestamp is not a datetime",
    "SELECT suite_count([{'at': TIMESTAMPTZ_NS '-infinity', 'i': i}]) FROM t": "an infinite timestamp",
    "SELECT max(has_prefix(s, s)) FROM t": r"argument 2 \(`prefix`\) must be a constant",
    "SELECT top(n, g) FROM t": r"argument 2 (\(`count`\) )?must be a constant",
    "has_prefix('a', ('x'::INT)::VARCHAR)": "Could not convert string 'x'",
    "SELECT sum(parse_long(CASE WHEN i = 4321 THEN 'x' ELSE '1' END)) FROM t": r"parse_long\('x'\) failed",
    "SELECT suite_sum(9223372036854775807 - i) FROM t": "overflow",
    "SELECT sum(n) FROM parse_each('1 x')": r"parse_each\('1 x'\) failed",
    "panic_in(1, 'new')": "panicked: boom in new",
    "SELECT sum(panic_in(i, 'eval')) FROM t": "panicked: boom in eval",
    "SELECT sum(panic_in(i, 'display')) FROM t": "panicked: boom in display",
    "SELECT sum(panic_in(i, 'nul')) FROM t": r"panicked: boom\\0after a nul",
    "SELECT max(p) FROM (SELECT panic_at(i) AS p FROM t GROUP BY g)": "panicked: boom in update",
    "SELECT max(p) FROM (SELECT panic_at(2) OVER (ORDER BY i ROWS 999 PRECEDING) AS p FROM t)": "boom in merge",
    "SELECT max(p) FROM (SELECT panic_at(3) AS p FROM t GROUP BY g)": "panicked: boom in finish",
    "SELECT sum(n) FROM panic_after(3000)": "panicked: boom in next",
}


@pytest.mark.parametrize("expression", FAILURES)
def test_a_failure_names_its_cause_and_the_connection_goes_on(both, expression):
    with pytest.raises(QueryFailed, match=FAILURES[expression]):
        text_of(both, expression)
    assert text_of(both, "SELECT suite_sum(next_long(i)) FROM t") == "12502500"


def test_a_panic_in_drop_ends_nothing(both):
    assert text_of(both, "SELECT sum(panic_in(i, 'drop')) FROM t") == "12497500"


def test_duckdbs_try_does_not_hide_a_panic(v2):
    with pytest.raises(QueryFailed, match="boom in eval"):
        text_of(v2, "SELECT max(TRY(panic_in(i, 'eval'))) FROM t")


def test_try_gives_null_for_an_interval_with_months(both):
    span = "CASE WHEN i % 3 = 0 THEN to_months(1) ELSE to_days(i::INT) END"
    assert_agree(both, f"try_count_arguments({span})", "CASE WHEN i % 3 > 0 THEN 1 END")


SOURCES = {
    "flat": "t",
    "filtered": "t WHERE hash(i) % 3 = 0",
    "joined": "range(9000) AS r(j) JOIN t ON t.i = j % 50",
    "repeated": "(FROM t LIMIT 20) AS t, range(3000)",
}
AGREEMENTS = {
    "same_text(s)": "s",
    "suite_upper(s)": "upper(s)",
    "first_characters(s, 14)": "left(s, 14)",
    "reverse_bytes(encode(s || i))": "encode(reverse(s || i))",
    "negative_or_zero(n)": "-coalesce(n, 0)",
    "negate(n > 500)": "n <= 500",
    "bag_sum([n, i, NULL])": "coalesce(n, 0) + i",
    "up_to(n % 9)": "generate_series(1, n % 9)",
    "look_up(word_counts(s || ' a'), 'a')": "1 + (s = 'a')::INT",
    "reverse_series([{'label': i::TEXT, 'points': [g, i]}])": "[{'label': i::TEXT, 'points': [i, g]}]",
    "antipode({'lat': n, 'Lon': 1}).Lon": "n * 0 - 179",
}


@pytest.mark.parametrize("source", SOURCES)
def test_scalars_agree_with_duckdbs_own(both, source):
    for ours, theirs in AGREEMENTS.items():
        assert_agree(both, ours, theirs, SOURCES[source])


TYPES = """BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, VARCHAR, BLOB,
    INT[], VARCHAR[][], INT[3], STRUCT(a INT,b VARCHAR), STRUCT(a INT[],b STRUCT(c VARCHAR,d BOOLEAN))[], MAP(VARCHAR,INT[])"""


@pytest.mark.parametrize("ty", re.split(r",\s+", TYPES))
def test_each_type_comes_back_from_each_kind_of_vector(v2, ty):
    """DuckDB's own generator gives extreme values in flat, constant, dictionary and sequence vectors."""
    theirs = "v::INT[]" if ty == "INT[3]" else "v"
    source = f"test_vector_types(NULL::{ty}) AS vectors(v)"
    assert_agree(v2, "greater(v, v)", theirs, source)


@pytest.mark.parametrize(
    "literal",
    [
        "255::UTINYINT",
        "65535::USMALLINT",
        "4294967295::UINTEGER",
        "18446744073709551615::UBIGINT",
        "-999.9",
        "-99999.9999",
        "-999999999999.999999",
        "-9999999999999999999999999999.9999999999",
        "TIME '23:59:59.999999'",
        "TIME_NS '01:02:03.123456789'",
        "TIMESTAMP_S '1969-12-31 23:59:59'",
        "TIMESTAMP_MS '2024-01-01 00:00:00.123'",
        "TIMESTAMP '2024-01-01 00:00:00.123456'",
        "TIMESTAMP_NS '2024-01-01 00:00:00.123456789'",
        "TIMESTAMPTZ '2024-01-01 00:00:00+05'",
        "TIMESTAMPTZ_NS '2024-01-01 00:00:00.123456789+05'",
        "-INTERVAL '3 days 1 microsecond'",
        "12345678901234567890123456789012345678::HUGEINT",
        """{'a "b"': [1.5], 'c); --': 'it''s'}""",
    ],
)
def test_a_value_keeps_its_type(v2, literal):
    column = f"(SELECT CASE WHEN i > 0 THEN {literal} END AS v FROM t)"
    assert_agree(v2, "(greater(v, v), typeof(greater(v, v)))", "(v, typeof(v))", column)
    assert_agree(v2, f"greater({literal}, {literal})", literal)


@pytest.mark.parametrize("labels", [255, 256, 65_536])
def test_an_enum_is_text(both, labels):
    both.rows(f"CREATE TYPE labels{labels} AS ENUM (SELECT 'label number ' || i FROM range({labels}) AS t(i))")
    text = f"'label number ' || ({labels - 1} - n % 200)"
    assert_agree(both, f"same_text(({text})::labels{labels})", text)


@every_file
def test_every_zone_that_duckdb_lists_has_its_rules(dist, file):
    days = ("1995-01-15", "2025-07-01", "2026-07-01", "2026-12-26", "2027-02-20", "2100-01-15", "2100-07-01")
    wrong = "seconds_east(z) <> date_part('timezone', z) OR count_arguments(z) <> 1"
    if file == FILES["v2"]:
        wrong += " OR start_of_day(z) <> date_trunc('day', z)"
    with connect(dist / file, threads=1) as connection:
        connection.execute("CREATE TABLE z AS SELECT (unnest(?) || ' 07:30:00+00')::TIMESTAMPTZ AS z", [days])
        names = [name for (name,) in connection.sql("SELECT name FROM pg_timezone_names()").fetchall()]
        assert {"PST", "America/Vancouver", "SystemV/AST4"} < set(names)
        for name in [*names, "europe/berlin", "UTC-5", "GMT+3", "gmt-330", "GMT+03:30", "GMT-0945", "GMT+03:30:15"]:
            connection.execute("SET TimeZone = ?", [name])
            assert connection.sql(f"SELECT z::VARCHAR FROM z WHERE {wrong}").fetchall() == [], name


@pytest.mark.parametrize("ty", ["TIMESTAMP_NS", "TIMESTAMPTZ_NS", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_S"])
def test_try_gives_null_for_an_infinite_timestamp(v2, ty):
    at = f"(['infinity', '-infinity', '2020-01-01', NULL][i % 4 + 1])::{ty}"
    assert_agree(v2, f"try_day_later({at}) IS NULL", "i % 4 <> 2", "t WHERE i < 40")


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        ("next_uint", "i"),
        ("next_tinyint", "i % 9"),
        ("next_biginteger", "i::DOUBLE"),
        ("half_float", "i::DOUBLE"),
        ("negate", "i"),
        ("reverse_bytes", "s"),
        ("same_text", "i"),
        ("which_wide", "i::VARCHAR"),
        ("seconds_east", "(2000 + i % 9) || '-01-01'"),
        ("bag_sum", "[i::DOUBLE]"),
        ("antipode", "{'lat': i::VARCHAR, 'Lon': '1'}"),
        ("reverse_series", "[{'label': s, 'points': [i::DOUBLE]}]"),
    ],
)
def test_advice_to_cast_is_sql_that_works(both, function, argument):
    with pytest.raises(QueryFailed, match="cast argument 1 to") as refusal:
        both.rows(f"SELECT {function}({argument}) FROM t")
    [ty] = re.findall(r"cast argument 1 to (.*)", str(refusal.value))
    assert text_of(both, f"SELECT count(*) FROM (SELECT {function}(({argument})::{ty}) FROM t)") == "5000"


AGGREGATES = {
    "suite_sum(n)": "sum(n)",
    "suite_count(s)": "count(s)",
    "suite_count([{'s': s, 'n': n}])": "count(*)",
    "suite_max(n)": "max(n)",
    "suite_sum(1)": "nullif(count(*), 0)",
    "suite_sum(DISTINCT n)": "sum(DISTINCT n)",
    "suite_sum(n ORDER BY s)": "sum(n)",
    "suite_sum(n) FILTER (i % 3 = 0)": "sum(n) FILTER (i % 3 = 0)",
}
FRAMES = [
    "",
    "PARTITION BY g",
    "ORDER BY i",
    "ORDER BY i ROWS BETWEEN 300 PRECEDING AND 40 FOLLOWING",
    "PARTITION BY g ORDER BY i ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING",
    "ORDER BY g GROUPS 1 PRECEDING EXCLUDE CURRENT ROW",
]


@pytest.mark.parametrize("ours", AGGREGATES)
def test_aggregates_agree_with_duckdbs_own(both, ours):
    theirs = AGGREGATES[ours]
    for source in ("t", "t WHERE i < 0", "t GROUP BY g", "t GROUP BY i", "t GROUP BY CUBE (g, n)"):
        assert_agree(both, ours, theirs, source)
    # With an order inside the call, DuckDB sorts every frame afresh.
    rows = 150 if "ORDER BY" in ours else 2500
    for frame in FRAMES:
        windowed = "nullif(count(*) OVER w, 0)" if "nullif" in theirs else f"{theirs} OVER w"
        assert_agree(both, f"{ours} OVER w", windowed, f"t WHERE i < {rows} WINDOW w AS ({frame})")


@pytest.mark.parametrize(
    "frame", ["UNBOUNDED PRECEDING", "BETWEEN 700 PRECEDING AND 600 FOLLOWING EXCLUDE CURRENT ROW"]
)
def test_large_states_that_frames_share_keep_their_order(both, frame):
    source = f"t WHERE i < 1500 WINDOW w AS (ORDER BY i ROWS {frame})"
    assert_agree(both, "listed(n) OVER w", "string_agg(n::VARCHAR, ',') OVER w", source)


def test_lists_and_long_texts_as_results_of_many_groups(both):
    assert_agree(both, "top(n, 3)", "coalesce(max(n, 3), [])", "t GROUP BY i // 2")
    letters = "array_to_string(list_sort(list_distinct(list(left(s, 1)))), '')"
    assert_agree(
        both,
        "alphabet(left(s, 1)) OVER w",
        letters.replace("1)))", "1)) OVER w)", 1),
        "t WHERE s > '' WINDOW w AS (ORDER BY i ROWS 20 PRECEDING)",
    )
    assert_agree(both, "top(n, 2) OVER w", "coalesce(max(n, 2) OVER w, [])", "t WINDOW w AS (PARTITION BY i // 3)")


@every_file
def test_states_merge_across_threads_and_spills(dist, file, tmp_path):
    client = Package(dist / file)
    client.rows(f"SET temp_directory = '{tmp_path}'; SET debug_force_external = true")
    client.rows("CREATE TABLE big AS SELECT i, hash(i) % 150000 AS g FROM range(500000) AS numbers(i)")
    assert_agree(client, "(suite_sum(i), suite_median(i))", "(sum(i), median(i))", "big GROUP BY g")
    assert_agree(client, "suite_max(i) OVER w", "i", "big WINDOW w AS (ORDER BY i ROWS 100 PRECEDING)")


def test_grouped_and_windowed_flights(both, flights):
    source = f"(FROM '{flights}' WHERE month = 1)"
    assert_agree(
        both,
        "(suite_mean(arr_delay), top(distance, 2))",
        "(avg(arr_delay), max(distance, 2))",
        f"{source} GROUP BY dest",
    )
    window = f"{source} WINDOW w AS (PARTITION BY tailnum ORDER BY id ROWS 9 PRECEDING)"
    assert_agree(both, "suite_max(dep_delay) OVER w", "max(dep_delay) OVER w", window)


def test_prepared_statements_bind_each_value(both):
    both.rows("PREPARE scalar AS SELECT which($1), has_prefix('abc', $2), scaled(i, $3) FROM t WHERE i = 2")
    assert both.rows("EXECUTE scalar(1, 'a', 3)") == [("long", True, 6)]
    assert both.rows("EXECUTE scalar('x', 'b', 4)") == [("chararray", False, 8)]
    both.rows("PREPARE grouped AS SELECT len(top(n, $1)) FROM t")
    assert [both.rows(f"EXECUTE grouped({count})") for count in (1, 2, 1)] == [[(1,)], [(2,)], [(1,)]]
    both.rows("PREPARE rows AS SELECT count(*) FROM count_to($1)")
    assert [both.rows(f"EXECUTE rows({count})") for count in (2, 3)] == [[(2,)], [(3,)]]


def test_a_factory_runs_once_for_a_call(both):
    first, second = (int(text_of(both, "SELECT max(preparation(i, 'a')) FROM t")) for _ in range(2))
    assert second == first + 1


def test_a_volatile_aggregates_factory_runs_for_each_query(both):
    groups = "SELECT DISTINCT group_preparation(i) FROM t GROUP BY g"
    [(first,)], [(second,)] = both.rows(groups), both.rows(groups)
    assert second > first


def test_a_built_in_stays_until_a_macro_replaces_it(both):
    assert text_of(both, "upper('ß'), suite_upper('ß')") == "(ẞ, SS)"
    [(names, note)] = both.rows("SELECT names, note FROM suite_functions() WHERE function = 'suite.upper'")
    assert (names, note) == (["suite_upper"], "DuckDB already has a function `upper`")
    both.rows("CREATE TEMP MACRO upper(text) AS suite_upper(text)")
    assert text_of(both, "upper('ß')") == "SS"
    both.rows("DROP MACRO upper")


@every_file
def test_the_command_warns_of_clashes(dist, file):
    done = subprocess.run([*COMMAND, "-c", load(dist / file)], capture_output=True, text=True, check=True)
    assert "upper (call suite_upper)" in done.stdout + done.stderr


def test_the_list_of_built_ins_has_every_function_of_this_release(root):
    listed = set((root / "udf-runtime/hosts/duckdb/src/builtins.txt").read_text().split())
    names = connect().sql("SELECT lower(function_name) FROM duckdb_functions() WHERE function_type <> 'pragma'")
    assert {name for (name,) in names.fetchall() if name.isidentifier()} <= listed


def test_the_catalog_shows_each_overload(v2):
    [(description,)] = v2.rows("SELECT description FROM duckdb_functions() WHERE function_name = 'square'")
    assert "(long)" in description and "(double)" in description


@every_file
def test_loading_twice_and_into_two_databases(dist, file):
    for _ in range(2):
        with connect(dist / file, dist / file, dist / FILES["v1"]) as connection:
            assert connection.sql("SELECT seven()").fetchall() == [(7,)]


@every_file
def test_a_view_and_a_generated_column_outlive_the_connection(dist, file, tmp_path):
    script = "CREATE TABLE n (a BIGINT, b AS (next_long(a))); INSERT INTO n VALUES (1); CREATE VIEW v AS SELECT suite_sum(b) FROM n"
    for sql in (script, "FROM v"):
        command = [*COMMAND, "-list", tmp_path / "kept.db", "-c", load(dist / file), "-c", sql]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.split()[-1] == "2"


@pytest.fixture(scope="module")
def other(udf, tmp_path_factory):
    """A new user's library, which shares the bare name `seven` with the suite and has a capital in its name."""
    folder = tmp_path_factory.mktemp("other")
    subprocess.run([udf, "new", "other"], cwd=folder, check=True)
    manifest, source = folder / "other/Cargo.toml", folder / "other/src/lib.rs"
    manifest.write_text(manifest.read_text().replace("[lib]", '[lib]\nname = "Other"'))
    text = source.read_text().replace("udf_duckdb::export!(other)", "udf_duckdb::export!(Other)")
    source.write_text(text + '\n#[udf]\nfn seven() -> &\'static str {\n    "seven"\n}\n')
    built = subprocess.run([udf, "build"], cwd=folder / "other", check=True, stdout=subprocess.PIPE, text=True)
    return dict(zip(FILES, re.findall(r"LOAD '.*", built.stdout), strict=True))


@pytest.mark.parametrize("first", FILES)
@pytest.mark.parametrize("second", FILES)
def test_a_second_library_takes_no_name_from_the_first(dist, other, first, second):
    with connect(dist / FILES[first]) as connection:
        connection.execute(other[second])
        assert connection.sql("SELECT seven(), suite_seven(), other_seven()").fetchall() == [(7, 7, "seven")]
        notes = dict(connection.sql("SELECT function, note FROM other_functions()").fetchall())
        assert notes["other.seven"] == "DuckDB already has a function `seven`"
        assert all(name.startswith("other.") for name in notes)


def test_a_file_for_another_release_is_refused_by_name(dist, tmp_path):
    copy = Path(shutil.copy(dist / FILES["v2"], tmp_path))
    contents = copy.read_bytes()
    copy.write_bytes(contents[:-512] + contents[-512:].replace(b"v2.0.1", b"v2.0.0"))
    with pytest.raises(duckdb.Error, match=r"v2\.0\.0.*v2\.0\.1"):
        connect(copy)


@every_file
def test_many_connections_at_once(dist, file):
    def work(factor):
        sql = f"SELECT sum(s) FROM (SELECT suite_sum(scaled(i, {factor})) AS s FROM range(20000) t(i) GROUP BY i % 999)"
        with database.cursor() as cursor:
            return [cursor.execute(sql).fetchone()[0] for _ in range(3)]

    with connect(dist / file, threads=4) as database, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(24))) == [[199_990_000 * factor] * 3 for factor in range(24)]


@every_file
@pytest.mark.parametrize("results", ["max(next_long(n))", "suite_max(n)"])
def test_an_interrupted_query_stops(dist, file, results):
    with connect(dist / file) as connection:
        with interrupted(connection, every=0.1), pytest.raises(duckdb.InterruptException):
            connection.sql(f"SELECT {results} FROM count_to(9000000000000000000) GROUP BY n % 999").fetchall()
        assert connection.sql("SELECT seven()").fetchall() == [(7,)]


@pytest.mark.parametrize(("file", "total"), [(FILES["v2"], 10_000), (FILES["v1"], 5_000)], ids=FILES)
def test_thousands_of_queries_leave_memory_flat(dist, file, total):
    """Each query holds 10 kB in a constant or in states, so a leak of any kind would come to 10 MB or more."""
    queries = [
        "SELECT has_prefix(same_text(s), repeat('x', 10000 + {})) FROM one",
        "SELECT suite_median(i + {}) FROM range(1300) AS t(i)",
        "SELECT suite_median(i + {}) FROM range(1300) AS t(i) GROUP BY i % 9 LIMIT 1",
        "FROM words(repeat('word ', 2100 + {})) LIMIT 1",
        "SELECT parse_long(repeat(s, 10000 + {})) FROM one",
    ]
    with connect(dist / file, threads=1) as connection:
        connection.execute("CREATE TABLE one AS SELECT 'x' AS s")

        def megabytes_after(count):
            for turn in range(count):
                try:
                    connection.execute(queries[turn % 5].format(turn % 99)).fetchall()
                except duckdb.InvalidInputException:
                    assert turn % 5 == 4
            return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

        before = megabytes_after(500)
        assert megabytes_after(total) - before < 8


def test_the_examples_in_the_manual(dist):
    """The manual's library is `mine`, and its functions are the suite's. `-- gives` states a statement's result."""

    def examples(language):
        page = blocks("docs/hosts/duckdb.md", language)
        return [text.replace("dist/", f"{dist}/").replace("mine", "suite") for text in page]

    [program] = examples("python")
    exec(program, names := {})  # noqa: S102
    statements = re.findall(r"(.*?);(?: +-- gives (.*))?\n", "".join(examples("sql")))
    assert sum(bool(result) for _, result in statements) > 5
    for statement, result in statements:
        rows = names["connection"].execute(statement).fetchall()
        assert not result or "; ".join(", ".join(map(str, row)) for row in rows) == result


def test_an_array_that_a_kernel_keeps_stays_whole(dist):
    connection = connect(dist / FILES["v2"], threads=1)
    assert connection.execute("SELECT DISTINCT first_seen(i + 5) FROM range(10000) AS r(i)").fetchall() == [(5,)]


def test_a_time_outside_the_day_is_refused(v2):
    assert text_of(v2, "unchecked_time(3600000000)") == "01:00:00"
    for micros in (-1, 3_600_000_000_000_000_000):
        with pytest.raises(QueryFailed, match="unchecked_time failed: a time lies outside the day"):
            text_of(v2, f"unchecked_time({micros})")


def test_a_result_whose_type_changes_after_planning_is_refused(v2):
    with pytest.raises(QueryFailed, match="narrow_or_wide failed: its result's type changed"):
        v2.rows("SELECT count(narrow_or_wide(flip(), i)) FROM t")


@pytest.mark.parametrize("rows", ["true", "i % 3 = 0", "i % 500 = 0", "i < 0"])
def test_long_texts_are_read_whether_they_lie_close_together_or_far_apart(both, rows):
    both.rows(
        "CREATE OR REPLACE TABLE texts AS SELECT i, repeat(i::VARCHAR, i % 9 + (i = 4500)::INT * 3000) AS s FROM t"
    )
    chosen = "CASE WHEN i % 4 = 0 THEN s || '!' WHEN i % 4 = 1 THEN NULL ELSE s END"
    for text in ("s", chosen):
        wrong = f"same_text({text}) IS DISTINCT FROM {text} OR suite_upper({text}) IS DISTINCT FROM {text}"
        assert text_of(both, f"SELECT count(*) FILTER ({wrong}) FROM texts WHERE {rows}") == "0"

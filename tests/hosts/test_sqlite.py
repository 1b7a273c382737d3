"""What is particular to SQLite. Queries run in the `sqlite3` command, which may be old, and in apsw, which is new."""

import itertools
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest
from adapter_sqlite import connect, library


@pytest.fixture(scope="module")
def extension(dist):
    return library(dist)


@pytest.fixture
def db(extension):
    connection = connect(extension)
    yield connection
    connection.close()


def command(extension, sql, **options):
    return subprocess.run(
        ["sqlite3", "-cmd", f".load {extension}"], input=sql, capture_output=True, text=True, check=False, **options
    )


def python(program):
    """What it prints, in a process whose SQLite has yet to load the library."""
    return subprocess.check_output([sys.executable, "-c", textwrap.dedent(program)], text=True)


def rows(*values):
    """A table of one column, `x`, in this order."""
    return f"(SELECT column1 AS x FROM (VALUES {', '.join(f'({value})' for value in values)}))"


def numbers(count):
    return f"(WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LIMIT {count}) SELECT n FROM r)"


ANSWERS = {
    "start_of_day('2025-06-02 01:30:00+05')": "2025-06-02 00:00:00+05:00",
    "start_of_day('2025-06-02 01:30+05:30')": "2025-06-02 00:00:00+05:30",
    "day_later('2026-12-26 00:30:00 America/Vancouver')": "2026-12-27 07:30:00+00:00",
    "day_later('2100-07-01 12:00:00 Europe/Berlin')": "2100-07-02 10:00:00+00:00",
    "next_int(2.0)": 3,
    "negate(1 < 2)": 0,
    "half_float(0.5)": 0.25,
    "next_ulong(9223372036854775807)": "9223372036854775808",
    "same_decimal(0.1)": "0.1",
    "suite_decimal_sum(1, ' 1.50 ')": "2.50",
    "next_date(date('2024-02-28 10:00'))": "2024-02-29",
    "day_later('2024-02-28') = datetime('2024-02-29')": 1,
    "day_later('2024-02-28T01:02:03.123456789Z')": "2024-02-29 01:02:03.123456789+00:00",
    "datetime(start_of_day('2025-06-02T01:30:00+05:30'))": "2025-06-01 18:30:00",
    "datetime('2024-01-01', twice_as_long('45 minutes'))": "2024-01-01 01:30:00",
    "twice_as_long(twice_as_long('-0.25 seconds'))": "-1 seconds",
    "twice_as_long('0 seconds')": "0 seconds",
    """antipode('{"lon": 10, "lat": 1e999}')""": '{"lat":-9.0e+999,"Lon":-170.0}',
    "antipode('[1, 2]') ->> 'Lon'": -178.0,
    "bag_sum(json_array(1, NULL, 2.0))": 3,
    "bag_sum('[9007199254740993.0]')": 9007199254740993,
    "bag_sum(CAST('{(1),(2)}' AS BLOB))": 3,
    """look_up('{"k\\u00e9": 1}', 'ké')""": 1,
    "typeof(same_text('')) || typeof(reverse_bytes(x''))": "textblob",
    "which_wide('12') || which_wide('1.5') || which_wide(1.5)": "bigintegerbigdecimalbigdecimal",
    """which_bag('[1]') || which_bag('[1, 1.5]') || which_bag('["1"]')""": "longsdoublestexts",
    "reverse_bag('[1, null, 2.5]')": "[2.5,null,1.0]",
    "reverse_bag('[1, 100000000000000000000001]')": '["100000000000000000000001",1]',
    """reverse_bag('[{}, {"b": [], "a": [true]}]')""": '[{"b":[],"a":[true]},{}]',
    "reverse_bag('[]')": "[]",
    """length(reverse_bag(json_array('"' || printf('%.*c', 100, '['))))""": 106,
    "length(reverse_bag(printf('%.*c', 64, '[') || printf('%.*c', 64, ']')))": 128,
    "try_next_date('soon')": None,
    "try_next_tinyint(300)": None,
    "try_same_text(CAST(x'61ff' AS TEXT))": None,
    "first_characters(NULL, 1.5)": None,
    "größe() + camelcase()": 13,
    f"sum_all({', '.join(['1'] * 100)})": 100,
    f"group_concat(which(x), ' ') FROM {rows(1, 1.5, repr('1'), 'NULL', 'zeroblob(1)', 2)}": (
        "long double chararray bytearray long"
    ),
    f"group_concat(same_decimal(x), ' ') FROM {rows(repr('1.5'), repr('100.25'), 3)}": "1.5 100.25 3",
    f"group_concat(try_first_characters('abc', x), ' ') FROM {rows(1, 2**40, 2)}": "a ab",
    f"sum(scaled(1, n)) FROM {numbers(1000)}": 500500,
    f"suite_max(x) FROM {rows('NULL', 1.5, 2)}": 2.0,
    f"suite_max(x) FROM {rows('NULL', 'NULL', 2)}": 2,
    f"suite_count(x) FROM {rows(1, repr('a'), 'NULL', 1.5, 'zeroblob(1)')}": 4,
    f"count_nulls(x) FROM {rows('NULL', 'NULL', 1, 'NULL')}": 3,
    f"decimal_total(x) FROM {rows(repr('1.50'), repr('100.2'), 3)}": "104.70",
    f"top(CASE WHEN x > 5 THEN x END, 2) FROM {rows(1, 2)}": "[]",
    f"nth_least(x, 1) FROM {rows(3, 1, 2)}": 2,
    f"nth_least(x, 1) FROM {rows(3, 1, 2)} WHERE x > 5": None,
    f"json_group_array(n) FROM (SELECT nth_least(x, 0) FILTER (WHERE x > 1) n FROM {rows(1, 2)} GROUP BY x)": "[null,2]",
    f"json_group_array(n) FROM (SELECT nth_least(x, 0) OVER (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) n FROM {rows(1, 3, 2, 4)})": (
        "[null,1,1,2]"
    ),
    f"json_group_array(n) FROM (SELECT count_nulls(x) OVER (ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING) n FROM {rows('NULL', 'NULL', 1, 2)})": (
        "[0,1,1,0]"
    ),
    f"group_concat(n) FROM (SELECT suite_count(x) OVER (ROWS 3 PRECEDING) n FROM {rows(1, 1.5, repr('é'), 'zeroblob(1)', 'NULL')})": (
        "1,2,3,4,3"
    ),
    "group_concat(word) FROM words('a b c d') WHERE word = 'a' OR rowid = 3": "a,c",
    f"group_concat(w.word) FROM words(t.x) AS w, {rows(repr('a b'), repr('c'))} AS t": "a,b,c",
    f"count(*) FROM {rows(repr('a b'), repr(''), 'NULL')} LEFT JOIN words(x)": 4,
    "count(*) FROM count_to(3) AS a, count_to(a.n) AS b": 6,
    "max(n) FROM (SELECT n FROM count_to(9223372036854775807) LIMIT 3)": 3,
}

ERRORS = {
    "suite_add(1.5, 2)": "1.5 does not fit the type long.*fits no overload.*suite.add\\(long, long\\)",
    "next_tinyint(300)": "300 does not fit the type tinyint",
    "next_long('1')": "fits no overload.*cast argument 1 to INTEGER",
    "same_text(1)": "cast argument 1 to TEXT",
    "half_float('1')": "cast argument 1 to REAL",
    "reverse_bytes('a')": "cast argument 1 to BLOB",
    "negate('1')": "cast argument 1 to INTEGER",
    "negate(2)": "2 does not fit the type boolean",
    "next_date('01-02-03')": "'01-02-03' does not fit the type date",
    "same_decimal('1,5')": "'1,5' does not fit the type bigdecimal",
    "same_text(CAST(x'61ff' AS TEXT))": "same_text.*argument 1: the text is not valid UTF-8 at byte 2",
    f"alphabet(CAST(x AS TEXT)) FROM {rows(1, 'x' + repr('ff'))}": "alphabet.*not valid UTF-8 at byte 1",
    "* FROM words(CAST(x'ff' AS TEXT))": "words.*not valid UTF-8",
    "try_has_prefix('a', CAST(x'ff' AS TEXT))": "argument 2: the text is not valid UTF-8",
    "which_small(1e10)": "fits no overload.*which_small\\(tinyint\\)",
    "which_bag('[]')": "ambiguous.*which_bag",
    """reverse_bag('[1, "a"]')""": "different types: long and chararray",
    "reverse_bag(printf('%.*c', 100000, '[') || printf('%.*c', 100000, ']'))": "nests more than 64 deep",
    "bag_sum('[1,')": "is passed as JSON, which this is not",
    "bag_sum('[1, 2.5]')": "the JSON '2.5' does not fit the type long",
    """antipode('{"lat": 1}')""": "does not fit the type \\(lat:double,Lon:double\\)",
    """antipode('{"lat": 1, "Lon": 2, "height": 3}')""": "does not fit the type",
    f"suite_max(x) FROM {rows(1, 2.5)}": "2.5 does not fit the type long.*CAST\\(x AS REAL\\)",
    f"decimal_total(x) FROM {rows(repr('1.5'), repr('1.25'))}": "bigdecimal\\(38,1\\).*same decimal places",
    f"top(1, x) FROM {rows(1, 2)}": "argument 2: it must be a constant",
    f"top(x, 1) FILTER (WHERE x > 1) FROM {rows(1, 2)} GROUP BY x": "no result for no rows(?!.*GROUP BY).*CASE WHEN",
    "mean(1, 2)": "fits no overload.*suite.mean\\(double\\)",
    "mean(1, 2) WHERE false": "no overload with that number of arguments",
    f"* FROM words({', '.join(['1'] * 17)})": "too many arguments",
    "* FROM words": "fits no overload.*suite.words\\(chararray\\)",
    "* FROM words('a', 'b')": "fits no overload.*suite.words\\(chararray\\)",
}


@pytest.mark.parametrize("query", ANSWERS, ids=lambda query: query[:50])
def test_answer(db, query):
    answer = db.execute(f"SELECT {query}").get
    assert (answer, type(answer)) == (ANSWERS[query], type(ANSWERS[query]))


@pytest.mark.parametrize("query", ERRORS, ids=lambda query: query[:50])
def test_error(db, query):
    with pytest.raises(apsw.SQLError, match=f"(?s){ERRORS[query]}"):
        db.execute(f"SELECT {query}").fetchall()
    assert db.execute("SELECT seven()").get == 7


def test_the_command_gives_the_same_answers_and_errors(extension):
    finished = command(extension, "".join(f"SELECT {query};\n" for query in (*ERRORS, *ANSWERS)))
    assert finished.stdout.splitlines() == ["" if answer is None else str(answer) for answer in ANSWERS.values()]
    errors = re.split(r"^(?:Runtime|Parse) error", finished.stderr, flags=re.MULTILINE)[1:]
    for error, pattern in zip(errors, ERRORS.values(), strict=True):
        assert re.search(pattern, error, re.DOTALL)


def test_every_kind_of_frame_agrees_with_the_built_ins(extension, db):
    generator = random.Random(1)
    values = [f"({n}, {n // 40}, {generator.choice(['NULL', generator.randrange(9)])})" for n in range(120)]
    ends = ["UNBOUNDED PRECEDING", "20 PRECEDING", "2 PRECEDING", "CURRENT ROW", "1 FOLLOWING", "25 FOLLOWING"]
    frames = [f"{start} AND {end}" for start, end in itertools.combinations([*ends, "UNBOUNDED FOLLOWING"], 2)]
    frames += ["1 PRECEDING AND 3 PRECEDING", "3 FOLLOWING AND 1 FOLLOWING", "2 PRECEDING AND 2 FOLLOWING EXCLUDE TIES"]
    pairs = {"suite_max(x)": "max(x)", "suite_sum(x)": "sum(x)", "count_nulls(x)": "count(nullif(x IS NULL, 0))"}
    pairs["suite_count(x) FILTER (WHERE n % 3)"] = "count(x) FILTER (WHERE n % 3)"
    agreement = " AND ".join(f"{ours} OVER w IS {theirs} OVER w" for ours, theirs in pairs.items())
    queries = [
        f"SELECT sum(ok) FROM (SELECT {agreement} AS ok FROM t "
        f"WINDOW w AS (PARTITION BY part ORDER BY n * n / 300 {unit} BETWEEN {frame}));"
        for unit in ("ROWS", "RANGE", "GROUPS")
        for frame in frames
    ]
    script = "\n".join([f"CREATE TABLE t(n, part, x); INSERT INTO t VALUES {', '.join(values)};", *queries])
    assert db.execute(script).fetchall() == [(120,)] * len(queries)
    assert command(extension, script).stdout.split() == ["120"] * len(queries)


def test_a_window_slides_after_a_large_first_frame_even_in_a_view(extension, db):
    script = f"""
        CREATE VIEW v AS SELECT suite_max(-n) OVER (ORDER BY n ROWS 40000 PRECEDING) AS m FROM {numbers(40_010)};
        SELECT min(m) FROM v;"""
    assert db.execute(script).get == -10
    assert command(extension, script).stdout == "-10\n"


def test_a_window_slides_over_text(db):
    sql = f"SELECT alphabet(x) OVER (ROWS 1 PRECEDING) FROM {rows(repr('ba'), repr(''), 'NULL', repr('é'), repr('c'))}"
    assert db.execute(sql).get == ["ab", "ab", "", "é", "cé"]


def peak_kilobytes(extension, *scripts):
    """The peak memory of one `sqlite3` process after each script."""
    probe = ".shell grep VmHWM /proc/$PPID/status\n"
    # With huge pages, the first byte past a page's end counts as 2 MB.
    small_pages = {**os.environ, "MIMALLOC_ALLOW_THP": "0"}
    sql = "".join(f".once /dev/null\n{script}\n{probe}" for script in scripts)
    output = command(extension, sql, env=small_pages).stdout
    peaks = [int(peak) for peak in re.findall(r"VmHWM:\s+(\d+)", output)]
    assert len(peaks) == len(scripts)
    return peaks


@pytest.mark.parametrize("window", ["", "OVER (ROWS UNBOUNDED PRECEDING)"])
def test_an_aggregate_that_does_not_slide_keeps_no_rows(extension, window):
    def query(count):
        return f"SELECT max(c) FROM (SELECT suite_count(zeroblob(2000)) {window} AS c FROM {numbers(count)});"

    few, many = peak_kilobytes(extension, query(2000), query(20_000))
    assert many - few < 4000, "the rows are 40,000 kB"


def test_ten_thousand_queries_leave_memory_flat(extension):
    def queries(start, stop):
        return " ".join(
            f"SELECT has_prefix('a', '{n}'), median({n}), word_counts('a {n}');"
            f"SELECT top(n, {n}) OVER (ROWS 1 PRECEDING) FROM count_to(4) LIMIT 3;"
            f"SELECT * FROM pieces('a,{n}', ',') LIMIT 1;"
            f"SELECT try_parse_long('x{n}');\nSELECT suite_max(x) FROM {rows(n, 0.5)};\n"
            for n in range(start, stop)
        )

    warm, after = peak_kilobytes(extension, queries(0, 400), queries(400, 2400))
    assert after - warm < 300


def test_only_deterministic_functions_can_be_indexed(db):
    db.execute("CREATE TABLE t(s); CREATE INDEX by_upper ON t(suite_upper(s)); INSERT INTO t VALUES ('é'), ('x')")
    lookup = "SELECT s FROM t WHERE suite_upper(s) = 'É'"
    assert "USING INDEX by_upper" in db.execute(f"EXPLAIN QUERY PLAN {lookup}").get[3]
    assert db.execute(lookup).get == "é"
    with pytest.raises(apsw.SQLError, match="non-deterministic"):
        db.execute("CREATE INDEX by_counter ON t(counter(s))")


# Each calls its function for three rows or groups.
STAMPS = {
    "scalar": "SELECT file_stamp(n, {path}) FROM count_to(3)",
    "try": "SELECT try_file_stamp(n, {path}) FROM count_to(3)",
    "correlated scalar": "SELECT (SELECT file_stamp(n, {path})) FROM count_to(3)",
    "groups": "SELECT group_file_stamp(n, {path}) FROM count_to(3) GROUP BY n",
    "partitions": "SELECT group_file_stamp(n, {path}) OVER (PARTITION BY n) FROM count_to(3)",
    "table": "SELECT stamp FROM count_to(3), file_stamps(n, {path})",
    "correlated table": "SELECT (SELECT stamp FROM file_stamps(n, {path})) FROM count_to(3)",
}


@pytest.mark.parametrize("sql", STAMPS.values(), ids=STAMPS)
def test_a_volatile_function_s_new_runs_once_for_each_run_of_a_statement(extension, db, tmp_path, sql):
    def check(old, new):
        assert len(old) == len(new) == 3
        assert [stamp.split("#")[0] for stamp in (*set(old), *set(new))] == ["old", "new"]

    path = tmp_path / "text"
    sql = sql.format(path=f"'{path}'")
    path.write_text("old")
    # One that is still running keeps what it read.
    suspended = db.execute(sql)
    path.write_text("new")
    check(new=db.execute(sql).get, old=[stamp for (stamp,) in suspended])

    # apsw runs the same prepared statement again.
    path.write_text("old")
    old = db.execute(sql).get
    path.write_text("new")
    check(old, db.execute(sql).get)

    path.write_text("old")
    stamps = command(extension, f"{sql};\n.shell printf new > {path}\n{sql};").stdout.split()
    check(stamps[:3], stamps[3:])


def test_a_volatile_function_s_new_runs_for_each_firing_of_a_trigger(db, tmp_path):
    (path := tmp_path / "text").write_text("text")
    db.execute(f"""
        CREATE TABLE t(stamp); CREATE TABLE log(stamp);
        CREATE TRIGGER logged AFTER INSERT ON t BEGIN INSERT INTO log SELECT file_stamp(n, '{path}') FROM count_to(2); END;
        INSERT INTO t SELECT file_stamp(n, '{path}') FROM count_to(3)""")
    counts = "SELECT count(DISTINCT stamp) FROM t UNION ALL SELECT count(DISTINCT stamp) FROM log"
    assert db.execute(counts).get == [1, 3]


@pytest.mark.parametrize("call", ["counter()", "random()"])
@pytest.mark.parametrize(
    ("sql", "is_repeated"),
    [
        ("SELECT v FROM (SELECT {} AS v FROM count_to(200)) WHERE v % 2 = 0", 1),
        ("SELECT {} AS v FROM count_to(200) WHERE v % 2 = 0", 1),
        ("WITH s AS MATERIALIZED (SELECT {} AS v FROM count_to(200)) SELECT v FROM s WHERE v % 2 = 0", 0),
    ],
)
def test_sqlite_repeats_a_volatile_call_as_it_does_its_own_unless_it_is_materialized(
    extension, db, call, sql, is_repeated
):
    sql = f"SELECT max(v % 2 <> 0) FROM ({sql.format(call)} LIMIT 200);"
    assert db.execute(sql).get == is_repeated
    assert command(extension, sql).stdout == f"{is_repeated}\n"


SCHEMAS = {
    "view": "CREATE VIEW v AS SELECT square(a) FROM t; SELECT * FROM v;",
    "view of a table function": "CREATE VIEW w AS SELECT count(*) FROM count_to(9); SELECT * FROM w;",
    "index": "CREATE INDEX i ON t(square(a)); SELECT square(a) FROM t;",
    "generated column": "CREATE TABLE g(a, b AS (square(a))); INSERT INTO g SELECT a FROM t; SELECT b FROM g;",
}
THREE = "CREATE TABLE t AS SELECT 3 AS a;"


@pytest.mark.parametrize("sql", SCHEMAS.values(), ids=SCHEMAS)
def test_a_schema_that_is_not_trusted_cannot_call_a_function(db, sql):
    db.execute(f"PRAGMA trusted_schema = OFF; {THREE}")
    with pytest.raises(apsw.SQLError, match="unsafe use of"):
        db.execute(sql).fetchall()
    assert db.execute("CREATE TEMP VIEW own AS SELECT square(n) FROM t, count_to(a, a); SELECT * FROM own").get == 9


def test_a_database_that_was_malformed_for_want_of_trust_opens_with_it(extension, tmp_path):
    path = tmp_path / "indexed.db"
    setup = f".open {path}\n.load {extension}\nPRAGMA trusted_schema = ON; {THREE} {SCHEMAS['index']}"
    assert command(extension, setup).stdout == "9\n"
    db = apsw.Connection(str(path))
    db.enable_load_extension(True)
    db.load_extension(str(extension))
    with pytest.raises(apsw.CorruptError, match="malformed database schema.*unsafe use of square"):
        db.execute("PRAGMA trusted_schema = OFF; SELECT a FROM t")
    assert db.execute("PRAGMA trusted_schema = ON; SELECT a FROM t").get == 3


def repeated(element, count):
    """A JSON array of at least this many elements, made by doubling, which is quick."""
    return f"""(WITH RECURSIVE r(n, text) AS (SELECT 1, '{element},' UNION ALL SELECT 2 * n, text || text FROM r WHERE n < {count})
        SELECT '[' || text || '{element}]' FROM r WHERE n >= {count})"""


LIMITS = {
    "elements": (f"try_bag_sum({repeated(0, 2**26)})", "the values of the JSON take more than"),
    "containers": (f"reverse_bag({repeated('[0]', 2**24)})", "the values of the JSON take more than"),
    "depth": ("reverse_bag(printf('%.*c', 100000000, '['))", "nests more than 64 deep"),
    "escapes": ("try_bells(400000000)", "the JSON of a result takes more than"),
}


@pytest.mark.parametrize(("call", "message"), LIMITS.values(), ids=LIMITS)
def test_json_past_a_limit_is_an_error_under_a_cap_on_memory(extension, call, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3_000_000 * 1024,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (300, 300))

    finished = command(extension, f"SELECT length({call});\nSELECT bells(1);", preexec_fn=cap)
    assert message in finished.stderr
    assert finished.stdout == '["\\u0007"]\n'


def test_built_ins_are_left_alone_and_the_clash_is_logged(extension):
    script = f".log stdout\n.load {extension}\nSELECT upper('é'), suite_upper('é');"
    finished = subprocess.run(["sqlite3"], input=script, capture_output=True, text=True, check=False)
    assert "`upper` is taken on this connection; call suite.upper as suite_upper" in finished.stdout
    assert finished.stdout.endswith("é|É\n")


def test_loading_twice_changes_nothing(extension, db):
    db.load_extension(str(extension), "sqlite3_suite_init")
    assert db.execute("SELECT load_extension(?), seven()", (str(extension),)).get == (None, 7)


def test_two_libraries_keep_their_own_functions(extension, udf):
    # Cargo made examples/tour for the Rust tests. Its `parse_long` trims, and the suite's does not.
    db = connect(udf.parent / "deps" / f"libtour{extension.suffix}", extension)
    calls = "kilograms(500), seven(), parse_long(' 1'), tour_parse_long(' 1'), try_suite_parse_long(' 1')"
    assert db.execute(f"SELECT {calls}").get == (0.5, 7, 1, 1, None)
    names = {name for name, *_ in db.execute("PRAGMA function_list")}
    assert {"suite_mean", "tour_mean"} <= names
    assert not {"suite_kilograms", "tour_seven"} & names


def test_another_file_of_the_same_namespace_is_refused(extension, db, tmp_path):
    with pytest.raises(apsw.ExtensionLoadingError, match="already has a `suite_"):
        db.load_extension(str(shutil.copy(extension, tmp_path)))
    assert db.execute("SELECT seven()").get == 7


def test_a_second_copy_of_sqlite_is_refused(extension):
    program = f"""
        import ctypes, ctypes.util, apsw
        first = apsw.Connection(":memory:")
        first.enable_load_extension(True)
        first.load_extension({str(extension)!r})
        system, second, message = ctypes.CDLL(ctypes.util.find_library("sqlite3")), ctypes.c_void_p(), ctypes.c_char_p()
        system.sqlite3_open(b":memory:", ctypes.byref(second))
        system.sqlite3_enable_load_extension(second, 1)
        system.sqlite3_load_extension(second, {bytes(extension)!r}, None, ctypes.byref(message))
        print(message.value, first.execute("SELECT seven()").get)"""
    assert re.search("already serves another copy of SQLite.* 7$", python(program))


@pytest.mark.parametrize("entry_point", ["sqlite3_extension_init", "sqlite3_suite_init"])
def test_as_an_automatic_extension_it_lets_later_ones_run(extension, entry_point):
    program = f"""
        import ctypes, ctypes.util
        from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p
        system, ours = ctypes.CDLL(ctypes.util.find_library("sqlite3")), ctypes.CDLL({str(extension)!r})
        later = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)(lambda *_: print("later") or 0)
        row = CFUNCTYPE(c_int, c_void_p, c_int, POINTER(c_char_p), c_void_p)(lambda *got: print(int(got[2][0])) or 0)
        system.sqlite3_auto_extension(ours.{entry_point})
        system.sqlite3_auto_extension(later)
        for _ in range(2):
            db = c_void_p()
            print(system.sqlite3_open(b":memory:", ctypes.byref(db)))
            system.sqlite3_exec(db, b"SELECT seven()", row, None, None)
            system.sqlite3_close(db)"""
    assert python(program).split() == ["later", "0", "7"] * 2


def test_the_code_stays_when_its_last_connection_closes(extension):
    program = f"""
        import apsw, os
        os.chdir({str(extension.parent)!r})
        db = apsw.Connection(":memory:")
        db.enable_load_extension(True)
        db.load_extension("./{extension.name}")
        db.close()
        print(open("/proc/self/maps").read())"""
    assert extension.name in python(program)


def test_it_loads_while_the_database_is_locked(extension, tmp_path):
    writer, reader = (apsw.Connection(str(tmp_path / "locked.db")) for _ in range(2))
    writer.execute("BEGIN EXCLUSIVE; CREATE TABLE t(x)")
    reader.enable_load_extension(True)
    reader.load_extension(str(extension))
    writer.execute("COMMIT")
    assert reader.execute("SELECT seven()").get == 7


def test_a_utf16_database_gives_the_same_text(db):
    db.execute("PRAGMA encoding = 'UTF-16'; CREATE TABLE t(s); INSERT INTO t VALUES ('straße 😀')")
    assert db.execute("SELECT suite_upper(s) FROM t").get == "STRASSE 😀"


def test_many_connections_on_many_threads(extension):
    def work(number):
        connection = connect(extension)
        answer = connection.execute("SELECT median(scaled(n, ?)), shout('a') FROM count_to(500)", (number,)).get
        connection.close()
        return answer

    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(work, range(64)))
    assert answers == [(statistics.median(range(1, 501)) * number, "A!") for number in range(64)]


@pytest.mark.parametrize("call", ["median(n)", "suite_max(n) OVER (ROWS 9 PRECEDING)"])
def test_an_interrupted_query_stops_and_the_next_works(db, call):
    db.set_progress_handler(lambda: bool(db.interrupt()), 10_000)
    with pytest.raises(apsw.InterruptError):
        db.execute(f"SELECT {call} FROM count_to(9223372036854775807)").fetchall()
    db.set_progress_handler(None)
    assert db.execute("SELECT median(n) FROM count_to(3)").get == 2


def test_an_interrupt_stops_a_script_that_waits(db):
    assert db.execute("SELECT pause(0)").get == 0
    threading.Timer(0.2, db.interrupt).start()
    with pytest.raises(apsw.InterruptError):
        db.execute("SELECT try_pause(3600)")
    assert db.execute("SELECT shout('a')").get == "A!"


def test_the_line_that_udf_build_prints_loads_the_library_and_trusts_the_schema(root, udf, dist, tmp_path):
    build = [udf, "build", root / "tests" / "library", "--out", 'it\'s a "größe" \\ $HOME']
    printed = subprocess.run(build, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout
    line = re.search("^SQLite: (.*)$", printed, re.MULTILINE)[1]
    # As the command starts in later versions.
    line = line.replace("sqlite3", "sqlite3 -cmd 'PRAGMA trusted_schema = OFF'", 1)
    script = "\n".join([THREE, *SCHEMAS.values()])
    assert subprocess.check_output(line, shell=True, cwd=tmp_path, input=script, text=True) == "9\n" * len(SCHEMAS)


def test_the_manual_s_examples(root, extension):
    examples = re.findall(r"^(SELECT .*;) +-- (.*)$", (root / "docs/hosts/sqlite.md").read_text(), flags=re.MULTILINE)
    assert len(examples) > 5
    finished = command(extension, "\n".join(sql for sql, _ in examples))
    assert finished.stdout.splitlines() == [answer for _, answer in examples], finished.stderr


def test_only_an_innocuous_function_serves_a_schema_that_is_not_trusted(dist):
    connection = connect(library(dist))
    connection.execute("PRAGMA trusted_schema = OFF; CREATE VIEW safe AS SELECT affine(n) FROM steps(2)")
    assert connection.execute("SELECT * FROM safe").fetchall() == [(102,), (104,)]
    with pytest.raises(apsw.SQLError, match="unsafe use of seven"):
        connection.execute("CREATE VIEW unsafe AS SELECT seven(); SELECT * FROM unsafe").fetchall()


def test_by_takes_keys_of_any_class_and_a_state_of_nulls_has_no_types(dist):
    connection = connect(library(dist))
    rows = "SELECT column1 AS key, column2 AS digit FROM (VALUES (NULL, 4), (2.5, 2), (1, 1), (3, 3))"
    assert connection.execute(f"SELECT trail_by(key, digit) FROM ({rows})").get == 1234
    states = "SELECT least_state(column2) AS state FROM (VALUES (1, NULL), (2, 5), (3, NULL)) GROUP BY column1"
    assert connection.execute(f"SELECT least_merge(state, 'long') FROM ({states})").get == 5

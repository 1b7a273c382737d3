"""Files as people save them give the clean file's result, or a message that names the cause and the flag."""

import gzip
import json

import pyarrow
import pyarrow.parquet
import pytest

CLEAN = "name,weight,legs,seen\nAda,39.1,2,2024-01-31\nZoë,,4,2024-02-01\n,40.5,1200,\n"
ROWS = [("Ada", 39.1, 2, "2024-01-31"), ("Zoë", None, 4, "2024-02-01"), (None, 40.5, 1200, None)]
SELECT = "select name, weight, legs, seen from 'data.csv'"
HEADER, BODY = CLEAN.split("\n", 1)

SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "points between thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "NA": CLEAN.replace("Zoë,,", "Zoë,NA,").replace("\n,40.5,1200,", "\nNA,40.5,1200,NA"),
    "empty lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n"),
    "upper-case header": HEADER.upper() + "\n" + BODY,
    "spaces": CLEAN.replace(",", ", "),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("Zoë", HEADER + "\nZoë"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("form", SAME)
def test_a_saved_form_gives_the_clean_result(run, form):
    run.write("data.csv", SAME[form])
    done = run.ok("query", "--format", "json", SELECT)
    assert json.loads(done.stdout) == [dict(zip(HEADER.split(","), row, strict=True)) for row in ROWS]
    assert '"legs":1200,' in done.stdout and done.stderr == ""


@pytest.mark.parametrize("title", ["Animals\n", "Animals, by weight\n\n", "Animals,,,\n,,,\n", "# one\n# two\n"])
def test_a_title_is_left_out_and_reported(run, title):
    run.write("data.csv", title + CLEAN)
    lines = str(title.count("\n"))
    assert run.rows(SELECT) == run.rows(SELECT, "--skip", lines) == ROWS
    assert f"--skip {lines}" in run.ok("query", SELECT).stderr
    assert run.ok("query", "--skip", lines, SELECT).stderr == ""


SETTLED = [
    (CLEAN.encode("cp1252"), "line 3 is not UTF-8", ["--encoding", "windows-1252"]),
    (CLEAN.encode("utf-16-le"), "UTF-16", ["--encoding", "utf-16le"]),
    (CLEAN + "Total,79.6,1206,\n", "line 5 looks like a total", ["--total-rows", "skip"]),
    (CLEAN + "3 rows\n", "line 5, which starts `3 rows`", ["--short-rows", "skip"]),
    (CLEAN.replace("1200,", "1200").replace("\n", "\r\n\r\n"), "line 7", ["--short-rows", "pad"]),
    (CLEAN.replace("Zoë,,", "Zoë,-,"), "line 3 has `-`", ["--null", "-"]),
    (CLEAN.replace("1200", '"1,200"'), "line 4 has `1,200`", ["--decimal", "point"]),
    (CLEAN.replace("39.1", '"39,1"').replace("40.5", '"40,5"'), "line 2 has `39,1`", ["--decimal", "comma"]),
    (
        CLEAN.replace("2024-01-31", "31/01/2024").replace("2024-02-01", "01/02/2024"),
        "line 2 has `31/01/2024`",
        ["--date-format", "%d/%m/%Y"],
    ),
]


@pytest.mark.parametrize(("contents", "cause", "flag"), SETTLED)
def test_a_doubt_names_the_cause_and_the_flag_that_settles_it(run, contents, cause, flag):
    run.write("data.csv", contents)
    message = run("query", SELECT).stderr
    assert "data.csv" in message and cause in message and flag[0] in message
    assert run.rows(SELECT, *flag) == ROWS


def test_a_first_row_of_data_is_not_lost_as_a_header(run):
    run.write("data.csv", BODY)
    assert "--header no" in run.fails("query", "select * from 'data.csv'")
    assert run.rows("select * from 'data.csv'", "--header", "no") == ROWS
    run.write("years.csv", "country,2023,2024\nChad,1,2\nPeru,3,4\n")
    assert run.rows("select sum(\"2024\") from 'years.csv'") == [(6,)]


def test_the_last_row_can_change_a_type(run):
    run.write("late.csv", "x\n" + "1\n" * 50_000 + "0.5\n")
    run.write("late.jsonl", '{"x": 1}\n' * 50_000 + '{"x": 0.5, "y": true}\n')
    assert run.rows("select sum(x) from 'late.csv'") == [(50_000.5,)]
    assert run.rows("select sum(x), count(y) from 'late.jsonl'") == [(50_000.5, 1)]
    assert "line 50002 has `0.5`" in run.fails("query", "--sample-rows", "10", "select sum(x) from 'late.csv'")


def test_no_digit_is_lost_to_a_type(run):
    run.write(
        "data.csv",
        "zip,phone,big,mixed,version\n01234,+4420794600,18446744073709551616,9007199254740993,1.10\n"
        "12345,+4420794601,1,0.5,1.9\n",
    )
    first = run.rows("select * from 'data.csv'", "--text", "version")[0]
    assert first == ("01234", "+4420794600", 18446744073709551616, "9007199254740993", "1.10")


def test_times_keep_their_zone_and_digits(run):
    run.write(
        "data.csv", "local,zoned,fine\n2024-01-31 10:30,2024-01-31T10:30:00+02:00,2024-01-31T10:30:00.123456789\n"
    )
    assert run.rows("select * from 'data.csv'", "--header", "yes") == [
        ("2024-01-31T10:30:00", "2024-01-31T08:30:00Z", "2024-01-31T10:30:00.123456789")
    ]


def test_namibia_is_not_silently_null(run):
    run.write("data.csv", "code,people\nNA,3\nDE,83\n")
    assert "--null ''" in run.ok("query", "select code from 'data.csv'").stderr
    assert run.ok("query", "select people from 'data.csv'").stderr == ""
    assert run.rows("select code from 'data.csv'", "--null", "") == [("NA",), ("DE",)]


def test_quotes_hold_delimiters_and_lines(run):
    run.write("data.csv", 'a,b\n"x,\n""y""",1\nz,2,3\n')
    assert "line 4 has 3 fields" in run.fails("query", "select * from 'data.csv'")
    run.write("data.csv", 'a,b\n"x,\n""y""",1\n')
    assert run.rows("select * from 'data.csv'") == [('x,\n"y"', 1)]
    run.write("data.csv", 'a,b\n1,"open\n2,shut\n')
    assert "line 2 opens a quote" in run.fails("query", "select * from 'data.csv'")
    assert run.rows("select b from 'data.csv'", "--quote", "none") == [('"open',), ("shut",)]


def test_one_column_is_not_split_at_spaces(run):
    run.write("data.csv", "full name\nAda King\nAlan Turing\n")
    assert run.rows("select \"Full Name\" from 'data.csv'") == [("Ada King",), ("Alan Turing",)]


def test_a_header_alone_is_an_empty_table(run):
    run.write("data.csv", "a,b\n")
    assert run.rows("select count(*), max(a) from 'data.csv'") == [(0, None)]


def test_columns_match_in_any_case_and_keep_their_spelling(run):
    run.write("Left.csv", "ID,Count,,Count\n1,5,x,6\n")
    run.write("right.jsonl", '{"id": 1, "a": 2, "A": 3, "Nest": {"Count": 4}}\n')
    assert run.ok("query", "--format", "csv", "select * from 'Left.csv'").stdout.startswith(
        "ID,Count,column_3,Count_2\n"
    )
    sql = """select "Count", l.count_2, a, "A", nest."Count" as n from 'Left.csv' l join 'right.jsonl' using (id)"""
    assert run.ok("query", "--format", "csv", sql).stdout == "Count,count_2,a,A,n\n5,6,2,3,4\n"


OBJECTS = [{"name": "Zoë", "tags": ["a"], "at": {"x": 1}}, {"name": None, "tags": [], "at": {"x": 2.5}}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)


@pytest.mark.parametrize(
    "contents",
    [LINES, "\ufeff" + LINES.replace("\n", "\r\n\r\n"), LINES.encode("utf-16"), json.dumps(OBJECTS, indent=2)],
)
def test_json_forms(run, contents):
    run.write("data.json", contents)
    assert run.rows("select * from 'data.json'") == [tuple(row.values()) for row in OBJECTS]


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0), "compressed"),
        ("a.xlsx", b"PK\x03\x04....", "spreadsheet"),
        ("a.parquet", "name\nAda\n", "not valid Parquet"),
        ("a.csv", "," * 20_000 + "x\n", "more than 16384 fields"),
        ("a.jsonl", '{"a": 1}\n{"a": 2,}\n', "line 2"),
        ("a.jsonl", '{"a": 1}\n{"a": ', "stops in the middle"),
        ("a.jsonl", '{"a": 1}\n{"a": [1]}\n', "a single value earlier, but an array at line 2"),
        ("a.jsonl", '{"a": NaN}\n', "no NaN"),
        ("a.jsonl", '{"a": 1}\n7\n', "an object for each row at line 2"),
        ("a.jsonl", b'{"a": "x"}\n{"a": "\xeb"}\n', "line 2 is not UTF-8"),
        ("a.jsonl", '{"a":' + "[" * 100_000, "nests more than 127 deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_by_name(run, name, contents, cause):
    run.write(name, contents)
    message = run.fails("query", f"select * from '{name}'")
    assert message.startswith(f"error: {name}: ") and cause in message and message.count("\n") == 1


def test_odd_paths_patterns_folders_and_pipes(run):
    run.write("my data/it's [1] #2 100%.csv", "x\n1\n")
    run.write("my data/b.csv", "y,X\n7,2.5\n")
    table = pyarrow.table({"X": [1, 2]})
    pyarrow.parquet.write_table(table, run.folder / "my data/it's [1] #2 100%.parquet")
    pyarrow.parquet.write_to_dataset(table.append_column("part", [["p", "q"]]), run.folder / "set", ["part"])
    assert run.rows("select x from 'my data/it''s [1] #2 100%.csv'") == [(1,)]
    assert run.rows("select sum(x) from 'my data/it''s [1] #2 100%.parquet'") == [(3,)]
    assert run.rows("select sum(x), sum(y) from 'my data/*.csv'") == [(3.5, 7)]
    assert run.rows("select x, part from 'set' order by x") == [(1, "p"), (2, "q")]
    assert run.rows("select name from '/dev/stdin' where legs = 2", input=CLEAN) == [("Ada",)]
    assert run.rows("describe 'my data/it''s [1] #2 100%.csv'") == [("x", "Int64", "YES")]
    assert "no file matches" in run.fails("query", "select * from '*.tsv'")


SQL = "-- a comment; with a semicolon\ncreate view v as select 'é;\n' as x;\n\nselect x\nfrom v;\n"


@pytest.mark.parametrize("contents", [SQL, "\ufeff" + SQL.replace("\n", "\r\n"), SQL.encode("utf-16")])
def test_sql_files(run, contents):
    run.write("my query.sql", contents)
    assert json.loads(run.ok("query", "--format", "json", "-f", "my query.sql").stdout) == [{"x": "é;\n"}]


def test_a_tie_between_delimiters_is_reported(run):
    run.write("a.csv", "name;price, EUR\nx;1,5\ny;2,5\n")
    assert "--delimiter" in run.ok("query", "select * from 'a.csv'").stderr


def test_a_date_format_loses_neither_the_century_nor_the_time(run):
    for cell, pattern in [("01/02/24", "%d/%m/%Y"), ("01/02/2024 11:30", "%d/%m/%Y %I:%M")]:
        run.write("a.csv", f"day,n\n{cell},1\n")
        assert run.rows("select day from 'a.csv'", "--date-format", pattern) == [(cell,)]


def test_a_glob_does_not_respell_numbers_as_text(run):
    run.write("v1.csv", "version,n\n1.10,1\n")
    run.write("v2.csv", "version,n\n1.2.3,2\n")
    sql = "select version from 'v*.csv' order by n"
    assert "--text" in run.fails("query", sql)
    assert run.rows(sql, "--text", "version") == [("1.10",), ("1.2.3",)]


def test_one_files_spelling_does_not_hide_the_next_files_column(run):
    run.write("both.csv", "A,a\n1,2\n")
    run.write("one.csv", "A,b\n3,4\n")
    done = run.ok("query", "--format", "csv", "select A from 'both.csv'; select A from 'one.csv'")
    assert done.stdout.split() == ["A", "1", "A", "3"]

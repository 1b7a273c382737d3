"""`udf query`: results, where they go, and how it fails and stops."""

import csv
import json
import os
import pty
import select
import signal
import subprocess
import time

import pyarrow.parquet
import pytest

ENDLESS = "select value from generate_series(1, 1000000000000)"
SILENT = "select sum(value) from generate_series(1, 1000000000000)"


def test_a_crate_as_a_library_over_the_sample_data(run, root):
    sql = "select species, mean(kilograms(body_mass_g)) from 'examples/data/penguins.csv' group by 1 order by 1"
    with open(root / "examples/data/penguins.csv") as file:
        weighed = [row for row in csv.DictReader(file) if row["body_mass_g"] != "NA"]
    masses = {row["species"]: [] for row in weighed}
    for row in weighed:
        masses[row["species"]].append(int(row["body_mass_g"]) / 1000)
    expected = [(name, pytest.approx(sum(kg) / len(kg))) for name, kg in sorted(masses.items())]
    assert run.rows(sql, "--lib", "examples/tour", cwd=root) == expected


def test_a_table(run):
    sql = "select * from (values ('日本', 1.5), ('a' || chr(10) || chr(27), null)) t(word, x)"
    assert run.ok("query", sql).stdout.splitlines() == [
        "+--------+------+",
        "| word   |    x |",
        "+--------+------+",
        "| 日本   |  1.5 |",
        "| a      | NULL |",
        "| \\u{1b} |      |",
        "+--------+------+",
    ]


def test_every_format_keeps_the_values(run):
    sql = """select 'a,"b"' as t, '' as e, null as n, 'NaN'::double as f, [1, 2] as l, 1 + 1, 1.5::decimal(3, 2) d"""
    row = {"t": 'a,"b"', "e": "", "n": None, "f": "NaN", "l": [1, 2], "1 + 1": 2, "d": 1.5}
    for name in ["out.csv", "out.json", "out.jsonl", "out.parquet"]:
        assert run.ok("query", "-o", name, sql).stdout == ""
    assert (run.folder / "out.csv").read_text() == 't,e,n,f,l,1 + 1,d\n"a,""b""","",,NaN,"[1,2]",2,1.50\n'
    assert json.loads((run.folder / "out.json").read_text()) == [row]
    assert json.loads((run.folder / "out.jsonl").read_text()) == row
    assert pyarrow.parquet.read_table(run.folder / "out.parquet", columns=["t", "l"]).to_pylist() == [
        {"t": 'a,"b"', "l": [1, 2]}
    ]
    assert run.rows("select 1 where false") == []
    assert run.rows("select * from (select 1 x) a, (select 2 x) b") == [(1, 2)]


def test_rows_keep_the_order_of_the_file(run):
    run.write("data.csv", "x\n" + "".join(f"{x}\n" for x in range(100_000)))
    sql = "select x + 0 from 'data.csv' where x % 2 = 0"
    assert run.rows(sql, "--threads", "4") == [(x,) for x in range(0, 100_000, 2)]
    assert sorted(run.rows(sql, "--threads", "4", "--any-order")) == [(x,) for x in range(0, 100_000, 2)]


def test_a_failed_query_leaves_the_old_file(run, tour):
    out = run.write("out.csv", "good\n")
    sql = "select parse_long(case when value < 50000 then '1' else 'x' end) from generate_series(1, 60000)"
    message = run.fails("query", "--lib", tour, "-o", out, sql)
    assert message.startswith("error: tour.parse_long('x')") and message.count("\n") == 1
    assert "one result" in run.fails("query", "-o", out, "select 1; select 2")
    assert os.listdir(run.folder) == ["out.csv"] and out.read_text() == "good\n"


def test_a_file_can_be_replaced_by_a_query_of_it(run):
    path = run.write("data.csv", "x\n1\n")
    path.chmod(0o640)
    (run.folder / "link.csv").symlink_to(path)
    run.ok("query", "-o", "link.csv", "select x + 1 as x from 'data.csv'")
    assert path.read_text() == "x\n2\n" and path.stat().st_mode & 0o777 == 0o640


def test_a_dangling_link_is_written_through(run):
    (run.folder / "link.csv").symlink_to("new.csv")
    run.ok("query", "-o", "link.csv", "select 1 as x")
    assert (run.folder / "link.csv").is_symlink() and (run.folder / "new.csv").read_text() == "x\n1\n"


def test_a_full_disk_is_an_error(run):
    assert "cannot write /dev/full" in run.fails("query", "-o", "/dev/full", "select 1")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing_behind(run, stop):
    out = run.write("out.csv", "good\n")
    environment = os.environ | {"TMPDIR": str(run.folder)}
    with subprocess.Popen([run.path, "query", "-o", out, ENDLESS], stderr=subprocess.PIPE, env=environment) as child:
        while child.poll() is None and not any(path.stat().st_size for path in run.folder.glob(".udf-*")):
            time.sleep(0.01)
        child.send_signal(stop)
        assert (child.wait(60), child.stderr.read()) == (-stop, b"")
    assert os.listdir(run.folder) == ["out.csv"] and out.read_text() == "good\n"


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_results_stream_and_a_broken_pipe_is_quiet(run, form):
    command = [run.path, "query", "--format", form, ENDLESS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert len(child.stdout.read(100)) == 100
        child.stdout.close()
        assert (child.wait(60), child.stderr.read()) == (0, b"")


def peak_megabytes(run, *arguments):
    """The most that the command holds, once it is writing rows. (A child's `ru_maxrss` starts at its parent's.)"""
    peak = 0
    with subprocess.Popen([run.path, *arguments], cwd=run.folder, stdout=subprocess.PIPE) as child:
        while child.stdout.read(1 << 20):
            with open(f"/proc/{child.pid}/status") as status:
                peak = max([peak] + [int(line.split()[1]) for line in status if line.startswith("VmHWM")])
    assert child.returncode == 0 and peak > 0
    return peak / 1024


def test_memory_does_not_grow_with_the_file(run):
    peaks = []
    for rows in [20_000, 200_000]:
        run.write("data.csv", "id,text\n" + ("1," + "x" * 600 + "\n") * rows)
        peaks.append(peak_megabytes(run, "query", "--format", "jsonl", "select id, left(text, 300) from 'data.csv'"))
    assert peaks[1] < peaks[0] + 60


def test_sorts_groups_and_joins_spill(run):
    small = ["--memory-limit", "64M", "--threads", "2"]
    rows = "(select value as id, repeat('x', 400) || value as text from generate_series(1, 250000))"
    assert run.rows(f"select count(*) from (select distinct text from {rows})", *small) == [(250_000,)]
    join = f"select count(*) from {rows} a join {rows} b on a.id = b.id where a.text = b.text"
    assert run.rows(join, *small[:2], "--threads", "1") == [(250_000,)]
    run.ok("query", *small, "-o", "sorted.parquet", f"select * from {rows} order by id desc")
    assert pyarrow.parquet.read_table(run.folder / "sorted.parquet")["id"].to_pylist() == list(range(250_000, 0, -1))
    assert "--memory-limit" in run.fails("query", "--memory-limit", "1K", f"select * from {rows} order by text")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("selec 1", "found: selec\n   1 | selec 1\n       ^"),
        ("select 1;\nselect (1", "found the end of the statement\n   2 | select (1\n"),
        ("select 'open", "Unterminated string"),
        ("select ‘a’", "straight quotes"),
        (" ; ", "no statement"),
        ("select y from 'a.csv'", "there is no column `y`; the columns are `x`"),
        ("select * from 'b.csv'", "error: the file b.csv does not exist\n"),
        ("select * from a.csv", "put it in quotes: 'a.csv'"),
        ("select kilograms(1)", "pass --lib or --script"),
        ("select " + "(" * 100 + "1" + ")" * 100, "nested more than 50 deep"),
        ("select " + "1+" * 20_000 + "1", "nested more than 1000 deep"),
        (" union ".join(["select 1"] * 5000), "more than 1000 SELECTs"),
        ("copy (select 1) to 'b.csv'", "with -o"),
        ("register", "write REGISTER 'file'"),
        ("register $$x$$ as n", "write REGISTER 'file'"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_sql(run, sql, message):
    run.write("a.csv", "x\n1\n")
    printed = run.fails("query", sql)
    assert message in printed and printed.count("error") == 1


def test_an_error_names_its_place_in_a_file(run):
    run.write("q.sql", "create view v as select 1 as x;\n\nselect x,\n  y from v;\n")
    assert run.fails("query", "-f", "q.sql").startswith("error: q.sql:4:3: there is no column `y`")
    assert "cannot read none.sql" in run.fails("query", "-f", "none.sql")
    assert "run it with -f" in run.fails("query", "q.sql")


def test_statements_from_standard_input(run):
    sql = "create table t as select 1 as x; insert into t values (2); select sum(x) as total from t"
    assert run.ok("query", "--format", "csv", input=sql).stdout == "total\n3\n"


def test_a_built_in_that_shadows_a_function_is_reported(run, tour):
    warning = "warning: `gcd` is DataFusion's own function; to call tour.gcd, write `tour_gcd`\n"
    assert run.ok("query", "--lib", tour, "select GCD(4, 6)").stderr == warning
    assert run.ok("query", "--lib", tour, "select tour.gcd(4, 6), tour_gcd(4, 6) as gcd").stderr == ""


def test_a_misspelt_function(run, tour):
    assert "did you mean `kilograms`" in run.fails("query", "--lib", tour, "select kilogram(1)")


DOUBLE = "def double(x: int) -> int:\n    return 2 * x\n"


def test_each_way_to_register_a_script(run, tour):
    run.write("my scripts/a=b.py", DOUBLE)
    run.write("plain.py", DOUBLE)
    assert run.rows("select double(2), plain.double(3)", "--script", "plain.py") == [(4, 6)]
    assert run.rows("select n.double(square(3))", "--script", "my scripts/a=b.py=n", "--lib", tour) == [(18,)]
    sql = """REGISTER 'my scripts/a=b.py' USING jython AS a;
        register plain.py using org.apache.pig.scripting.jython.JythonScriptEngine as b;
        Register 'plain.py';
        REGISTER $$
            def semi(x: str) -> str:
                return x + ';'
        $$ USING python AS c;
        select a.double(1), b.double(2), plain_double(3), semi('x')"""
    assert run.rows(sql) == [(2, 4, 6, "x;")]
    assert "plain.double" in run.ok("list", "--script", "plain.py").stdout


def test_a_bare_name_that_two_scripts_claim_reaches_neither(run):
    run.write("a.py", DOUBLE)
    sql = "register 'a.py' as one; register 'a.py' as two; select double(1)"
    assert "one_double or two_double" in run.fails("query", sql)


class Terminal:
    def __init__(self, run):
        self.end, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        self.child = subprocess.Popen(
            [run.path, "query"], cwd=run.folder, env=os.environ | {"TERM": "xterm"}, **streams
        )
        os.close(theirs)
        self.unread = b""

    def expect(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.end], [], [], 100)[0], self.unread
            self.unread += os.read(self.end, 1 << 16)
        self.unread = self.unread.split(text.encode(), 1)[1]

    def type(self, line, prompt="udf> "):
        self.expect(prompt)
        os.write(self.end, line.encode() + b"\r")
        self.expect("\n")


def test_the_prompt(run):
    terminal = Terminal(run)
    try:
        terminal.type("select 6 *")
        terminal.type("7 as answer;", "...> ")
        terminal.expect("42 |")
        terminal.type("selec;")
        terminal.expect("error: bad SQL")
        terminal.type(SILENT + ";")
        terminal.expect("working for")
        terminal.child.send_signal(signal.SIGINT)
        terminal.expect("cancelled")
        for factor in [2, 3]:
            run.write("edited.py", DOUBLE.replace("2", str(factor)))
            run.write("edited.csv", f"x\n{factor}00\n")
            terminal.type("register 'edited.py'; select double(x) from 'edited.csv';")
            terminal.expect(f"{factor * factor}00 |")
        terminal.type("quit")
        assert terminal.child.wait(60) == 0
    finally:
        terminal.child.kill()
        os.close(terminal.end)

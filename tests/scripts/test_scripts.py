"""Scripts as a user of the `udf` command meets them."""

import csv
import os
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from manual import blocks, check_console


def test_three_languages_and_rust_share_a_grouped_query(query, root, dist):
    languages = {"py": "jython", "rb": "jruby", "groovy": "groovy"}
    registers = [
        f"REGISTER 'examples/scripts/sample.{name}' USING {engine} AS {name};" for name, engine in languages.items()
    ]
    columns = [
        f"""{name}.initials(species || ' penguin') as {name}_initials, sum({name}.square(flipper_length_mm)) as {name}_squares,
        {name}.split_weight(max(body_mass_g)) as {name}_heaviest, {name}.tally(array_agg(island)) as {name}_islands,
        {name}.spread(bill_length_mm) as {name}_spread"""
        for name in languages
    ]
    rows = query(
        *("--lib", next(dist.glob("lib*.so")), "--threads", 1),
        f"""{" ".join(registers)} select species, sum(suite.divide(body_mass_g, 100)) as rust, {", ".join(columns)}
        from 'examples/data/penguins.csv' group by species order by species""",
    )

    groups = defaultdict(list)
    with open(root / "examples/data/penguins.csv") as file:
        for penguin in csv.DictReader(file):
            groups[penguin["species"]].append(penguin)
    assert [row["species"] for row in rows] == sorted(groups)
    for row in rows:
        penguins = groups[row["species"]]
        masses, flippers, bills = (
            [float(penguin[name]) for penguin in penguins if penguin[name] != "NA"]
            for name in ("body_mass_g", "flipper_length_mm", "bill_length_mm")
        )
        islands = sorted(Counter(penguin["island"] for penguin in penguins).items())
        assert row["rust"] == sum(mass // 100 for mass in masses)
        for name in languages:
            assert row[f"{name}_initials"] == row["species"][0] + "P"
            assert row[f"{name}_squares"] == sum(flipper**2 for flipper in flippers)
            assert row[f"{name}_heaviest"] == {"kilos": max(masses) // 1000, "grams": max(masses) % 1000}
            assert [(island["word"], island["n"]) for island in row[f"{name}_islands"]] == islands
            assert row[f"{name}_spread"] == max(bills) - min(bills)


def test_an_aggregate_merges_across_threads_with_the_environments_packages(query, flights):
    source = """
        import numpy

        class Median:
            def __init__(self): self.values = []
            def update(self, x: float): self.values.append(x)
            def merge(self, other): self.values += other.values
            def finish(self) -> float: return numpy.median(self.values)
    """
    rows = query(
        *("--threads", 2),
        f"""REGISTER $${source}$$ USING python AS my;
        select my.median(air_time) as ours, median(cast(air_time as double)) as theirs from '{flights}' group by carrier""",
    )
    assert len(rows) == 16
    assert [row["ours"] for row in rows] == [row["theirs"] for row in rows]


def test_a_script_that_prints_and_reads_leaves_the_output_alone(run):
    source = "import sys\ndef f(x: int) -> int:\n print('noise'); return x + len(sys.stdin.read())"
    done = run("query", "--format", "csv", f"REGISTER $${source}$$ USING python; select f(1) as n", stdin="input")
    assert (done.stdout, "noise" in done.stderr) == ("n\n1\n", True)


@pytest.mark.parametrize(
    ("extension", "variables", "message"),
    [
        ("py", {"UDF_PYTHON": "/absent/python"}, "UDF_PYTHON is `/absent/python`, which is not a program"),
        (
            "py",
            {"UDF_PYTHON": "", "PATH": "/absent"},
            "`python3` is not on PATH; install Python 3.9 or later, or set UDF_PYTHON",
        ),
        (
            "rb",
            {"UDF_RUBY": "", "PATH": "/absent"},
            "`ruby` is not on PATH; install Ruby 3.1 or later, or set UDF_RUBY",
        ),
        (
            "groovy",
            {"UDF_GROOVY": "", "PATH": "/absent"},
            "`groovy` is not on PATH; install Groovy 2.4 or later, or set UDF_GROOVY",
        ),
        ("py", {"UDF_SCRIPT_TIMEOUT": "-1"}, "UDF_SCRIPT_TIMEOUT is `-1`; it must be a number of seconds"),
    ],
)
def test_a_bad_setting_is_named(run, extension, variables, message):
    done = run("list", "--script", f"examples/scripts/sample.{extension}", **variables)
    assert done.returncode != 0
    assert message in done.stderr


def test_the_time_limit_comes_from_the_environment(run):
    done = run(
        "query", "REGISTER $$def spin(x):\n while True: pass$$ USING python; select spin(1)", UDF_SCRIPT_TIMEOUT="0.5"
    )
    assert done.returncode != 0
    assert "gave no answer in 0.5 s" in done.stderr


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_no_worker_outlives_a_killed_host(udf, tmp_path):
    source = """
        import os, subprocess
        def stuck(x):
            print(os.getpid(), subprocess.Popen(["sleep", "100"]).pid, flush=True)
            return sum(range(10**10))  # one call into C, which no Python thread could interrupt
    """
    statements = f"REGISTER $${source}$$ USING python; select stuck(1)"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([udf, "query", statements], env=environment, stderr=subprocess.PIPE, text=True) as host:
        pids = [int(pid) for pid in host.stderr.readline().split()]
        assert [is_running(pid) for pid in pids] == [True, True]
        assert list(tmp_path.glob("udf-worker-*"))
        host.kill()
    deadline = time.monotonic() + 10
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(map(is_running, pids))
    assert not list(tmp_path.glob("udf-worker-*"))


@pytest.mark.parametrize("page", ["guide/scripts.md", "guide/pig-scripts.md", "reference/engines.md"])
def test_the_commands_in_the_docs_print_what_they_show(udf, page):
    [example] = blocks(f"docs/{page}", "console")
    check_console(example, udf)


@pytest.mark.parametrize(
    ("language", "more", "expected"),
    [
        ("python", "mean(4)", 4),
        ("python", "words('a b')", ["a", "b"]),
        ("ruby", "doc.rows(4)", 1),
        ("groovy", "half(null)", None),
    ],
)
def test_the_scripts_in_the_docs_run(query, language, more, expected):
    [source] = blocks("docs/guide/scripts.md", language)
    rows = query(
        f"REGISTER $${source}$$ USING {language} AS doc; select initial('Ada') as a, half(3) as b, {more} as c"
    )
    assert rows == [{"a": "A", "b": 1.5, "c": expected}]


def test_python_keeps_every_digit_and_every_yielded_row(query, tmp_path):
    script = tmp_path / "s.py"
    script.write_text("""
from collections.abc import Iterator
from decimal import Decimal

def plus(a: Decimal, b: Decimal) -> Decimal:
    return a + b

def refilled(n: int) -> Iterator[list[int]]:
    row = [0]
    for row[0] in range(n):
        yield row
""")
    digits = "12345678901.123456789012345678"
    total = f"select s.plus('{digits}'::decimal(38,18), 0)::varchar as total"
    assert query("--script", script, total) == [{"total": digits}]
    assert query("--script", script, "select unnest(s.refilled(2)) as row") == [{"row": [0]}, {"row": [1]}]


def test_a_ruby_partial_with_a_symbol_is_refused(run, tmp_path):
    script = tmp_path / "s.rb"
    script.write_text("""
require 'pigudf'
class Total < AlgebraicPigUdf
  output_schema 'n:long'
  def initial(value) = {sum: value}
  def intermed(parts) = {sum: parts.flatten.sum { |part| part[:sum].to_i }}
  def final(parts) = intermed(parts)[:sum]
end
""")
    assert (
        "cannot hold the symbol :sum" in run("query", "--script", script, "select s.total(value) from range(5)").stderr
    )


@pytest.mark.parametrize(
    ("schema", "result", "expected"),
    [
        ("long", "pd.NA if x else 5", [5, None]),
        ("chararray", "pd.NA if x else 'a'", ["a", None]),
        ("bytearray", "pd.NA", [None, None]),
        ("datetime", "pd.NaT", [None, None]),
        ("span:duration", "pd.NaT", [None, None]),
        ("{(long)}", "pd.Series([x, None], dtype='Int64')", [[0, None], [1, None]]),
        ("{(long)}", "pd.Series({'a': x})", [[0], [1]]),
        ("w:long,h:long", "pd.Series({'h': x, 'w': 9})", [{"w": 9, "h": 0}, {"w": 9, "h": 1}]),
        (
            "{(w:long,h:long)}",
            "pd.DataFrame({'h': [x], 'w': [9]}).itertuples(False)",
            [[{"w": 9, "h": h}] for h in (0, 1)],
        ),
        ("{(w:long,h:long)}", "np.rec.fromarrays([[x], [9]], names='h,w')", [[{"w": 9, "h": h}] for h in (0, 1)]),
        ("w:long,h:long", "db.execute('select ? as h, 9 as w', [x]).fetchone()", [{"w": 9, "h": h} for h in (0, 1)]),
        ("{(long)}", "np.add(ROW, 1, out=ROW)", [[1], [2]]),
        ("long", "np.int64(x)", [0, 1]),
        ("double", "np.float32(x)", [0, 1]),
        ("boolean", "np.bool_(x)", [False, True]),
    ],
)
def test_results_of_pandas_and_numpy_keep_their_nulls_and_names(query, schema, result, expected):
    source = f"""
        import numpy as np, sqlite3
        {"import pandas as pd" * ("pd." in result)}
        ROW, db = np.zeros(1, int), sqlite3.connect(":memory:")
        db.row_factory = sqlite3.Row
        @outputSchema("{schema}")
        def f(x): return {result}
    """
    rows = query(f"REGISTER $${source}$$ USING python; select f(value) as y from range(2)")
    assert [row["y"] for row in rows] == expected


def test_a_numpy_number_that_changes_is_each_rows_own(query):
    source = """
        import numpy as np
        TOTAL = np.zeros((), int)
        def f(x: int) -> int: return np.add(TOTAL, x, out=TOTAL) if x else 0
    """
    rows = query(f"REGISTER $${source}$$ USING python; select f(value) as y from range(4)")
    assert [row["y"] for row in rows] == [0, 1, 3, 6]


def test_an_alias_is_the_hint_that_it_stands_for(run):
    """`typing_extensions` makes what a `type` statement does. `tests/stress interpreters` runs the statement itself."""
    source = """
        from typing import Iterator, NewType, TypeVar
        from typing_extensions import TypeAliasType as Alias
        A, B = TypeVar("A"), TypeVar("B")
        Id = NewType("Id", int)
        Maybe = Alias("Maybe", Id | None)
        Flipped = Alias("Flipped", tuple[B, A], type_params=(A, B))
        Rows = Alias("Rows", Iterator[A], type_params=(A,))
        Tree = Alias("Tree", list["Tree"])

        def flip(n: Maybe | str, word: str) -> Flipped[bool, str]: return word, n is None
        def ids(ns: list[Maybe]) -> Rows[Maybe]: yield from ns
        def grow(tree: Tree) -> int: return 1
    """
    sql = "select flip(cast(null as bigint), 'a')['c1'] as a, flip('x', 'b')['c0'] as b, ids([7])[1] as c"
    done = run("query", "--format", "csv", f"REGISTER $${source}$$ USING python; {sql}")
    assert done.stdout == "a,b,c\ntrue,b,7\n", done.stderr
    assert "inline.grow: inline:13: one of its hints contains itself" in done.stderr


def test_pigs_qualified_names_reach_the_query(query):
    source = "@outputSchema('a::b:int,group::c:chararray')\ndef f(x): return {'c': 'k', 'a::b': x}"
    assert query(f"REGISTER $${source}$$ USING python; select f(1) as t") == [{"t": {"a::b": 1, "group::c": "k"}}]

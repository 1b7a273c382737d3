"""Each limit of scripts gives its error under a cap on address space, which the workers inherit."""

import subprocess
import sys

import pytest

CAP = 3_000_000
SIZE = "limit of 1 GiB"

SOURCES = {
    "python": """
        import itertools
        def size(text: str) -> int: return len(text)
        def text(n: int) -> str: return "x" * n
        def nulls(n: int) -> list[int]: return [None] * n
        def endless(n: int) -> list[str]: return itertools.repeat("x" * n)
        def rows(n: int): yield from itertools.repeat("x" * n)
        def deep(n: int):
            value = 1
            for _ in range(n): value = [value]
            return value
        class Hoard:
            def __init__(self): self.parts = []
            def update(self, n: int): self.parts.append("x" * n)
            def merge(self, other): self.parts += other.parts
            def finish(self) -> int: return len(self.parts)
    """,
    "ruby": """
        Text = PigUdf.evalfunc("chararray") { |n| "x" * n }
        Endless = PigUdf.evalfunc("{(chararray)}") { |n| Enumerator.produce("x" * n, &:itself) }
        Deep = PigUdf.evalfunc { |n| n.times.inject(1) { |value, _| [value] } }
    """,
    "groovy": """
        import org.apache.pig.builtin.OutputSchema
        @OutputSchema('{(bytearray)}')
        static endless(long n) { def bytes = new byte[n]; [hasNext: { true }, next: { bytes }] as Iterator }
    """,
}


def over(call, rows):
    return f"select count({call}) as n from range({rows})"


@pytest.mark.parametrize(
    ("language", "sql", "message"),
    [
        ("python", over("s.try_size(repeat('x', 1000000) || value)", 1100), SIZE),
        ("python", over("s.try_text(150000 + value)", 8000), SIZE),
        ("python", over("s.try_text(1000000 + value)", 8000), SIZE),
        ("python", over("s.try_endless(100000 + value)", 1), SIZE),
        ("python", "select count(*) from s_rows(1000000)", SIZE),
        ("python", over("s.deep(100000 + value)", 1), "nests too deeply"),
        ("python", "select s.hoard(1000000 + value) from range(1100)", SIZE),
        ("ruby", over("s.try_text(150000 + value)", 8000), SIZE),
        ("ruby", over("s.try_text(1000000 + value)", 8000), SIZE),
        ("ruby", over("s.try_endless(100000 + value)", 1), SIZE),
        ("ruby", over("s.deep(100000 + value)", 1), "nests too deeply"),
        ("groovy", over("s.try_endless(1000000 + value)", 1), SIZE),
    ],
)
def test_a_limit_gives_its_error(run, language, sql, message):
    done = run("query", "--threads", 1, f"REGISTER $${SOURCES[language]}$$ USING {language} AS s; {sql}", cap=CAP)
    assert done.returncode == 1 and message in done.stderr, done


@pytest.mark.parametrize(("call", "rows"), [("s.text(950000 + value)", 1000), ("s.nulls(24000 + value % 2)", 1000)])
def test_results_within_the_limit_arrive_or_are_refused_for_want_of_memory(run, call, rows):
    statements = f"REGISTER $${SOURCES['python']}$$ USING python AS s; {over(call, rows)}"
    done = run("query", "--threads", 1, "--format", "csv", statements, cap=CAP)
    assert done.stdout == f"n\n{rows}\n" or (done.returncode == 1 and SIZE in done.stderr), done


def test_a_large_constant_is_refused_before_it_is_copied_for_each_row(run):
    script = "def size(text: str, n: int) -> int: return len(text)"
    done = run(
        "query", f"REGISTER $${script}$$ USING python; {over('size(repeat(chr(120), 400000), value)', 8000)}", cap=CAP
    )
    assert done.returncode == 1 and SIZE in done.stderr, done


def test_a_hint_gives_at_most_256_overloads(run):
    parameters = ", ".join(f"x{at}: int | str" for at in range(60))
    done = run("query", f"REGISTER $$def f({parameters}): pass$$ USING python; select f(1)", cap=CAP)
    assert done.returncode == 1 and "more than 256 overloads" in done.stderr, done


def test_duckdb_outlives_a_batch_past_the_limit(dist):
    program = f"""
import duckdb
db = duckdb.connect(config={{"allow_unsigned_extensions": True, "threads": 1}})
db.load_extension({str(dist / "suite.duckdb_extension")!r})
try:
    db.execute("select count(suite_try_shout(repeat(repeat('x', 1000), 560 + range % 2))) from range(2000)")
except duckdb.Error as error:
    print(error)
print(db.execute("select suite_shout('a')").fetchall())
"""
    command = ["env", "MIMALLOC_ARENA_RESERVE=0", "prlimit", f"--as={CAP << 10}", sys.executable, "-c", program]
    output = subprocess.check_output(command, text=True)
    assert SIZE in output and "A!" in output

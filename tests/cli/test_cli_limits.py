"""Each stated limit, just inside and far past it, under a cap on memory and on processor time."""

import json
import resource
import subprocess
import sys

import pytest

GIB = 1 << 30


def capped(gibibytes=3, seconds=40):
    """The stacks that the command reserves for its threads count too, at 256 MiB each."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (gibibytes * GIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    return {"preexec_fn": cap}


def on_file(name, text):
    return {name: text, "q.sql": f"select count(*) from '{name}'"}


def statement(sql):
    return {"q.sql": sql}


# For a size, the files; then a size that works, one that does not, and what the refusal says.
QUERIES = {
    "row bytes": (lambda n: on_file("a.csv", f"a,b\n1,{'x' * n}\n"), (64 << 20) - 8, 200 << 20, "64 MiB"),
    "fields": (
        lambda n: on_file("a.csv", ",".join(f"c{i}" for i in range(n)) + "\n" + ",".join("1" * n) + "\n"),
        16_384,
        1_000_000,
        "16384",
    ),
    "JSON levels": (lambda n: on_file("a.jsonl", '{"a":' * n + "1" + "}" * n), 127, 1_000_000, "127"),
    "JSON keys": (
        lambda n: on_file("a.jsonl", json.dumps({f"k{i}": i for i in range(n)})),
        10_000,
        200_000,
        "10000",
    ),
    "tokens": (lambda n: statement(f"select 1 in ({','.join('2' * (n // 2 - 2))})"), 500_000, 1_500_000, "500000"),
    "SELECTs": (lambda n: statement(" union all ".join(["select 1"] * n)), 1000, 100_000, "1000"),
    "brackets": (lambda n: statement(f"select {'(' * n}1{')' * n}"), 45, 100_000, "50"),
    "operators": (lambda n: statement("select 1" + "+1" * n), 999, 200_000, "1000"),
    "digits": (lambda n: statement(f"select next_biginteger('{'9' * (n - 1)}8'::bytea)"), 38, 100_000, "biginteger"),
}


@pytest.mark.parametrize(("files", "within", "past", "message"), QUERIES.values(), ids=QUERIES)
def test_a_query(run, dist, files, within, past, message):
    def query(size, outcome):
        for name, text in files(size).items():
            run.write(name, text)
        return outcome("query", "--threads", "2", "--lib", dist / "libsuite.so", "-f", "q.sql", **capped())

    assert query(within, run.ok).stdout
    assert message in query(past, run.fails).replace(",", "")


def test_containers_inside_one_another(run, dist):
    def explain(depth, outcome):
        return outcome(
            "explain", "--lib", dist / "libsuite.so", f"count_arguments({'[' * depth}int{']' * depth})", **capped()
        )

    assert "reaches" in explain(64, run.ok).stdout
    assert "64" in explain(50_000, run.fails)


@pytest.mark.parametrize(("length", "function"), [("octet_length", "blanks"), ("cardinality", "zeros")])
def test_the_results_of_one_batch(run, dist, length, function):
    def query(size, outcome):
        sql = f"select {length}({function}(value)) as n from generate_series({size}, {size})"
        return outcome(
            "query", "--threads", "2", "--lib", dist / "libsuite.so", "--format", "csv", sql, **capped(7, 120)
        )

    assert query(2 * GIB - 1, run.ok).stdout.split() == ["n", str(2 * GIB - 1)]
    assert "use smaller batches" in query(100 * GIB, run.fails)


def test_the_batch_of_a_script(run, dist):
    run.write("s.py", "def size(text: str) -> int: return len(text)\ndef wide(n: int) -> str: return ' ' * n")

    def query(call, size, outcome):
        sql = f"select {call} as n from generate_series({size}, {size})"
        return outcome(
            "query",
            "--threads",
            "2",
            "--lib",
            dist / "libsuite.so",
            "--script",
            "s.py",
            "--format",
            "csv",
            sql,
            **capped(8, 120),
        )

    assert query("s.size(blanks(value))", GIB - 1000, run.ok).stdout.split() == ["n", str(GIB - 1000)]
    for call in ("s.size(blanks(value))", "s.wide(value)"):
        assert str(GIB) in query(call, GIB + 1, run.fails)


HOSTS = {
    "DuckDB": "import adapter_duckdb as a; c = a.connect(dist / 'suite.duckdb_extension', threads=2)\n"
    "c.execute(f'select strlen(blanks(i)) from range({size}, {size} + 1) r(i)').fetchall()",
    "Polars": "import wheels, polars as pl; pl.DataFrame({'n': [size]}).select(wheels.module(dist).blanks('n'))",
}


@pytest.mark.parametrize("program", HOSTS.values(), ids=HOSTS)
def test_a_result_past_the_limit_in_a_host(root, dist, program):
    start = f"import pathlib, sys; dist, size = pathlib.Path(sys.argv[1]), {100 * GIB}\n"
    done = subprocess.run(
        [sys.executable, "-c", start + program, dist],
        cwd=root / "tests" / "hosts",
        check=False,
        capture_output=True,
        text=True,
        **capped(7, 120),
    )
    assert done.returncode == 1 and "use smaller batches" in done.stderr, done.stderr

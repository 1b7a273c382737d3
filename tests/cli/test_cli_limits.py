"""Each stated limit, just inside and far past it, under a cap on address space and on processor time."""

import json
import os
import resource

import pytest

GIB = 1 << 30


def capped(gibibytes=3, seconds=40):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (gibibytes * GIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    return {"preexec_fn": cap, "env": {**os.environ, "MIMALLOC_ARENA_RESERVE": "0"}}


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
    "operators on a column": (
        lambda n: statement(f"select sum(value{'+value' * n}) from range(3)"),
        998,
        200_000,
        "1000",
    ),
    "digits": (lambda n: statement(f"select next_biginteger('{'9' * (n - 1)}8'::bytea)"), 38, 100_000, "biginteger"),
    "digits of a decimal": (
        lambda n: statement(f"select same_decimal('{'9' * (n - 18)}.{'9' * 18}'::bytea)"),
        38,
        100_000,
        "bigdecimal",
    ),
    "levels of a Json argument": (
        lambda n: statement(f"select json_text('{'[' * n}{']' * n}')"),
        127,
        1_000_000,
        "nests more than 127 deep",
    ),
    "years of a date": (
        lambda n: statement(f"select next_date(arrow_cast({int((n - 1970) * 365.2425)}::int, 'Date32')) is null"),
        262_000,
        5_000_000,
        "range",
    ),
    "years of a datetime": (
        lambda n: statement(f"select start_of_day(to_timestamp_seconds({(n - 1970) * 31_556_952})) is null"),
        -262_000,
        -5_000_000,
        "overflow",
    ),
}


@pytest.mark.parametrize(("files", "within", "past", "message"), QUERIES.values(), ids=QUERIES)
def test_a_query(run, dist, files, within, past, message):
    def query(size, outcome):
        for name, text in files(size).items():
            run.write(name, text)
        return outcome("query", "--threads", "2", "--lib", dist / "libsuite.so", "-f", "q.sql", **capped())

    assert query(within, run.ok).stdout
    assert message in query(past, run.fails).replace(",", "")


def test_many_threads_and_files(run):
    for number in range(12):
        run.write(f"{number}.csv", "x\n" + "1\n" * 50_000)
    assert run.rows("select sum(x) from '*.csv'", "--threads", "12", **capped()) == [(600_000,)]


def test_containers_inside_one_another(run, dist):
    def explain(depth, outcome):
        return outcome(
            "explain", "--lib", dist / "libsuite.so", f"count_arguments({'[' * depth}int{']' * depth})", **capped()
        )

    assert "reaches" in explain(64, run.ok).stdout
    assert "64" in explain(50_000, run.fails)


def of_size(dist, call, size, *options):
    """The arguments of a query that makes one call, on a column that holds `size`."""
    sql = f"select {call} as n from generate_series({size}, {size})"
    return ("query", "--threads", "2", "--lib", dist / "libsuite.so", "--format", "csv", *options, sql)


@pytest.mark.parametrize("call", ["octet_length(blanks(value))", "cardinality(zeros(value))"])
def test_the_results_of_one_batch(run, dist, call):
    within = 2 * GIB - 1000
    assert run.ok(*of_size(dist, call, within), **capped(7, 120)).stdout.split() == ["n", str(within)]
    assert "use smaller batches" in run.fails(*of_size(dist, call, 100 * GIB), **capped(3, 120))


def test_the_batch_of_a_script(run, dist):
    run.write("s.py", "def size(text: str) -> int: return len(text)\ndef wide(n: int) -> str: return ' ' * n")
    within = of_size(dist, "s.size(blanks(value))", GIB - 1000, "--script", "s.py")
    assert run.ok(*within, **capped(8, 120)).stdout.split() == ["n", str(GIB - 1000)]
    for call in ("s.size(blanks(value))", "s.wide(value)"):
        assert "1 GiB" in run.fails(*of_size(dist, call, GIB + 1, "--script", "s.py"), **capped(3, 120))

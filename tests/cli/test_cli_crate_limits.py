"""The limits that need a crate of their own: on what it may declare, and on the size of a state."""

import re
import subprocess

import pytest
from test_cli_limits import GIB, capped

START = "use udf_runtime::prelude::*;\nudf_runtime::export!();\nudf_postgres::export!(most);\n"


def vector(length):
    return f"#[udf] fn last(numbers: [f32; {length}]) -> f32 {{ numbers[{length} - 1] }}"


def batch(rows):
    return f"#[udf(batch = {rows})] fn rows(all: &[i64]) -> Vec<i64> {{ vec![all.len() as i64; all.len()] }}"


def concurrency(calls):
    return f"#[udf(concurrency = {calls})] async fn later(x: i64) -> i64 {{ x }}"


def fields(count):
    return f"#[udf] fn spread(x: i64) -> ({'i64, ' * count}) {{ ({'x, ' * count}) }}"


def named(length):
    return f"#[udf] fn {'n' * length}() -> i64 {{ 1 }}"


def first_of(count):
    parameters = ", ".join(f"_x{at}: T" for at in range(count))
    return f"#[udf(for T in [i64, f64])] fn first_of_{count}<T: Number>({parameters}) -> T {{ _x0 }}"


STATES = """
#[udf]
fn blanks(count: i64) -> String { " ".repeat(count as usize) }

struct Bytes;

#[udf(aggregate, ordered)]
impl Bytes {
    fn update(bytes: &mut i64, text: &str) { *bytes += text.len() as i64 }
    fn finish(bytes: &i64) -> i64 { *bytes }
}

struct Zeros;

// Its pages are never touched, so only the runtime's copies take time.
#[udf(aggregate, storable)]
impl Zeros {
    fn update(count: &mut usize, more: i64) { *count += more as usize }
    fn merge(count: &mut usize, other: &usize) { *count += other }
    fn finish(count: &usize) -> i64 { *count as i64 }
    fn save(count: &usize) -> Vec<u8> { vec![0; *count] }
    fn load(bytes: &[u8]) -> Result<usize> { Ok(bytes.len()) }
}
"""


@pytest.fixture(scope="module")
def build(udf, crate_with_features):
    crate = crate_with_features("most")

    def build(*items):
        (crate / "src/lib.rs").write_text(START + "\n".join(items))
        return subprocess.run([udf, "build"], cwd=crate, check=False, capture_output=True, text=True, timeout=1800)

    build.dist = crate / "dist"
    return build


@pytest.fixture(scope="module")
def notes(build):
    """What `udf build` says of a library that is at each limit."""
    at_limits = (vector(100_000), batch(1_000_000), concurrency(1_000_000), fields(12), named(63), named(64))
    done = build(*at_limits, first_of(2), first_of(9), STATES)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def query(build, notes):
    # DataFusion's own limit would stop a large state before the runtime does.
    options = ("--threads", "2", "--memory-limit", "100G", "--format", "csv")
    return lambda sql: ("query", *options, "--lib", build.dist / "libmost.so", sql)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (vector(100_001), "1 to 100,000 numbers"),
        (batch(1_000_001), "from 1 to 1000000"),
        (concurrency(1_000_001), "from 1 to 1000000"),
        (fields(13), "cannot be"),
    ],
    ids=["vector", "batch", "concurrency", "fields"],
)
def test_one_more_does_not_compile(build, item, message):
    done = build(item)
    assert done.returncode == 1 and message in done.stderr, done.stderr


GIVES = {
    "last(arrow_cast(range(value + 100000), 'FixedSizeList(100000, Float32)')) from range(1)": "99999.0",
    "count(rows(value)) from range(1000001)": "1000001",
    "sum(later(value)) from range(100000)": "4999950000",
    "spread(7)['c11']": "7",
    "bytes_by(value, blanks(1000000 + value * 0)) from range(20)": "20000000",
    "zeros_merge(state) from (select zeros_state(20000000) as state)": "20000000",
}


@pytest.mark.parametrize("sql", GIVES)
def test_within_the_limit(run, query, sql):
    assert run.ok(*query(f"select {sql}"), **capped()).stdout.split()[-1] == GIVES[sql]


@pytest.mark.parametrize(
    "sql",
    [
        "bytes_by(value, blanks(10000 + value * 0)) from range(10000000)",
        # The function's own copy fits under the cap, and then one or two of the runtime's.
        f"zeros_state({GIB * 3 // 2}) is null",
        f"zeros_state({GIB}) is null",
        f"zeros_state({GIB * 3 // 4}) is null",
    ],
)
def test_a_state_that_would_take_all_memory(run, query, sql):
    assert "more than 2147483647 bytes, or more memory than is left" in run.fails(*query(f"select {sql}"), **capped())


def test_postgres_leaves_out_a_name_of_over_63_bytes(build, notes):
    left_out = re.search(r"allows 63 bytes.*: (.*)", notes)[1].split(", ")
    assert f"most.{'n' * 64}" in left_out and f"most.{'n' * 63}" not in left_out
    script = (build.dist / "postgres/most.sql").read_text()
    assert "n" * 63 in script and "n" * 64 not in script


def test_postgres_gives_text_past_500_lists_of_types(notes):
    assert re.search(r"may give text or jsonb.*: (.*)", notes)[1] == "most.first_of_9"

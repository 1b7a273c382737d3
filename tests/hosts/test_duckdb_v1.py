"""The v1 file: each conformance case and each clause gives the right answer, or is known to be left out."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from adapter_duckdb import IN_BOTH_FILES, Adapter, load
from conformance import clauses_check
from conformance.cases import CASES
from conformance.clauses import TABLES
from conformance.host import Lack, QueryFailed, Refusal
from udf_hosts.query import Grouped, Windowed

IS_OLD = duckdb.__version__.startswith("1.")

NAMED = ("named", "aggregate-named", "table-named")
NEEDS_2 = "needs DuckDB 2.0 or later"
NO_ROWS = "has no result for no rows"
EMPTY_GROUPS = (
    "no-rows",
    "no-rows-planned",
    "correlated",
    "correlated-filter",
    "lateral",
    "pivot",
    "filter",
    "empty-frame",
)
# DuckDB 1.5 drops the names of arguments, and runs equal scans once, without telling an extension.
UNSEEN_IN_1 = ("named", "table-volatile")

# Their results' types depend on the call.
LEFT_OUT = {"day_later", "decimal_sum", "decimal_total", "greater", "hour_later", "round_to", "same_decimal"}
LEFT_OUT |= {"reverse_bag", "start_of_day", "twice_as_long", "least_merge"}


class V1(Adapter):
    suffix = "v1.duckdb_extension"
    clauses = (
        *IN_BOTH_FILES,
        Refusal(
            NAMED, "Arguments go by position.", r'No function matches.*"(b|weight)" := |named parameter|count_to\(ANY'
        ),
        Refusal(tuple(f"{place}:top" for place in EMPTY_GROUPS), "Constants come only with a row.", NO_ROWS),
    )


@pytest.fixture(scope="module")
def host(dist, udf, tmp_path_factory):
    host = V1.start(dist, udf, tmp_path_factory.mktemp("v1"))
    for name, table in TABLES.items():
        host.load(name, table)
    yield host
    host.close()


def note(connection, function):
    return connection.execute(
        "SELECT note FROM suite_functions() WHERE function = ?", [f"suite.{function}"]
    ).fetchone()[0]


def is_unseen(name):
    """No DuckDB shows a call's order, and 1.5 drops its names."""
    return name.startswith("unordered") or (IS_OLD and name.startswith("named"))


@pytest.mark.parametrize("name", [name for name in CASES if not is_unseen(name)])
def test_case(host, name):
    query, answer = CASES[name].query, CASES[name].answer
    left_out = [call.function for call in query.calls if call.function.removeprefix("try_") in LEFT_OUT]
    message = "does not exist|No function matches"
    if left_out:
        assert note(host.connection, left_out[0]) == "left out: its result's type depends on the call"
    elif IS_OLD and isinstance(query.shape, Grouped | Windowed):
        assert NEEDS_2 in note(host.connection, query.calls[0].function)
        message = NEEDS_2
    elif name == "aggregate-constant-no-rows":
        message = NO_ROWS
    elif name.startswith("named"):
        message = "No function matches|Invalid named parameter"
    elif name == "table-overload":
        assert "only calls with 1 argument" in note(host.connection, "count_to")
    else:
        answer.check(host, query)
        return
    with pytest.raises(QueryFailed, match=message):
        host.run(query)


def test_case_of_parameters(host):
    for value, overload in ((1, "long"), ("a", "chararray")):
        assert host.connection.execute("SELECT which(?), square(?)", [value, 1.5]).fetchall() == [(overload, 2.25)]


@pytest.mark.parametrize("place", clauses_check.places(V1).values(), ids=lambda place: place.name)
def test_case_of_the_clause_matrix(host, place):
    if IS_OLD and place.name in UNSEEN_IN_1:
        assert clauses_check.faults(host, place), "docs/hosts/duckdb.md says that this differs"
    elif IS_OLD and place.kind.startswith("Aggregates") and not isinstance(host.declared(place.name, ""), Lack):
        with pytest.raises(QueryFailed, match=NEEDS_2):
            place.rows(host, list(place.functions), is_twin=False)
    else:
        assert clauses_check.faults(host, place) == []


def test_case_of_named_arguments_to_a_variadic_function(host):
    assert host.execute(f"SELECT sum_all({', '.join(map(str, range(20)))})") == [(190,)]
    if not IS_OLD:
        with pytest.raises(QueryFailed, match='No function matches.*"separator" := '):
            host.execute("SELECT joined('a', 'b', separator := '-')")


def test_case_of_what_the_oldest_release_hides(host):
    scans = "SELECT n FROM ticks(2) GROUP BY n UNION ALL SELECT n FROM ticks(2) GROUP BY n"
    if IS_OLD:
        assert host.execute("SELECT suite_divide(b := 2, a := 10)") == [(0,)]
        assert host.execute(f"SELECT count(DISTINCT n) FROM ({scans})") == [(2,)]
    host.execute("SET disabled_optimizers = 'common_subplan'")
    assert host.execute(f"SELECT count(DISTINCT n) FROM ({scans})") == [(4,)]
    host.execute("RESET disabled_optimizers")


def test_case_of_collations(host):
    """This interface cannot turn DuckDB's rules off."""
    assert host.execute("SELECT same_text('a' COLLATE nocase) = 'A'") == [(True,)]
    with pytest.raises(QueryFailed, match="different collation"):
        host.execute("SELECT joined('-', 'a' COLLATE nocase, 'b' COLLATE noaccent)")
    both = "('a' COLLATE nocase) COLLATE \"binary\", ('b' COLLATE noaccent) COLLATE \"binary\""
    assert host.execute(f"SELECT joined('-', {both})") == [("a-b",)]


def in_release(release, dist, *arguments):
    environment = {**os.environ, "PYTHONPATH": f"{Path(sys.prefix)}/duckdb-{release}", "UDF_TEST_DIST": str(dist)}

    def run(*arguments):
        return subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
        )

    assert run("-c", "import duckdb; print(duckdb.__version__)").stdout.strip() == release
    return run(*arguments)


def test_the_same_in_the_oldest_release(dist):
    done = in_release("1.5.6", dist, "-m", "pytest", "-q", "--tb=short", __file__, "-k", "test_case")
    assert done.returncode == 0, done.stdout


def test_an_older_release_is_told_which_is_needed(dist):
    program = "import duckdb, sys; duckdb.connect(config={'allow_unsigned_extensions': True}).execute(sys.argv[1])"
    assert (
        "suite needs DuckDB v1.5.6 or later"
        in in_release("1.5.5", dist, "-c", program, load(dist / f"suite.{V1.suffix}")).stderr
    )

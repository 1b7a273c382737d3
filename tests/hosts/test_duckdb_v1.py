"""The v1 file: each conformance case gives the right answer, or is known to be left out."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from adapter_duckdb import Adapter
from conformance.cases import CASES
from conformance.host import QueryFailed
from conformance.query import Grouped, Windowed
from duckdb_clients import FILES

IS_OLD = duckdb.__version__.startswith("1.")
OLDEST = Path(sys.prefix) / "duckdb-1.5.6"

# Their results' types depend on the call.
LEFT_OUT = {"day_later", "decimal_sum", "decimal_total", "greater", "hour_later", "round_to", "same_decimal"}
LEFT_OUT |= {"reverse_bag", "start_of_day", "twice_as_long"}


class V1(Adapter):
    file = FILES["v1"]


@pytest.fixture(scope="module")
def host(dist, udf, tmp_path_factory):
    host = V1(dist, udf, tmp_path_factory.mktemp("v1"))
    yield host
    host.close()


def note(connection, function):
    return connection.execute(
        "SELECT note FROM suite_functions() WHERE function = ?", [f"suite.{function}"]
    ).fetchone()[0]


@pytest.mark.parametrize("name", CASES)
def test_case(host, name):
    query, answer = CASES[name].query, CASES[name].answer
    left_out = [call.function for call in query.calls if call.function.removeprefix("try_") in LEFT_OUT]
    if IS_OLD and isinstance(query.shape, Grouped | Windowed):
        assert "crashes on an extension's aggregates" in note(host.connection, query.calls[0].function)
    elif left_out:
        assert note(host.connection, left_out[0]) == "left out: its result's type depends on the call"
    elif name == "aggregate-constant-no-rows":
        assert host.run(query).column(0).to_pylist() == [None]
        return
    elif name == "table-overload":
        assert "only calls with 1 argument" in note(host.connection, "count_to")
    else:
        answer.check(host, query)
        return
    with pytest.raises(QueryFailed, match="does not exist|No function matches"):
        host.run(query)


def test_case_of_parameters(host):
    for value, overload in ((1, "long"), ("a", "chararray")):
        assert host.connection.execute("SELECT which(?), square(?)", [value, 1.5]).fetchall() == [(overload, 2.25)]


def test_the_same_in_the_oldest_release(dist):
    environment = {**os.environ, "PYTHONPATH": str(OLDEST), "UDF_TEST_DIST": str(dist)}
    version = subprocess.check_output(
        [sys.executable, "-c", "import duckdb; print(duckdb.__version__)"], env=environment
    )
    assert version.strip() == b"1.5.6"
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", __file__, "-k", "test_case"], env=environment, check=True
    )

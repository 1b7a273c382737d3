"""Batch and `async` functions against a slow, failing server, in every host."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import apsw
import duckdb
import polars as pl
import pyarrow as pa
import pytest
import wheels
from conformance.answer import Fails, Gives
from conformance.cases import table, texts
from conformance.host import HOSTS, QueryFailed, adapter
from service import serving
from udf_hosts.query import Call, Column, PerRow, Query

ONE_ROW_AT_A_TIME = ("SQLite", "PostgreSQL", "Spark", "Pig")
KEY = Column("a")
# The server would take a minute, so this tells a stop from a wait even on a busy machine.
STOPS_WITHIN = 20


@pytest.fixture(scope="module", params=HOSTS)
def host(request, dist, udf, tmp_path_factory):
    host = adapter(request.param).start(dist, udf, tmp_path_factory.mktemp(request.param))
    yield host
    host.close()


def query(function, keys, server):
    return Query(table(a=texts(*keys)), (Call(function, KEY, server.port),), PerRow())


def answers(keys):
    return Gives(pa.array([None if key is None or key.startswith("bad") else key.upper() for key in keys], pa.string()))


@pytest.mark.parametrize("bad_every", [None, 7])
def test_ten_thousand_keys_make_few_calls(host, bad_every):
    is_by_row = host.title in ONE_ROW_AT_A_TIME
    keys = [f"bad{n}" if bad_every and n % bad_every == 0 else f"key{n}" for n in range(300 if is_by_row else 10_000)]
    with serving() as server:
        answers(keys).check(host, query("try_fetch_batch", keys, server))
    assert sorted(key for request in server.requests for key in request) == sorted(keys)
    assert max(map(len, server.requests)) == (1 if is_by_row else 500)
    assert is_by_row or len(server.requests) <= 30


def test_a_batch_has_no_null_and_no_repeat(host):
    keys = ["a", None, "b", "a"] * 25
    with serving() as server:
        answers(keys).check(host, query("fetch_batch", keys, server))
    assert all(request and len(set(request)) == len(request) for request in server.requests)


@pytest.mark.parametrize(("function", "most_keys"), [("try_fetch_each", 1), ("try_fetch_batches", 5)])
def test_async_calls_keep_their_order_and_their_limits(host, function, most_keys):
    is_by_row = host.title in ONE_ROW_AT_A_TIME
    keys = [f"bad{n}" if n % 9 == 0 else f"key{n}" for n in range(12 if is_by_row else 100)]
    with serving(delay=0.03) as server:
        answers(keys).check(host, query(function, keys, server))
    assert max(map(len, server.requests)) <= most_keys
    assert server.most_in_flight in ((1, 2) if is_by_row else (2, 3, 4))


@pytest.mark.parametrize("function", ["try_fetch_batch", "try_fetch_batches"])
def test_a_whole_call_that_fails_is_not_made_null(host, function):
    with serving() as server:
        Fails(function, "the server hung up").check(host, query(function, ["a", "crash", "b"], server))


def test_the_limit_on_calls_holds_over_all_threads(dist):
    def ask(start):
        keys = pl.DataFrame({"a": [f"key{n}" for n in range(start, start + 20)]})
        return keys.select(wheels.module(dist).fetch_each("a", server.port)).height

    with serving(delay=0.03) as server, ThreadPoolExecutor(3) as threads:
        assert sum(threads.map(ask, (0, 20, 40))) == 60
    assert server.most_in_flight <= 4


# A signal would stop the tests too, so these hosts run in a process of their own.
IN_PYTHON = {
    "Polars": "import polars as pl; pl.DataFrame({{'a': keys}}).select(suite.{function}('a', {port}))",
    "`eager`": "import pyarrow as pa; suite.eager.{function}(pa.array(keys), {port})",
    "datafusion-python": "import datafusion, pyarrow as pa; context = datafusion.SessionContext(); "
    "suite.register(context, types={{'{function}': [pa.string(), {port}]}}); context.from_pydict({{'a': keys}}, 't'); "
    "context.sql('SELECT suite_{function}(a, {port}) FROM t').collect()",
}


def interrupt_python(dist, query, server):
    code = f"import suite\nkeys = [str(n) for n in range(2000)]\ntry: {query}\nexcept Exception as error: print(error)"
    folder = Path(wheels.module(dist).__file__).parents[1]
    process = subprocess.Popen(
        [sys.executable, "-c", code], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    assert server.was_asked.wait(60)
    process.send_signal(signal.SIGINT)
    printed, raised = process.communicate(timeout=STOPS_WITHIN)
    # DataFusion wraps whatever a Python function raises in an error of its own.
    assert "KeyboardInterrupt" in (printed + raised if "SessionContext" in query else raised), printed


@pytest.mark.parametrize("function", ["fetch_batch", "fetch_each"])
def test_an_interrupt_does_not_wait_for_the_call(host, function, dist):
    def interrupt():
        server.was_asked.wait(60)
        stopped.append(time.monotonic())
        match host.title:
            case "Spark":
                host.spark.sparkContext.cancelAllJobs()
            case "DuckDB" | "SQLite":
                host.connection.interrupt()
            case "Pig":
                host.session.interrupt()
            case "PostgreSQL":
                host.connection.cancel_safe()
            case _:
                host.prompt.process.send_signal(signal.SIGINT)

    with serving(delay=60) as server:
        if host.title in IN_PYTHON:
            return interrupt_python(dist, IN_PYTHON[host.title].format(function=function, port=server.port), server)
        asked, stopped = query(function, [f"key{n}" for n in range(2000)], server), []
        threading.Thread(target=interrupt).start()
        with pytest.raises((QueryFailed, apsw.InterruptError, duckdb.InterruptException), match="(?i)interrupt|cancel"):
            host.execute(host.sql(asked, host.file(asked.table))) if hasattr(type(host), "prompt") else host.run(asked)
        # In Spark this needs the cores that the cancelled tasks had.
        answers(["a", None]).check(host, Query(table(a=texts("a", None)), (Call("upper", KEY),), PerRow()))
        assert time.monotonic() - stopped[0] < STOPS_WITHIN
        assert len(server.requests) <= 4

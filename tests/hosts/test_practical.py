"""Each job of examples/practical gives the same answer in every host over `nycflights13`, as worked out in pandas."""

import functools
import http.server
import importlib.metadata
import ipaddress
import json
import re
import subprocess
import threading
import uuid
from contextlib import contextmanager, nullcontext
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conformance.answer import Fails, Gives
from conformance.host import HOSTS, QueryFailed, adapter
from udf_hosts.host import Packages
from udf_hosts.query import Call, Column, Grouped, PerRow, Query, Windowed


@pytest.fixture(scope="module")
def practical(udf, root, with_pig, tmp_path_factory):
    out = tmp_path_factory.mktemp("practical")
    subprocess.run([udf, "build", root / "examples" / "practical", "--out", out], env=with_pig, check=True)
    return Packages("practical", out, udf)


@pytest.fixture(scope="module", params=HOSTS)
def host(request, dist, practical, udf, tmp_path_factory):
    """The suite's own adapter, with the practical library beside the suite's."""
    host = adapter(request.param).start(dist, udf, tmp_path_factory.mktemp(request.param))
    host.packages, host.library = practical, practical.module
    match request.param:
        case "datafusion":
            host.command += ["--lib", practical.library]
        case "duckdb" | "sqlite":
            host.library.register(host.connection)
        case "postgres":
            host.add(practical)
        case "spark":
            host.library.register(host.spark)
    yield host
    host.close()


@pytest.fixture(scope="module")
def frame(flights):
    """January and February, in the order of their scheduled departures."""
    frame = pd.read_parquet(flights).query("month <= 2").astype({"dep_delay": "Int64"})
    clock = frame[["year", "month", "day", "hour", "minute"]].astype("int64")
    frame = frame.assign(due=pd.to_datetime(clock).astype("datetime64[us]")).sort_values(
        ["due", "id"], ignore_index=True
    )
    frame = frame.assign(id=frame.index, pattern="^N[1-5].*" + frame.carrier.str[0], plane=frame.tailnum.fillna(""))
    return frame[["id", "due", "month", "carrier", "origin", "dest", "tailnum", "plane", "dep_delay", "pattern"]]


@pytest.fixture(scope="module")
def flown(frame):
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    return table.cast(pa.schema((f.name, pa.string() if "string" in str(f.type) else f.type) for f in table.schema))


def refused_in_a_context(message):
    """datafusion-python's functions see no order and take no names."""

    def wrap(test):
        @functools.wraps(test)
        def expecting(host, **fixtures):
            with pytest.raises(QueryFailed, match=message) if host.title == "datafusion-python" else nullcontext():
                test(host, **fixtures)

        return expecting

    return wrap


def column(series, arrow):
    return pa.array([None if pd.isna(value) else value for value in series], arrow)


def by_key(series, arrow):
    return Gives(column(series, arrow), keys=list(series.index))


@refused_in_a_context("cannot see an order")
def test_ewma(host, frame, flown):
    delays = frame.dep_delay.astype(float).groupby(frame.carrier)
    last = delays.agg(lambda delays: delays.ewm(alpha=0.25, adjust=False, ignore_na=True).mean().iloc[-1])
    answer, delay = by_key(last, pa.float64()), Column("dep_delay")
    answer.check(host, Query(flown, (Call("ewma", delay, 0.25),), Grouped("carrier", order=("id",))))
    answer.check(host, Query(flown, (Call("ewma_by", Column("id"), delay, 0.25),), Grouped("carrier")))


def test_funnel(host, frame, flown):
    def reached(origins):
        rest = iter(origins)
        return len(list(takewhile(lambda step: step in rest, ("JFK", "LGA", "EWR"))))

    answer = frame.groupby("plane").origin.apply(reached)
    assert set(answer) == {0, 1, 2, 3}
    call = Call("funnel_by", Column("id"), Column("origin"), "JFK,LGA,EWR")
    by_key(answer, pa.int64()).check(host, Query(flown, (call,), Grouped("plane")))


@refused_in_a_context("cannot see an order")
def test_string_agg(host, frame, flown):
    answer = by_key(frame.groupby("plane").dest.agg(",".join), pa.string())
    answer.check(host, Query(flown, (Call("string_agg", Column("dest")),), Grouped("plane", order=("id",))))


@refused_in_a_context("cannot see an order")
def test_forward_fill_and_session_ids(host, frame, flown):
    planes = frame.groupby("plane")
    sessions = (~(planes.due.diff() <= pd.Timedelta(days=1))).groupby(frame.plane).cumsum()
    answer = Gives(column(planes.dep_delay.ffill(), pa.int64()), column(sessions, pa.int64()))
    calls = Call("forward_fill", Column("dep_delay")), Call("session_id", Column("due"), "1 day")
    answer = Fails("'OVER'") if host.title == "Pig" else answer
    answer.check(host, Query(flown, calls, Windowed(None, 0, "plane")))


@pytest.fixture(scope="module")
def sketches():
    """Each host's states by month, for the hosts after it."""
    return {}


def test_sketches_roll_up_across_hosts(host, frame, flown, sketches):
    states = host.run(Query(flown, (Call("approx_count_distinct_state", Column("tailnum")),), Grouped("month")))
    sketches[host.title] = [
        state for _, state in sorted(zip(*(each.to_pylist() for each in states.columns), strict=True))
    ]
    direct = host.run(Query(flown, (Call("approx_count_distinct", Column("tailnum")),), Grouped())).column(0)
    assert direct[0].as_py() == pytest.approx(frame.tailnum.nunique(), rel=0.05)
    for january, _ in sketches.values():
        mixed = pa.table({"id": [0, 1], "state": [january, sketches[host.title][1]]})
        Gives(direct).check(host, Query(mixed, (Call("approx_count_distinct_merge", Column("state")),), Grouped()))


@refused_in_a_context("named arguments|Unsupported function argument")
def test_mask_with_a_default_and_a_secret(host, frame, flown):
    def masked(keep):
        return column(frame.tailnum.map(lambda n: "*" * (len(n) - keep) + n[-keep:], na_action="ignore"), pa.string())

    tail = Column("tailnum")
    two = Call("mask", tail, 2) if host.title in ("SQLite", "Pig") else Call("mask", tail, keep=2)
    Gives(masked(4), masked(2)).check(host, Query(flown, (Call("mask", tail), two), PerRow()))
    too_short = Query(flown.slice(0, 1), (Call("mask", tail, 9),), PerRow())
    Fails("too short to mask", without=frame.tailnum[0]).check(host, too_short)


def test_a_pattern_that_is_a_column(host, frame, flown):
    answer = [bool(re.search(pattern, plane)) for plane, pattern in zip(frame.plane, frame.pattern, strict=True)]
    assert 0 < sum(answer) < len(answer)
    call = Call("matches", Column("plane"), Column("pattern"))
    Gives(pa.array(answer)).check(host, Query(flown, (call,), PerRow()))


@contextmanager
def airports(names):
    class Request(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            keys = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({key: names[key] for key in keys if key in names}).encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Request) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_service(host, frame, flown):
    source = importlib.metadata.distribution("nycflights13").locate_file("nycflights13/data/airports.csv")
    names = pd.read_csv(source).set_index("faa").name.to_dict()
    answer = frame.dest.head(500).map(names)
    assert answer.isna().any()
    with airports(names) as url:
        asked = Query(flown.slice(0, 500), (Call("try_look_up", Column("dest"), url),), PerRow())
        Gives(column(answer, pa.string())).check(host, asked)


def test_cosine_similarity(host):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 200, 100)).astype("float32")
    answer = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    vectors = pa.table({"id": range(200), "a": list(a), "b": list(b)})
    found = host.run(Query(vectors, (Call("cosine_similarity", Column("a"), Column("b")),), PerRow()))
    assert found.sort_by(found.column_names[0]).column(1).to_pylist() == pytest.approx(answer, abs=1e-6)


def test_uuids_and_months(host, frame):
    def first_uuid(at):
        return str(uuid.UUID(int=int(at.timestamp()) * 1000 << 80 | 7 << 76 | 1 << 63))

    some, due = frame.iloc[::100].reset_index(drop=True), Column("due")
    given = pa.table({"id": some.index, "due": some.due})
    later = pa.array(some.due + pd.DateOffset(months=13))
    made = Call("first_uuid_at", due)
    calls = made, Call("first_uuid_at", Call("uuid_time", made)), Call("period_end", due, "1 year 1 month")
    Gives(*[column(some.due.map(first_uuid), pa.string())] * 2, later).check(host, Query(given, calls, PerRow()))


def test_an_enum_and_a_histogram(host, frame, flown):
    delay, known = Column("dep_delay"), frame.dep_delay.dropna()
    classes = pd.cut(frame.dep_delay, [-np.inf, -1, 14, np.inf], labels=["Early", "On time", "Late"])
    calls = Call("punctuality", delay), Call("is_late", Call("punctuality", delay))
    answer = Gives(column(classes, pa.string()), column(frame.dep_delay >= 15, pa.bool_()))
    answer.check(host, Query(flown, calls, PerRow()))
    counts = pa.array([sorted((known // 60 * 60).value_counts().items())], pa.map_(pa.int64(), pa.int64()))
    Gives(counts).check(host, Query(flown, (Call("histogram", delay, 60),), Grouped()))


def test_an_address_in_a_network(host):
    addresses, network = ["10.1.2.3", "10.128.0.0", "11.0.0.0", "::1"], "10.0.0.0/9"
    answer = [ipaddress.ip_address(address) in ipaddress.ip_network(network) for address in addresses]
    given = pa.table({"id": range(4), "address": addresses})
    Gives(pa.array(answer)).check(host, Query(given, (Call("in_network", Column("address"), network),), PerRow()))


def test_a_json_document(host):
    order = json.dumps({"note": "é", "lines": [{"cents": 250, "quantity": 2}, {"quantity": 1, "cents": 99}]})
    call = Call("json_extract", Call("order_summary", Column("document")), "$.cents")
    Gives(pa.array(["599"])).check(host, Query(pa.table({"id": [0], "document": [order]}), (call,), PerRow()))

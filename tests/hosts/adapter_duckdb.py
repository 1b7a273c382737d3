"""The conformance suite in DuckDB's Python package, with the v2 extension."""

import threading
from contextlib import contextmanager
from dataclasses import replace
from typing import ClassVar

import duckdb
from conformance.cases import CASES
from conformance.clauses import PLACES
from conformance.host import Delegation, Difference, Lack, Leniency, QueryFailed, Refusal
from conformance.sql import Dialect, SqlHost
from udf_hosts.in_duckdb import OFFLINE, DuckDB, connect, load  # noqa: F401
from udf_hosts.query import Lateral


@contextmanager
def interrupted(connection, every):
    """Interrupts the connection at intervals of `every` seconds, until the block ends."""
    done = threading.Event()

    def interrupt():
        while not done.wait(every):
            connection.interrupt()

    (thread := threading.Thread(target=interrupt)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def streaming(place, call):
    """The first results of a place's functions, and whether they came before the input had all been read."""
    sql = (
        f"CREATE SEQUENCE fresh; CREATE TABLE fresh_rows AS SELECT [[{call} AS r#]] "
        "FROM (SELECT nextval('fresh') AS n FROM range(100000)) LIMIT 3; "
        "SELECT *, currval('fresh') < 100000 FROM fresh_rows"
    )
    return replace(PLACES[place], name=f"streaming-{place}", title="streaming", sql=sql)


IN_BOTH_FILES = (
    Difference(
        ("streaming-running",),
        "The rows are the same, but DuckDB reads all the input first, as for its own `median`.",
    ),
    Lack(("within-group", "ignore-nulls", "window-ignore-nulls", "window-ignore-nulls-inside", "window-respect-nulls")),
    Refusal(
        ("table-lateral", "table-correlated"),
        "A table function in `FROM` takes only constants. Write `SELECT unnest(f(column))`.",
        "does not support lateral join column parameters",
    ),
)


class Adapter(DuckDB, SqlHost):
    title = "DuckDB"
    dialects = (
        Dialect(
            tuple(name for name, case in CASES.items() if isinstance(case.query.shape, Lateral)),
            "A table function in `FROM` takes only constants. Write `SELECT unnest(f(column))`.",
        ),
    )
    leniencies = (
        Leniency(
            ("unordered", "unordered-window"),
            "DuckDB does not show a function its `ORDER BY`. With none, the rows come in any order, as for `string_agg`.",
        ),
    )
    delegations = (
        Delegation(tuple(name for name in CASES if name.startswith("ordered")), "DuckDB sorts the rows."),
        Delegation(("distinct", "distinct-two-arguments"), "DuckDB drops the repeats."),
        Delegation(("filter", "filter-is-not-null"), "DuckDB drops the rows."),
    )
    own_places = (
        streaming("select", "{f(n)}"),
        streaming("running", "{f(n) OVER (ROWS UNBOUNDED PRECEDING)}"),
    )
    clauses = (
        *IN_BOTH_FILES,
        Refusal(
            ("index",),
            "DuckDB cannot run a function of the v2 file for an index. Load the v1 file, or index a stored column.",
            'Cannot use "suite_.*" in this context',
        ),
    )
    twins: ClassVar = {
        "count_to": ("generate_series(1, $)", "generate_series"),
        "table_by_arrow": ("generate_series(2, $)", "generate_series"),
    }

    def load(self, name, table):
        self.connection.from_arrow(table).create(name)

    def execute(self, sql):
        try:
            return self.connection.execute(sql).fetchall()
        except duckdb.Error as error:
            raise QueryFailed(str(error)) from error

    def respelled(self, place, sql):
        return sql.replace("v -> ", "lambda v: ")

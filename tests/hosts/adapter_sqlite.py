"""The conformance suite in SQLite, through apsw."""

import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import apsw
import pyarrow as pa
from conformance.host import Leniency, QueryFailed, Refusal
from conformance.sql import SqlHost


def library(dist):
    return next(path for path in dist.glob("libsuite.*") if path.suffix in (".so", ".dylib"))


def connect(*libraries):
    connection = apsw.Connection(":memory:")
    connection.enable_load_extension(True)
    for path in libraries:
        connection.load_extension(str(path))
    return connection


def stored(value):
    """A value in the form that docs/sqlite.md gives it."""
    match value:
        case bool():
            return int(value)
        case Decimal() if value.as_tuple().exponent < 0:
            return f"{value:f}"
        case int() | Decimal():
            return int(value) if -(2**63) <= value < 2**63 else str(value)
        case datetime() | date() | time():
            return str(value)
        case timedelta():
            return f"{value.total_seconds():f}".rstrip("0").rstrip(".") + " seconds"
        case list() | dict():
            return json.dumps(value, separators=(",", ":"))
    return value


def stored_column(column):
    return [stored(value) for value in column.to_pylist(maps_as_pydicts="strict")]


def as_arrow(values):
    """A column whose type says which classes its values are in."""
    classes = {type(value) for value in values if value is not None}
    return pa.array(values if len(classes) <= 1 else [repr(value) for value in values])


class Adapter(SqlHost):
    title = "SQLite"
    refusals = (
        Refusal(
            ("aggregate-constant-no-rows",),
            "A group or frame with no rows is an error, since SQLite passes constants only with a row.",
            "has no result for no rows",
        ),
        Refusal(
            ("distinct-two-arguments",),
            "SQLite allows it only with one argument.",
            "DISTINCT aggregates must have exactly one argument",
        ),
    )
    leniencies = (
        Leniency(
            ("constant-from-column", "type-from-column"),
            "A scalar takes a column for a constant, and runs `new` for each different value.",
        ),
    )

    def __init__(self, dist, udf, folder):
        super().__init__(dist, udf, folder)
        self.connection = connect(library(dist))

    def run(self, query):
        names = query.table.column_names
        self.connection.execute(f"DROP TABLE IF EXISTS input; CREATE TABLE input({', '.join(names)})")
        with self.connection:
            rows = zip(*map(stored_column, query.table.columns), strict=True)
            self.connection.executemany(f"INSERT INTO input VALUES ({', '.join('?' * len(names))})", rows)
        try:
            rows = self.connection.execute(self.sql(query, "input")).fetchall()
        except apsw.SQLError as error:
            raise QueryFailed(str(error)) from None
        return pa.table({str(position): as_arrow(column) for position, column in enumerate(zip(*rows, strict=True))})

    def holds(self, answer):
        return as_arrow(stored_column(answer))

    def close(self):
        self.connection.close()

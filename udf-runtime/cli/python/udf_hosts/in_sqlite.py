"""SQLite, through apsw or else Python's own module."""

# mypy: disable-error-code="import-untyped"

import importlib
import importlib.util
import json
import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from .host import Missing, Packages, QueryFailed
from .query import Query
from .sql import SqlHost

DRIVER = importlib.import_module("apsw" if importlib.util.find_spec("apsw") else "sqlite3")


def connect(*libraries: Path) -> Any:
    connection = DRIVER.Connection(":memory:")
    if not hasattr(connection, "enable_load_extension"):
        raise Missing("this Python's sqlite3 cannot load extensions; `pip install apsw`")
    connection.enable_load_extension(True)
    for path in libraries:
        connection.load_extension(str(path))
    return connection


def stored(value: Any) -> Any:
    """A value in the form that docs/hosts/sqlite.md gives it."""
    match value:
        case bool():
            return int(value)
        case Decimal() if int(value.as_tuple().exponent) < 0:
            return f"{value:f}"
        case int() | Decimal():
            return int(value) if -(2**63) <= value < 2**63 else str(value)
        case datetime() | date() | time():
            return str(value)
        case timedelta():
            return f"{Decimal(value // timedelta(microseconds=1)).scaleb(-6):f}".rstrip("0").rstrip(".") + " seconds"
        case list() | dict():
            return json.dumps(value, separators=(",", ":"), default=stored)
    return value


def stored_column(column: pa.Array) -> list[Any]:
    return [stored(value) for value in column.to_pylist(maps_as_pydicts="strict")]


def as_arrow(values: Sequence[Any]) -> pa.Array:
    """A column whose type says which classes its values are in."""
    classes = {type(value) for value in values if value is not None}
    return pa.array(values if len(classes) <= 1 else [repr(value) for value in values])


class SQLite(SqlHost):
    def __init__(self, packages: Packages, folder: Path) -> None:
        super().__init__(packages, folder)
        self.connection = connect(packages.library)

    def load(self, name: str, table: pa.Table) -> None:
        names = table.column_names
        self.connection.execute(f"DROP TABLE IF EXISTS {name}")
        self.connection.execute(f"CREATE TABLE {name}({', '.join(names)})")
        with self.connection:
            rows = zip(*map(stored_column, table.columns), strict=True)
            self.connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(names))})", rows)

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            return list(self.connection.execute(sql, values))
        except DRIVER.Error as error:
            raise QueryFailed(str(error)) from None

    def run(self, query: Query) -> pa.Table:
        self.load("input", query.table)
        rows = self.execute(self.sql(query, "input"))
        return pa.table({str(position): as_arrow(column) for position, column in enumerate(zip(*rows, strict=True))})

    def list_literal(self, numbers: list[Any]) -> str:
        return f"'{numbers}'"

    def holds(self, answer: pa.Array) -> pa.Array:
        return as_arrow(stored_column(answer))

    def close(self) -> None:
        self.connection.close()

    def can_hold(self, value: object, is_inside: bool = False) -> bool:
        """SQLite has no NaN, and JSON no infinity or bytes."""
        if isinstance(value, dict | list | tuple):
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            return all(self.can_hold(part, True) for part in parts)
        if isinstance(value, float):
            return math.isfinite(value) if is_inside else not math.isnan(value)
        return not (is_inside and isinstance(value, bytes))

    def keeps_type(self, arrow: pa.DataType) -> bool:
        return arrow in (pa.int64(), pa.float64(), pa.string(), pa.binary())

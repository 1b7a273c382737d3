"""DuckDB's Python package."""

# mypy: disable-error-code="import-untyped"

from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from .host import Packages, QueryFailed
from .query import Call, Query
from .sql import SqlHost

OFFLINE = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def load(path: Path) -> str:
    return "LOAD '" + str(path).replace("'", "''") + "'"


def connect(*extensions: Path, **settings: Any) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={**OFFLINE, "allow_unsigned_extensions": "true", **settings})
    connection.execute("SET TimeZone = 'UTC'")
    for extension in extensions:
        connection.execute(load(extension))
    return connection


def with_durations(column: pa.ChunkedArray) -> Any:
    """DuckDB has one type for durations and calendar intervals, and exports it as the latter."""
    if not pa.types.is_interval(column.type):
        return column
    spans = column.to_pylist()
    if any(span.months or abs(span.days) > 100_000 for span in spans if span):
        return column
    return pa.array([span and span.days * 86_400 * 10**9 + span.nanoseconds for span in spans], pa.duration("ns"))


class DuckDB(SqlHost):
    suffix = "duckdb_extension"

    def __init__(self, packages: Packages, folder: Path) -> None:
        super().__init__(packages, folder)
        self.connection = connect(packages.file(f"{packages.name.lower()}.{self.suffix}"), threads=4)

    def lateral(self, call: Call, columns: tuple[str, ...], table: str) -> str:
        results = [f"f.{self.identifier(name)}" for name in columns] if columns[1:] else ["f"]
        return f"SELECT id, {', '.join(results)} FROM (SELECT t.id, unnest({self.call(call)}) AS f FROM {table} AS t)"

    def run(self, query: Query) -> pa.Table:
        # A TIMESTAMPTZ has no zone of its own, so the session takes the column's.
        zones = [field.type.tz for field in query.table.schema if pa.types.is_timestamp(field.type) and field.type.tz]
        self.connection.execute("SET TimeZone = ?", [zones[0] if zones else "UTC"])
        self.connection.register("source", query.table)
        try:
            result = self.connection.sql(self.sql(query, "source")).to_arrow_table()
        except duckdb.Error as error:
            raise QueryFailed(str(error)) from error
        return pa.table(list(map(with_durations, result.columns)), names=result.column_names)

    def close(self) -> None:
        self.connection.close()

"""The conformance suite in DuckDB's Python package, with the v2 extension."""

import duckdb
import pyarrow as pa
from conformance.host import QueryFailed
from conformance.sql import SqlHost

OFFLINE = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def load(path):
    return "LOAD '" + str(path).replace("'", "''") + "'"


def connect(*extensions, **settings):
    connection = duckdb.connect(config={**OFFLINE, "allow_unsigned_extensions": "true", **settings})
    connection.execute("SET TimeZone = 'UTC'")
    for extension in extensions:
        connection.execute(load(extension))
    return connection


def with_durations(column):
    """DuckDB has one type for durations and calendar intervals, and exports it as the latter."""
    if not pa.types.is_interval(column.type):
        return column
    spans = column.to_pylist()
    assert not any(span.months for span in spans if span)
    return pa.array([span and span.days * 86_400 * 10**9 + span.nanoseconds for span in spans], pa.duration("ns"))


class Adapter(SqlHost):
    title = "DuckDB"
    file = "suite.duckdb_extension"

    def __init__(self, dist, udf, folder):
        super().__init__(dist, udf, folder)
        self.connection = connect(dist / self.file, threads=4)

    def lateral(self, call, columns, table):
        results = [f"f.{name}" for name in columns] if columns[1:] else ["f"]
        return f"SELECT id, {', '.join(results)} FROM (SELECT t.id, unnest({self.call(call)}) AS f FROM {table} AS t)"

    def run(self, query):
        # A TIMESTAMPTZ has no zone of its own, so the session takes the column's.
        zones = [field.type.tz for field in query.table.schema if pa.types.is_timestamp(field.type) and field.type.tz]
        self.connection.execute("SET TimeZone = ?", [zones[0] if zones else "UTC"])
        self.connection.register("source", query.table)
        try:
            result = self.connection.sql(self.sql(query, "source")).to_arrow_table()
        except duckdb.Error as error:
            raise QueryFailed(str(error)) from error
        return pa.table(list(map(with_durations, result.columns)), names=result.column_names)

    def close(self):
        self.connection.close()

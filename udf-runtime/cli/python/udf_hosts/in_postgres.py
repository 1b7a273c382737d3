"""PostgreSQL, through psycopg."""

# mypy: disable-error-code="import-untyped"

import json
import struct
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import psycopg
import pyarrow as pa
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.array import ArrayBinaryLoader
from psycopg.types.composite import RecordBinaryLoader
from psycopg.types.string import TextBinaryLoader

from .host import Packages, QueryFailed
from .postgres_server import Server
from .query import Call, Query
from .sql import SqlHost

# A `numeric` result has no precision or scale of its own.
NUMERIC = pa.decimal256(76, 38)
SAME = {
    "bool": pa.bool_(),
    "int2": pa.int16(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float32(),
    "float8": pa.float64(),
    "numeric": NUMERIC,
    "bytea": pa.binary(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
}
WIDER = {"int8": "int2", "uint8": "int2", "uint16": "int4", "uint32": "int8", "uint64": "numeric"}


def is_json(arrow: pa.DataType) -> bool:
    """Maps and bags of bags are `jsonb`."""
    is_list = pa.types.is_nested(arrow) and not pa.types.is_struct(arrow)
    return bool(
        pa.types.is_map(arrow)
        or (is_list and pa.types.is_nested(arrow.value_type) and not pa.types.is_struct(arrow.value_type))
    )


def scalar_type(arrow: pa.DataType) -> str:
    if pa.types.is_dictionary(arrow):
        return scalar_type(arrow.value_type)
    if pa.types.is_decimal(arrow):
        return f"numeric({arrow.precision}, {arrow.scale})"
    if pa.types.is_timestamp(arrow):
        return "timestamptz" if arrow.tz else "timestamp"
    kinds = {"binary": "bytea", "duration": "interval", "time": "time"}
    by_kind = next((name for kind, name in kinds.items() if kind in str(arrow)), "text")
    return WIDER.get(str(arrow)) or next((name for name, same in SAME.items() if same == arrow), by_kind)


def json_value(value: Any, arrow: pa.DataType) -> Any:
    """As docs/hosts/postgres.md says that a value is passed inside `jsonb`."""
    match value:
        case None | bool() | int() | float() | str():
            return value
        case list() if pa.types.is_map(arrow):
            return {key: json_value(item, arrow.item_type) for key, item in value}
        case list():
            return [json_value(item, arrow.value_type) for item in value]
        case dict():
            return {field.name: json_value(value[field.name], field.type) for field in arrow}
        case timedelta():
            return f"{Decimal(value // timedelta(microseconds=1)).scaleb(-6):f} seconds"
    return value.hex() if isinstance(value, bytes) else str(value)


def spelled(value: Any, arrow: pa.DataType) -> str | None:
    """What the type's input function takes."""

    def part(item: Any, inner: pa.DataType, null: str) -> str:
        text = spelled(item, inner)
        return null if text is None else '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

    match value:
        case None:
            return None
        case _ if is_json(arrow):
            return json.dumps(json_value(value, arrow))
        case list():
            return "{" + ",".join(part(item, arrow.value_type, "NULL") for item in value) + "}"
        case dict():
            return "(" + ",".join(part(value[field.name], field.type, "") for field in arrow) + ")"
        case timedelta():
            seconds, sign = abs(value) // timedelta(seconds=1), "-" * (value.days < 0)
            return f"{sign}{seconds // 3600}:{seconds // 60 % 60}:{seconds % 60}.{abs(value).microseconds:06}"
    return "\\x" + value.hex() if isinstance(value, bytes) else str(value)


class JsonbLoader(Loader):
    format = psycopg.pq.Format.BINARY

    def load(self, data: Buffer) -> str:
        return bytes(data[1:]).decode()


class IntervalLoader(Loader):
    format = psycopg.pq.Format.BINARY

    def load(self, data: Buffer) -> Any:
        microseconds, days, months = struct.unpack("!qii", data)
        if months or abs(days) > 100_000:
            return f"{months} months {days} days {Decimal(microseconds).scaleb(-6):f} seconds"
        return timedelta(days=days, microseconds=microseconds)


class UuidLoader(Loader):
    format = psycopg.pq.Format.BINARY

    def load(self, data: Buffer) -> str:
        digits = bytes(data).hex()
        return "-".join(digits[start:end] for start, end in ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32)))


class Postgres(SqlHost):
    def __init__(self, packages: Packages, folder: Path) -> None:
        super().__init__(packages, folder)
        packages.file("postgres/*.control")
        self.server = Server()
        self.connection = self.server.connect()
        self.composites: dict[pa.DataType, str] = {}
        self.loaded: pa.Table | None = None
        for name, loader in (("jsonb", JsonbLoader), ("interval", IntervalLoader), ("uuid", UuidLoader)):
            self.connection.adapters.register_loader(name, loader)
        self.add(packages)

    def add(self, packages: Packages) -> None:
        if (loaded := self.server.load(packages.dist, packages.name)).returncode:
            raise RuntimeError(loaded.stderr)

    def sql_type(self, arrow: pa.DataType) -> str:
        if is_json(arrow):
            return "jsonb"
        if not pa.types.is_struct(arrow):
            return f"{self.sql_type(arrow.value_type)}[]" if pa.types.is_nested(arrow) else scalar_type(arrow)
        if arrow not in self.composites:
            fields = ", ".join(f"{self.identifier(field.name)} {self.sql_type(field.type)}" for field in arrow)
            self.composites[arrow] = f"composite{len(self.composites)}"
            self.execute(f"CREATE TYPE {self.composites[arrow]} AS ({fields})")
        return self.composites[arrow]

    def arrow_type(self, oid: int) -> pa.DataType:
        """It also tells psycopg how to read a type that it does not know."""
        catalogue = "SELECT typname, typtype::text, typelem, typrelid FROM pg_type WHERE oid = %s"
        [(name, kind, element, relation)] = self.execute(catalogue, [oid])
        if element:
            self.connection.adapters.register_loader(oid, ArrayBinaryLoader)
            return pa.list_(self.arrow_type(element))
        if relation:
            self.connection.adapters.register_loader(oid, RecordBinaryLoader)
            fields = "SELECT attname, atttypid FROM pg_attribute WHERE attrelid = %s AND attnum > 0 ORDER BY attnum"
            return pa.struct([(field, self.arrow_type(ty)) for field, ty in self.execute(fields, [relation])])
        if kind == "e":
            self.connection.adapters.register_loader(oid, TextBinaryLoader)
        return pa.duration("us") if name == "interval" else SAME.get(name, pa.string())

    def load(self, name: str, table: pa.Table) -> None:
        columns = ", ".join(f"{field.name} {self.sql_type(field.type)}" for field in table.schema)
        self.execute(f"DROP TABLE IF EXISTS {name}; CREATE UNLOGGED TABLE {name} ({columns})")
        texts = [[spelled(value, column.type) for value in column.to_pylist()] for column in table.columns]
        try:
            with self.connection.cursor().copy(f"COPY {name} FROM STDIN".encode()) as copy:
                for row in zip(*texts, strict=True):
                    copy.write_row(row)
        except psycopg.Error as error:
            raise QueryFailed(str(error)) from None

    def cursor(self, sql: str, values: Sequence[Any] | None = None, binary: bool = False) -> psycopg.Cursor[Any]:
        try:
            return self.connection.execute(sql.encode(), values, binary=binary)
        except psycopg.Error as error:
            raise QueryFailed(str(error)) from error

    def execute(self, sql: str, values: Sequence[Any] | None = None) -> list[Any]:
        cursor = self.cursor(sql, values)
        return cursor.fetchall() if cursor.description else []

    def run(self, query: Query) -> pa.Table:
        # A `timestamptz` has no zone of its own, so the session takes the column's.
        zones = [field.type.tz for field in query.table.schema if pa.types.is_timestamp(field.type) and field.type.tz]
        zone = zones[0] if zones else "UTC"
        self.execute(f"SET TIME ZONE {'INTERVAL ' * (zone[0] in '+-')}{self.text_literal(zone)}")
        if query.table is not self.loaded:
            self.loaded = None
            self.load("input", query.table)
            self.loaded = query.table
        sql = self.sql(query, "input")
        # Loaders must be known before the rows come.
        types = [
            self.arrow_type(it.type_code) for it in self.cursor(f"SELECT * FROM ({sql}) AS q LIMIT 0").description or []
        ]
        cursor = self.cursor(sql, binary=True)
        columns = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(types)
        return pa.table(
            [self.column(*pair) for pair in zip(columns, types, strict=True)], [*map(str, range(len(types)))]
        )

    def column(self, values: Sequence[Any], arrow: pa.DataType) -> pa.Array:
        if pa.types.is_duration(arrow) and any(isinstance(value, str) for value in values):
            return pa.array([value if isinstance(value, str) else json_value(value, arrow) for value in values])
        return pa.array(values, arrow)

    def lateral(self, call: Call, columns: tuple[str, ...], table: str) -> str:
        return super().lateral(call, tuple(name.lower() for name in columns), table)

    def list_literal(self, numbers: list[Any]) -> str:
        return f"ARRAY{numbers}" if numbers else "'{}'"

    def close(self) -> None:
        self.connection.close()
        self.server.stop()

    def can_hold(self, value: object) -> bool:
        """Text has no NUL, and times have no nanoseconds."""
        if isinstance(value, dict | list | tuple):
            return all(map(self.can_hold, [*value, *value.values()] if isinstance(value, dict) else value))
        has_nul = isinstance(value, str) and ("\0" in value or "\\u0000" in value)
        return not (has_nul or any(getattr(value, part, None) for part in ("nanosecond", "nanoseconds")))

    def keeps_type(self, arrow: pa.DataType) -> bool:
        return str(arrow) not in WIDER and not is_json(arrow)

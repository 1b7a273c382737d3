"""A query as standard SQL. An adapter overrides what its dialect spells differently."""

from collections.abc import Iterable
from typing import Any

from .host import Host, sql_name
from .query import Call, Column, Grouped, Lateral, PerRow, Query, Standalone, Windowed


class SqlHost(Host):
    quote = '"'

    def name(self, function: str) -> str:
        name = sql_name(self.packages, function)
        return name if name.isascii() and name.isidentifier() else self.identifier(name.lower())

    def identifier(self, name: str) -> str:
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def text_literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def list_literal(self, numbers: list[Any]) -> str:
        return repr(numbers)

    def expression(self, argument: object) -> str:
        match argument:
            case Column(name):
                return f"t.{name}"
            case Call():
                return self.call(argument)
            case None:
                return "NULL"
            case list():
                return self.list_literal(argument)
            case str():
                return self.text_literal(argument)
        return repr(argument)

    def call(self, call: Call, prefix: str = "") -> str:
        named = (f"{name} => {self.expression(argument)}" for name, argument in call.named.items())
        return f"{self.name(call.function)}({prefix}{', '.join([*map(self.expression, call.arguments), *named])})"

    def in_order(self, call: str, keys: str) -> str:
        return f"{call.removesuffix(')')} ORDER BY {keys})"

    def lateral(self, call: Call, columns: tuple[str, ...], table: str) -> str:
        return f"SELECT t.id, {', '.join(f'f.{self.identifier(name)}' for name in columns)} FROM {table} AS t, {self.call(call)} AS f"

    def standalone(self, call: Call, columns: tuple[str, ...]) -> str:
        return f"SELECT {', '.join(columns)} FROM {self.call(call)}"

    def sql(self, query: Query, table: str) -> str:
        """`table` is what to write after FROM."""

        def select(expressions: Iterable[str]) -> str:
            results = [f"{expression} AS r{position}" for position, expression in enumerate(expressions)]
            return f"SELECT {', '.join(([f't.{query.key}'] if query.key else []) + results)} FROM {table} AS t"

        match query.shape:
            case PerRow():
                return select(map(self.call, query.calls))
            case Grouped(by, distinct, condition, order):
                only = f" FILTER (WHERE t.{condition})" if condition else ""
                calls = [self.call(call, "DISTINCT " if distinct else "") for call in query.calls]
                if order:
                    calls = [self.in_order(call, ", ".join(f"t.{key}" for key in order)) for call in calls]
                return select(call + only for call in calls) + (f" GROUP BY t.{by}" if by else "")
            case Windowed() as window:
                return select(f"{self.call(call)} OVER ({over(window)})" for call in query.calls)
            case Lateral(columns):
                return self.lateral(query.calls[0], columns, table)
            case Standalone(columns, limit):
                return self.standalone(query.calls[0], columns) + (f" LIMIT {limit}" if limit else "")


def over(window: Windowed) -> str:
    partition = f"PARTITION BY t.{window.partition} " if window.partition else ""
    if window.start is None and window.end is None:
        return partition
    start, end = bound(window.start, "PRECEDING"), bound(window.end, "FOLLOWING")
    return f"{partition}ORDER BY t.{window.order} {window.unit} BETWEEN {start} AND {end}"


def bound(offset: int | None, side: str) -> str:
    if offset is None:
        return f"UNBOUNDED {side}"
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"

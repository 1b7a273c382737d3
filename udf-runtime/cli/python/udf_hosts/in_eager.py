"""Queries as calls of the wheel's `eager`, on Arrow arrays. Grouping and framing are done here."""

# mypy: disable-error-code="import-untyped"

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .host import ModuleHost, QueryFailed
from .query import Call, Column, Grouped, Lateral, PerRow, Query, Standalone, Windowed


class Eager(ModuleHost):
    def run(self, query: Query) -> pa.Table:
        try:
            columns = list(self.columns(query))
        except (TypeError, ValueError, RuntimeError) as error:
            raise QueryFailed(str(error)) from error
        return pa.table(columns, names=list(map(str, range(len(columns)))))

    def columns(self, query: Query) -> Iterator[Any]:
        table, calls = query.table, query.calls
        match query.shape:
            case PerRow():
                yield from (table["id"], *(self.for_each_row(call, table) for call in calls))
            case Grouped(by=by) as shape:
                ordered = (
                    table.sort_by(
                        [
                            (
                                key.split()[0],
                                "descending" if "DESC" in key else "ascending",
                                "at_end" if "LAST" in key else "at_start",
                            )
                            for key in shape.order
                        ]
                    )
                    if shape.order
                    else table
                )
                groups = list(partitions(ordered, by))
                if by:
                    yield pa.chunked_array([chunk for rows in groups for chunk in rows[by][:1].chunks], table[by].type)
                yield from (joined([self.array(call, kept(rows, call, shape)) for rows in groups]) for call in calls)
            case Windowed() as window:
                groups = list(partitions(table.sort_by(window.order), window.partition))
                yield joined([rows["id"].combine_chunks() for rows in groups])
                yield from (
                    joined([part for rows in groups for part in self.framed(call, rows, window)]) for call in calls
                )
            case Lateral(columns=names):
                lists = self.for_each_row(calls[0], table)
                yield from (table["id"].take(pc.list_parent_indices(lists)), *spread(pc.list_flatten(lists), names))
            case Standalone(columns=names, limit=limit):
                yield from spread(pc.list_flatten(self.array(calls[0], table))[:limit], names)

    def arguments(self, call: Call, rows: pa.Table) -> tuple[list[Any], dict[str, Any]]:
        def value(argument: object) -> object:
            if isinstance(argument, Call):
                return self.for_each_row(argument, rows)
            return rows[argument.name] if isinstance(argument, Column) else argument

        return list(map(value, call.arguments)), {name: value(argument) for name, argument in call.named.items()}

    def public(self, call: Call, rows: pa.Table, prefix: str = "") -> Any:
        eager = getattr(self.library, self.library._library.RECORD["forms"]["eager"])
        placed, named = self.arguments(call, rows)
        return getattr(eager, prefix + self.python_name(call.function))(*placed, **named)

    def array(self, call: Call, rows: pa.Table) -> pa.Array:
        """The one result of an aggregate, or of a call on constants. As a Python value, it would have no type to check."""
        eager = self.library._eager
        usual, eager.call = eager.call, eager.arrow
        try:
            return self.public(call, rows)
        finally:
            eager.call = usual

    def for_each_row(self, call: Call, rows: pa.Table) -> Any:
        if any(isinstance(argument, Call | Column) for argument in (*call.arguments, *call.named.values())):
            return self.public(call, rows)
        return joined([self.array(call, rows) for _ in range(max(len(rows), 1))])[: len(rows)]

    def framed(self, call: Call, rows: pa.Table, window: Windowed) -> Iterator[pa.Array]:
        if (window.start, window.end) == (None, None):
            yield self.array(call, rows).take([0] * len(rows))
        elif (window.start, window.end, window.unit) == (None, 0, "ROWS"):
            yield from self.public(call, rows, "cum_").chunks
        else:
            places = rows[window.order].to_pylist() if window.unit == "RANGE" else range(len(rows))
            for place in places:
                first = 0 if window.start is None else bisect_left(places, place + window.start)
                last = len(rows) if window.end is None else bisect_right(places, place + window.end)
                yield self.array(call, rows.slice(first, max(last - first, 0)))


def joined(arrays: list[pa.Array]) -> pa.ChunkedArray:
    return pa.chunked_array(arrays, None if arrays else pa.null())


def partitions(table: pa.Table, key: str | None) -> Iterator[pa.Table]:
    if key is None:
        yield table
        return
    numbered = pa.table({"key": table[key], "row": pa.array(range(len(table)), pa.int64())})
    whole = table.combine_chunks()
    for rows in numbered.group_by("key", use_threads=False).aggregate([("row", "list")])["row_list"]:
        yield whole.take(rows.values)


def kept(rows: pa.Table, call: Call, shape: Grouped) -> pa.Table:
    if shape.filter:
        rows = rows.filter(rows[shape.filter])
    names = [argument.name for argument in call.arguments if isinstance(argument, Column)]
    return rows.group_by(names, use_threads=False).aggregate([]) if shape.distinct else rows


def spread(rows: Any, names: tuple[str, ...]) -> list[Any]:
    return list(rows.flatten()) if len(names) > 1 else [rows]

"""Queries as Polars expressions, made by the wheel's module."""

# mypy: disable-error-code="import-untyped"

from collections.abc import Callable
from typing import Any

import polars as pl
import pyarrow as pa

from .host import ModuleHost, QueryFailed
from .query import Call, Column, Grouped, Lateral, PerRow, Query, Standalone, Windowed

PLACE = "place in the frame"

Kept = Callable[[pl.Expr, list[str]], pl.Expr]


class Polars(ModuleHost):
    def holds(self, answer: pa.Array) -> pa.Array:
        if hasattr(pl, "Map") or not pa.types.is_map(answer.type):
            return answer
        entry = pa.struct({"key": answer.type.key_type, "value": answer.type.item_type})
        return pa.array(answer.to_pylist(), pa.list_(entry))

    def run(self, query: Query) -> pa.Table:
        try:
            frame = self.plan(query)
            planned, result = frame.collect_schema(), frame.collect()
        except (pl.exceptions.PolarsError, TypeError) as error:
            raise QueryFailed(str(error)) from error
        if result.schema != planned:
            raise RuntimeError(f"Polars planned {planned} and gave {result.schema}")
        return result.to_arrow()

    def plan(self, query: Query) -> pl.LazyFrame:
        rows = pl.DataFrame(pl.from_arrow(query.table, rechunk=False)).lazy()
        kept = self.kept_rows(query.shape)
        is_running = isinstance(query.shape, Windowed) and (query.shape.start, query.shape.end) == (None, 0)
        calls = [
            self.expression(call, kept, "cum_" * is_running).alias(f"call {n}") for n, call in enumerate(query.calls)
        ]
        if isinstance(query.shape, Grouped) and (keys := query.shape.order):
            options: dict[str, Any] = {
                "descending": ["DESC" in key for key in keys],
                "nulls_last": ["LAST" in key for key in keys],
            }
            rows = rows.sort([key.split()[0] for key in keys], **options)
        match query.shape:
            case PerRow():
                return rows.select("id", *calls)
            case Grouped(by=None):
                return rows.select(calls)
            case Grouped(by=by):
                return rows.group_by(by).agg(calls)
            case Windowed(start=None, end=None | 0, partition=partition):
                return rows.select("id", *(call.over(partition) if partition else call for call in calls))
            case Windowed() as window:
                return sliding(rows, calls, window, far=query.table.num_rows)
            case Lateral(columns=columns):
                return exploded(rows.select("id", *calls), columns)
            case Standalone(columns=columns, limit=limit):
                return exploded(pl.LazyFrame().select(calls), columns).slice(0, limit)

    def expression(self, call: Call, kept: Kept, prefix: str = "") -> Any:
        columns = [argument.name for argument in call.arguments if isinstance(argument, Column)]

        def render(argument: object) -> object:
            match argument:
                case Column(name=name):
                    return kept(pl.col(name), columns)
                case Call():
                    return self.expression(argument, kept)
                # Plain text would name a column, in the places where one may stand.
                case str():
                    return pl.lit(argument)
            return argument

        named = {name: render(argument) for name, argument in call.named.items()}
        return getattr(self.library, prefix + self.python_name(call.function))(*map(render, call.arguments), **named)

    @staticmethod
    def kept_rows(shape: object) -> Kept:
        match shape:
            case Grouped(distinct=True):
                return lambda column, columns: column.filter(pl.struct(columns).is_first_distinct())
            case Grouped(filter=str(name)):
                return lambda column, _: column.filter(pl.col(name))
        return lambda column, _: column


def sliding(rows: pl.LazyFrame, calls: list[pl.Expr], window: Windowed, far: int) -> pl.LazyFrame:
    start, end = -far if window.start is None else window.start, far if window.end is None else window.end
    place = pl.col(window.order) if window.unit == "RANGE" else pl.int_range(pl.len())
    frames = [call.rolling(PLACE, period=f"{end - start + 1}i", offset=f"{start - 1}i") for call in calls]
    if window.partition:
        place, frames = place.over(window.partition), [frame.over(window.partition) for frame in frames]
    return rows.sort(window.order).with_columns(place.alias(PLACE)).select("id", *frames)


def exploded(lists: pl.LazyFrame, columns: tuple[str, ...]) -> pl.LazyFrame:
    rows = lists.explode("call 0", empty_as_null=False, keep_nulls=False)
    return rows.unnest("call 0") if len(columns) > 1 else rows

"""The conformance suite's queries as Polars expressions, made by the wheel's module."""

import polars as pl
import pyarrow as pa
import wheels
from conformance import clauses_polars
from conformance.cases import CASES
from conformance.host import Delegation, Difference, Host, Lack, Leniency, QueryFailed, Refusal, Release
from conformance.query import Call, Column, Grouped, Lateral, PerRow, Standalone, Windowed

PLACE = "place in the frame"


def cases_of(*features):
    return tuple(name for name, case in CASES.items() if case.feature in features)


class Adapter(Host):
    title = "Polars"
    releases = (
        Release(
            "Polars 1.44",
            ("polars==1.44.2", "polars-runtime-32==1.44.2"),
            refusals=(
                Refusal(
                    ("map-in", "keyed-map", "nested-everyday"),
                    "This Polars has no `Map`. No column fits a map parameter, and a map result is a list of `key` and `value`.",
                    "fits no overload",
                ),
            ),
            clauses=(
                Difference(
                    ("case-twice",),
                    "Ours gives the right rows, where this Polars fails on a row that `when` leaves out.",
                ),
                Lack(("list-hidden:parse_long",)),
            ),
        ),
    )
    refusals = (
        Refusal(
            cases=("table-limit",),
            why="A table function gives all its rows as one list, so a limit does not stop it early.",
            message="boom in next",
        ),
    )
    leniencies = (
        Leniency(cases=("panic-merge",), why="Each group and each frame is aggregated whole, so `merge` never runs."),
        Leniency(("unordered", "unordered-window"), "A frame always has an order, and the aggregate takes that."),
    )
    delegations = (
        Delegation(
            cases_of("`DISTINCT`", "`FILTER`"),
            "Call `unique()` or `filter()` on the argument, and Polars picks the rows.",
        ),
        Delegation(
            cases_of("running and sliding windows", "ordered aggregates over a window"),
            "Write `cum_name` for a running frame. `rolling` hands over each frame whole, so nothing slides: "
            "the time grows with the frame's size.",
        ),
        Delegation(cases_of("ordered aggregates, with an order in the call"), "Sort the frame, or each argument."),
    )
    clauses = (Lack(("case-twice", "coalesce", "guarded-group", "volatile-join-key")),)
    own_places = tuple(clauses_polars.PLACES)

    def __init__(self, dist, udf, folder):
        super().__init__(dist, udf, folder)
        self.library = wheels.module(dist)

    def holds(self, answer):
        if hasattr(pl, "Map") or not pa.types.is_map(answer.type):
            return answer
        entry = pa.struct({"key": answer.type.key_type, "value": answer.type.item_type})
        return pa.array(answer.to_pylist(), pa.list_(entry))

    def run(self, query):
        try:
            frame = self.plan(query)
            planned, result = frame.collect_schema(), frame.collect()
        except (pl.exceptions.ComputeError, TypeError) as error:
            raise QueryFailed(str(error)) from error
        assert result.schema == planned
        return result.to_arrow()

    def plan(self, query):
        rows = pl.from_arrow(query.table, rechunk=False).lazy()
        kept = self.kept_rows(query.shape)
        is_running = isinstance(query.shape, Windowed) and (query.shape.start, query.shape.end) == (None, 0)
        calls = [
            self.expression(call, kept, "cum_" * is_running).alias(f"call {n}") for n, call in enumerate(query.calls)
        ]
        if isinstance(query.shape, Grouped) and (keys := query.shape.order):
            options = {"descending": ["DESC" in key for key in keys], "nulls_last": ["LAST" in key for key in keys]}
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

    def expression(self, call, kept, prefix=""):
        columns = [argument.name for argument in call.arguments if isinstance(argument, Column)]

        def render(argument):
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
        return getattr(self.library, prefix + call.function)(*map(render, call.arguments), **named)

    @staticmethod
    def kept_rows(shape):
        match shape:
            case Grouped(distinct=True):
                return lambda column, columns: column.filter(pl.struct(columns).is_first_distinct())
            case Grouped(filter=str(name)):
                return lambda column, _: column.filter(pl.col(name))
        return lambda column, _: column


def sliding(rows, calls, window, far):
    start, end = -far if window.start is None else window.start, far if window.end is None else window.end
    place = pl.col(window.order) if window.unit == "RANGE" else pl.int_range(pl.len())
    frames = [call.rolling(PLACE, period=f"{end - start + 1}i", offset=f"{start - 1}i") for call in calls]
    if window.partition:
        place, frames = place.over(window.partition), [frame.over(window.partition) for frame in frames]
    return rows.sort(window.order).with_columns(place.alias(PLACE)).select("id", *frames)


def exploded(lists, columns):
    rows = lists.explode("call 0", empty_as_null=False, keep_nulls=False)
    return rows.unnest("call 0") if len(columns) > 1 else rows

"""Makes Polars run a call on the rows that the query says, and on each of them once.

Polars takes an elementwise plugin for a pure function that cannot fail. It moves one ahead of filters and joins, and runs
it once for a constant column, a partition or an entry of a Parquet dictionary. No flag says otherwise, but Polars judges
a call by its arguments too. So a call gets one more, which the plugin does not pass on.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from typing import Any

import polars
from polars.expr.struct import ExprStructNameSpace

from ._proxy import Proxy

# It lacks the tests of `meta` that follow.
IS_POLARS_1 = polars.__version__.startswith("1.")
# True of Polars 2.0.
_TESTS_ONLY_THE_LAST_STEP = IS_POLARS_1 or (polars.len() + 1).meta.is_row_separable()


def numbers() -> polars.Expr:
    """A value for each row. It streams, but it is not elementwise, so Polars neither moves it nor takes it for constant."""
    return polars.int_range(polars.len(), dtype=polars.get_index_type())


def is_constant(column: polars.Expr) -> bool:
    """Whether it is one value that owes nothing to the rows, unlike `len()` or a reduced column."""
    if IS_POLARS_1:
        parts = column.meta.pop()
        if not is_single(column) or column.meta.serialize(format="json").startswith('{"Agg"'):
            return False
        return all(map(is_constant, parts)) if parts else column.meta.is_literal()
    if not (is_single(column) and _is_surely(column.meta.is_row_separable)):
        return False
    return not _TESTS_ONLY_THE_LAST_STEP or all(is_constant(part) for part in column.meta.pop() if is_single(part))


def is_single(column: polars.Expr) -> bool:
    """Whether it is one value for the whole frame or group."""
    return _is_surely(lambda: _plans_one_value(column) if IS_POLARS_1 else column.meta.is_scalar())


def _plans_one_value(column: polars.Expr) -> bool:
    """Anything else becomes a list in a group. One that reads a column cannot be planned here, and so never counts."""
    if column.meta.root_names() or column.meta.has_multiple_outputs():
        return False
    rows, named = polars.LazyFrame(schema={"key": polars.Int64}), column.alias("value")
    return rows.group_by("key").agg(named).collect_schema()["value"] == rows.select(named).collect_schema()["value"]


def keeps_rows(column: polars.Expr) -> bool:
    """Whether it has a value for each row of the frame, or one for them all."""
    meta = column.meta
    return (
        meta.is_column_selection() or (not IS_POLARS_1 and _is_surely(meta.is_length_preserving)) or is_single(column)
    )


def _is_surely(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except polars.exceptions.PolarsError:
        # It would take a schema to tell, as it does for a selector.
        return False


def guarded(columns: Sequence[polars.Expr], request: object) -> list[polars.Expr]:
    """The arguments of a call that may fail, which Polars then treats as it does a strict cast."""
    call = (pickle.dumps(request), *(column.meta for column in columns))
    is_expanded = any(column.meta.has_multiple_outputs() for column in columns)

    def may_fail(position: int) -> polars.Expr:
        # If two calls had this in common, Polars would compute it apart from both. So each call has a number of its own.
        # The calls that a selector makes cannot, and have a null, which Polars never shares.
        # Polars 1 would also share it between two copies of one call, and so make a column of a group's one value.
        items = None if is_expanded or IS_POLARS_1 else [hash((call, position)) | 1]
        return polars.lit(items, polars.List(polars.Int64)).list.get(0)

    def without_removed(position: int, column: polars.Expr) -> polars.Expr:
        # In a group, `filter` and its like only hide values. `then` gathers the rest, and costs nothing elsewhere.
        return column if keeps_rows(column) else polars.when(may_fail(position).ne_missing(0)).then(column)

    kept = [without_removed(position, column) for position, column in enumerate(columns)]
    return [*kept, may_fail(len(columns))]


class VolatileExpr(Proxy):
    """A call of a `volatile` function."""

    def __getattr__(self, name: str) -> Any:
        return _VolatileStruct(self._forms[0]) if name == "struct" else super().__getattr__(name)


class _VolatileStruct(ExprStructNameSpace):
    def field(self, name: str | list[str], *more_names: str) -> polars.Expr:
        names = [*([name] if isinstance(name, str) else name), *more_names]
        if len(names) > 1 or not all(polars.col(only).meta.is_column() for only in names):
            raise polars.exceptions.InvalidOperationError(
                "Polars would call a volatile function again for each field of its struct; "
                "give the struct a column, and call the frame's `unnest`"
            )
        return super().field(name, *more_names)

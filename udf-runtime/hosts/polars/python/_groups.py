"""Gives an aggregate all its groups in one call, where that is safe.

Polars calls a plugin once for each group, which takes microseconds. On `implode`d arguments one call serves them all,
but Polars then copies each group, and the frames of `rolling` overlap: they would take rows times width of memory.
No expression can tell where it is used. So an aggregate has both forms, and gives the imploded one only to a method of
Polars that is known to have groups that do not overlap.
"""

from __future__ import annotations

import inspect
from typing import Any

import polars
from polars.dataframe.group_by import GroupBy
from polars.expr.list import ExprListNameSpace
from polars.lazyframe.group_by import LazyGroupBy

from . import _rows
from ._proxy import Proxy


def can_be_imploded(column: polars.Expr) -> bool:
    """Whether `implode` surely gives a list for each group. Inside `list.agg`, it does not for a literal series."""
    has_rows = _rows.keeps_rows(column) and not _rows.is_single(column)
    return has_rows or bool(column.meta.root_names()) or _rows.is_constant(column)


class AggregateExpr(Proxy):
    """A call of an aggregate in two forms: for each group, and for all groups at once."""

    def __getattr__(self, name: str) -> Any:
        if name == "_pyexpr":
            return self._forms[_is_wanted_for_disjoint_groups()]._pyexpr
        if name in ("over", "rolling", "cumulative_eval"):
            return getattr(self._forms[name == "over"], name)
        return super().__getattr__(name)


def _is_wanted_for_disjoint_groups() -> bool:
    """Looks at the methods of Polars that are now asking for the expression."""
    frame, lazy = inspect.currentframe(), None
    while frame and frame.f_globals.get("__name__", "").startswith(("polars.", __name__)):
        owner = frame.f_locals.get("self") if frame.f_code.co_name == "agg" else None
        if isinstance(owner, GroupBy | ExprListNameSpace):
            return True
        lazy, frame = owner if isinstance(owner, LazyGroupBy) else lazy, frame.f_back
    try:
        # `rolling` makes this class too, but always keeps its groups in order.
        return lazy is not None and lazy.agg().explain(optimized=False).startswith("AGGREGATE[maintain_order: false]")
    except Exception:  # noqa: BLE001 - the query itself will report it
        return False

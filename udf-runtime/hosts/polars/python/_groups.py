"""Gives an aggregate all its groups in one call, where that is safe.

Polars calls a plugin once for each group, which takes microseconds. On `implode`d arguments one call serves them all,
but Polars then copies each group, and the frames of `rolling` overlap: they would take rows times width of memory.
No expression can tell where it is used. So an aggregate has both forms, and gives the imploded one only to a method of
Polars that is known to have groups that do not overlap.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import polars
from polars.dataframe.group_by import GroupBy
from polars.expr.list import ExprListNameSpace
from polars.lazyframe.group_by import LazyGroupBy

from . import _rows


def can_be_imploded(column: polars.Expr) -> bool:
    """Whether `implode` surely gives a list for each group. Inside `list.agg`, it does not for a literal series."""
    has_rows = _rows.keeps_rows(column) and not _rows.is_single(column)
    return has_rows or bool(column.meta.root_names()) or _rows.is_constant(column)


class AggregateExpr(polars.Expr):
    """A call of an aggregate, or the result of a method or an operator of one."""

    def __init__(self, for_each: polars.Expr, for_all: polars.Expr) -> None:
        self._forms = for_each, for_all

    def __getattribute__(self, name: str) -> Any:
        if name == "_pyexpr":
            return self._forms[_is_wanted_for_disjoint_groups()]._pyexpr
        if name.startswith("_"):
            return super().__getattribute__(name)
        if name == "over":
            return self._forms[1].over
        found = getattr(self._forms[0], name)
        # The last two run the caller's own code.
        is_plain = not callable(found) or name in ("rolling", "cumulative_eval", "pipe", "inspect")
        return found if is_plain else _on_both_forms(name).__get__(self)

    def __reduce__(self) -> Any:
        return AggregateExpr, self._forms


def _on_both_forms(name: str) -> Callable[..., Any]:
    def method(self: AggregateExpr, *args: Any, **kwargs: Any) -> Any:
        def result(form: int) -> Any:
            given = (each._forms[form] if isinstance(each, AggregateExpr) else each for each in args)
            return getattr(self._forms[form], name)(*given, **kwargs)

        first = result(0)
        return AggregateExpr(first, result(1)) if type(first) is polars.Expr else first

    return method


for _operator in ("add", "sub", "mul", "truediv", "radd", "rsub", "rmul", "rtruediv", "lt", "le", "gt", "ge"):
    setattr(AggregateExpr, f"__{_operator}__", _on_both_forms(f"__{_operator}__"))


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

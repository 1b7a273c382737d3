"""Calls as Ibis expressions, for a backend that `register` has been given."""

# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

from . import _catalog, _eager, _forms


def call(function: str, rows: Sequence[object], constants: Sequence[object]) -> Any:
    from ibis.common.deferred import deferrable

    arguments = _forms.with_defaults(function, [*rows, *constants])
    for position, argument in enumerate(arguments):
        _forms.refuse_column(argument, function, position, "ibis")
    return deferrable(_expression)(function, *arguments)


def _expression(function: str, *arguments: Any) -> Any:
    import ibis
    import pyarrow

    entry = _catalog.entry(function)
    values = [it if isinstance(it, ibis.Expr) else ibis.literal(it) for it in arguments]
    samples = [pyarrow.array([], it.type().to_pyarrow()) if isinstance(it, ibis.Expr) else it for it in arguments]
    result = ibis.dtype(_eager.arrow(function, samples, "type").type)

    def stub() -> None: ...

    parameters = [inspect.Parameter(f"a{n}", inspect.Parameter.POSITIONAL_OR_KEYWORD) for n in range(len(values))]
    stub.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    stub.__name__ = entry["sql"]
    builtin = (ibis.udf.agg if entry["kind"] == "aggregate" else ibis.udf.scalar).builtin
    return builtin(stub, name=entry["sql"], signature=([value.type() for value in values], result))(*values)
